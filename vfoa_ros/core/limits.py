"""Sizes past which input is refused. Each is far above real use."""

MAX_IMAGE_PIXELS = 64_000_000
MAX_PEOPLE_AT_ONCE = 50
MAX_PEOPLE_PER_RECORDING = 2000
MAX_TARGETS = 200
MAX_DURATION_S = 24 * 3600
MAX_SCENE_BYTES = 1_000_000
MAX_TABLE_BYTES = 2_000_000_000
# No room is this large, so a larger coordinate is in millimetres or centimetres.
MAX_DISTANCE_M = 30.0
