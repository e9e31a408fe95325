"""Finding the best fit of one model, and the best of many models."""
