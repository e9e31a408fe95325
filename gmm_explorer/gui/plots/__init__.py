"""The plots. Each turns the state into marks and paints them."""
