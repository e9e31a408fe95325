"""python -m benchmarks [NAME…] prints the tables of the docs."""

import importlib
import sys

ALL = ("engine", "real_data", "window", "search", "selection", "bootstrap", "everything")

for name in sys.argv[1:] or ALL:
    importlib.import_module(f"benchmarks.{name}").main()
