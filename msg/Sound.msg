# A piece of the sound track of a video that is played as a camera.

std_msgs/Header header  # the time of the first sample, on the frames' clock
uint32 sample_rate      # hertz
uint32 channels         # how many are interleaved in `samples`
float32[] samples       # -1 to 1
