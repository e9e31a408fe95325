"""python -m benchmarks [engine] [window] [search] [selection] prints the tables of the docs."""

import importlib
import sys

for name in sys.argv[1:] or ("engine", "window", "search", "selection"):
    importlib.import_module(f"benchmarks.{name}").main()
