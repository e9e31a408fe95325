"""The search for the best optimum, of one model or of a grid of them."""
