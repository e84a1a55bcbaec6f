# An example scene. Metres from the camera: x right, y down, z forward.
people:
  child: {near: [-0.55, 0.0, 1.8]}
  therapist: {near: [0.55, -0.1, 1.8]}
targets:
  robot: {position: [0.0, 0.35, 0.75], size: [0.5, 0.57]}
  screen: {position: [-1.05, 0.0, 0.75], size: [0.4, 0.25]}
