"""The choice of K and of the covariance model."""
