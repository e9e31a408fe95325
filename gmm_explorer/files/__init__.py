"""Tables in, models in and out, and the bundled examples. No Qt.

pandas, SciPy and openpyxl are imported where they are used: the window opens without them.
"""
