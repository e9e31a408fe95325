"""What is fitted: the points, their names and their scales."""
