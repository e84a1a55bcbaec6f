# A moment that a controller or a therapist notes, for the recording and its report.
# An answer says what someone really looks at, and recalibrates that person from then on.

string PHASE="phase"
string PROMPT="prompt"
string ANSWER="answer"

std_msgs/Header header  # when, on the camera's clock; leave the stamp zero for "now"
string kind             # PHASE, PROMPT or ANSWER
string label            # the phase's name (empty ends the phase), or the prompt's words
string person           # who was prompted, or whom the answer is about
string target           # what they were asked to look at, or what they look at
float64 window_s        # seconds that a prompt allows for the look; 0 takes the default
string[] distractors    # targets that count as a wrong response to a prompt
string prompter         # who gave the prompt; empty for the robot or anyone
