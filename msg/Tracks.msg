# Everybody tracked in one frame.

std_msgs/Header header    # the capture stamp, and the colour camera's optical frame
uint32 image_width        # of the colour image; pixels
uint32 image_height       # of the colour image; pixels
Track[] tracks            # everyone in view, and everyone named in the scene file
geometry_msgs/Vector3 up  # the room's up direction; unit vector, optical frame
Target[] targets          # things that perception placed
string[] alerts           # problems that perception noticed in this frame, one line each
