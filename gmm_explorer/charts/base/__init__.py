"""Marks, and the styles and viewports that every chart shares."""
