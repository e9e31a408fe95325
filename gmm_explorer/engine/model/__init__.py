"""What a model is: the mixture, its covariance models and their regularization."""
