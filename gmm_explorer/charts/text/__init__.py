"""What is said of a run, in words and formulas."""
