"""What the plots show, as arrays and text. The window and the figures both draw from here."""
