# A thing to look at that is not a person.

string name                   # from the scene file or the set_target service
geometry_msgs/Point position  # its centre; metres, colour camera's optical frame
float64 width                 # metres
float64 height                # metres
float64 speaking              # 1 speaking, 0 silent, NaN unknown
float64 distance_spread -1    # as in Person; NaN or negative for a position that was typed in
