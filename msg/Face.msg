# A square cut-out of the colour image around one face.

uint16 side            # the crop's width and height; pixels
uint8[] crop           # side x side x 3 bytes: BGR, row by row
float64[4] box         # the face: left, top, width, height; crop pixels
float64[10] landmarks  # u, v of the eyes, nose tip and mouth corners; crop pixels
float64[3] window      # where the crop lies: left, top, side; image pixels
float64 focal_px       # the focal length; crop pixels
float64 score          # the detector's confidence, 0 to 1
float64 roll           # how far the window is turned about its centre; radians, clockwise
