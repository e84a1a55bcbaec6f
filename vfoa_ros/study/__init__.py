"""Tables, labels, evaluation, fitting and reports."""
