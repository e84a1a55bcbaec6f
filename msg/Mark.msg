# A moment that a controller or a therapist notes, for the recording and its report.

string PHASE="phase"
string PROMPT="prompt"

std_msgs/Header header  # when, on the camera's clock; leave the stamp zero for "now"
string kind             # PHASE or PROMPT
string label            # the phase's name (empty ends the phase), or the prompt's words
string person           # who was prompted
string target           # what they were asked to look at
