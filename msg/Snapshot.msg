# The room in one frame: all that inference needs, and no image.

std_msgs/Header header    # the capture stamp, and the colour camera's optical frame
Person[] people           # everyone in view, and everyone named in the scene file
Target[] targets          # the things to look at
geometry_msgs/Vector3 up  # the room's up direction; unit vector, optical frame
string[] alerts           # problems that perception noticed in this frame, one line each
