"""The points and the clusters in a plane."""
