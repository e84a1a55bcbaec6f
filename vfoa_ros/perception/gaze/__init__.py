"""Where the eyes point: the stage, the face mesh and the gaze back ends."""
