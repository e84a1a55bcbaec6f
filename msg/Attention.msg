# Whom or what one person looks at in one frame.

string ELSEWHERE="elsewhere"  # seen, and looking at no target
string UNSEEN="unseen"        # no estimate: hidden, absent or turned away

std_msgs/Header header   # the capture stamp, and the colour camera's optical frame
string person            # a name from the scene file, or person_N
string target            # this frame's focus: a target, a person, ELSEWHERE or UNSEEN
float64 probability      # of `target`, 0 to 1; NaN while UNSEEN
string fixation          # the target held for 400 ms or more; otherwise ELSEWHERE or UNSEEN
string[] targets         # all that the person could look at, and ELSEWHERE; empty while UNSEEN
float64[] probabilities  # one for each of `targets`, 0 to 1; they sum to 1
float64 eye_weight       # how much of the direction rests on the eyes, 0 (the head alone) to 1; or NaN
float64 off_task         # the evidence of the last seconds that attention has left the task, 0 to 1
