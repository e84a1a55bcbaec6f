"""The quality of service of each kind of topic."""

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

# Reliable publishers suit subscribers of either reliability, and with a bounded history they
# never wait for a slow one.
FRAMES = QoSProfile(depth=15)
IMAGES = QoSProfile(depth=4)
EVENTS = QoSProfile(depth=200)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# What a recorder missed while it hung and restarted: 12 s of frames.
HISTORY = QoSProfile(depth=360, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# A best-effort subscriber hears publishers of either reliability.
FROM_ANYONE = QoSProfile(depth=50, reliability=ReliabilityPolicy.BEST_EFFORT)
