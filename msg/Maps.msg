# The five feature maps of everyone who is seen in one frame, as map_net takes them.

std_msgs/Header header  # the capture stamp of that frame
uint32 side             # a map's width and height; pixels, which span 180 degrees
string[] people         # their names
float32[] values        # people x 5 x side x side, 0 to 1
