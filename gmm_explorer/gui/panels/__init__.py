"""The controls and tables around the plots."""
