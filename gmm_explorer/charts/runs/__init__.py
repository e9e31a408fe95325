"""The charts of a run: its curve, attribution and parameters."""
