# One person in one frame, in the colour camera's optical frame: x right, y down, z forward.
# NaN is unknown.

string name                   # from the scene file, or person_N
geometry_msgs/Point position  # the point between the eyes; metres, optical frame
geometry_msgs/Vector3 gaze    # where the eyes point; unit vector, optical frame
geometry_msgs/Vector3 head    # where the face points; unit vector, optical frame
geometry_msgs/Vector3 body    # where the chest points; unit vector, optical frame
float64 gaze_error_deg        # the expected error of `gaze`; degrees
float64 head_error_deg        # the expected error of `head`; degrees
float64 speaking              # 1 speaking, 0 silent
float64 mouth_opening         # the gap between the lips, as a share of the eyes' distance
