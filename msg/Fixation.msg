# A fixation has started or ended. Each start is followed by one end, unless the node is killed.

uint8 START=0
uint8 END=1

std_msgs/Header header         # the capture stamp of the frame that settled it
uint8 event                    # START or END
string person                  # who looks
string target                  # the target or person looked at
builtin_interfaces/Time start  # the capture stamp of the first frame, 400 ms or more before START
builtin_interfaces/Time end    # the capture time at which it ended; zero in a START event
