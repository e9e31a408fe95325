"""One algorithm on one data set: its steps and its starts."""
