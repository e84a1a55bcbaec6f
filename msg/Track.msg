# One tracked person, with what the next perception stage needs.

Person person                   # what is known so far
Face[<=1] face                  # empty when the face is not visible
float64[] keypoints             # BlazePose's 33 x (u, v, visibility 0 to 1); image pixels; or empty
float64[] camera_from_head      # 3x3 rotation by rows, head to optical frame; or empty
HeadCrop[<=1] head              # only for a head whose face is not visible
