# People who look at each other, or at the same thing.

string[] people  # their names
string target    # what they all fixate; empty for mutual gaze
