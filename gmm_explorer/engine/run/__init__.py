"""A run that is stepped, with its options and its history."""
