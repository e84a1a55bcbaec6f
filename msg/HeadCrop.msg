# A square cut-out of the colour image around a head whose face is not visible.

uint16 side         # the crop's width and height; pixels
uint8[] crop        # side x side x 3 bytes: BGR, row by row
float64[4] box      # the head: left, top, width, height; crop pixels
float64[3] window   # where the crop lies: left, top, side; image pixels
float64 focal_px    # the focal length; crop pixels
float64[<=4] body   # the person: left, top, width, height; image pixels; or empty
