# All current mutual gaze, or all current joint attention.

std_msgs/Header header  # the capture stamp of the frame in which the groups changed
GazeGroup[] groups      # empty when there is none
