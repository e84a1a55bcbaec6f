# Everybody's attention in one frame.

std_msgs/Header header  # the capture stamp, and the colour camera's optical frame
Attention[] people      # everyone in view, and everyone named in the scene file
