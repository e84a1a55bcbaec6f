# One person in one frame, in the colour camera's optical frame: x right, y down, z forward.
# NaN is unknown, as is a negative number where none can be.

string name                   # from the scene file, or person_N
geometry_msgs/Point position  # the point between the eyes; metres, optical frame
geometry_msgs/Vector3 gaze    # where the eyes point; unit vector, optical frame
geometry_msgs/Vector3 head    # where the face points; unit vector, optical frame
geometry_msgs/Vector3 body    # where the chest points; unit vector, optical frame
float64 gaze_error_deg        # the expected error of `gaze`; degrees
float64 head_error_deg        # the expected error of `head`; degrees
float64 speaking              # 1 speaking, 0 silent
float64 mouth_opening         # the gap between the lips, as a share of the eyes' distance
float64[<=2] pixel            # u, v of the point between the eyes; image pixels; or empty
geometry_msgs/Point[<=1] hands  # where the hands are; metres, optical frame; or empty
float64 eye_weight -1         # how much of `gaze` rests on the eyes, 0 (the head alone) to 1
float64 distance_spread -1    # the standard deviation of the log of the distance from the camera
