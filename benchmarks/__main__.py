"""python -m benchmarks [NAME…] prints the tables of the docs."""

import importlib
import sys

for name in sys.argv[1:] or ("engine", "real_data", "window", "search", "selection", "bootstrap"):
    importlib.import_module(f"benchmarks.{name}").main()
