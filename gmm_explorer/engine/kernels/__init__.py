"""The passes over the data."""
