"""The window. `state` owns everything that can change; the views read it and redraw."""

import PySide6  # noqa: F401  (pyqtgraph uses whichever Qt binding is imported first)
