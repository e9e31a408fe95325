"""What the window shows and does, without any widget."""
