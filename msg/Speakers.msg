# Who speaks in one frame. Of anyone in neither list, it is unknown.

std_msgs/Header header  # the capture stamp of that frame
string[] speaking       # names of people and targets
string[] silent         # names of people and targets
