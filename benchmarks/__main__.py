"""python -m benchmarks [NAME…] [--growth] prints the tables of the docs."""

import argparse
import importlib

ALL = (
    "engine",
    "real_data",
    "search",
    "selection",
    "find_clusters",
    "categories",
    "bootstrap",
    "likelihood_ratio",
    "everything",
)
GROWING = ("everything", "window", "pages")  # the first includes the others

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join([*ALL, *GROWING[1:]]))
parser.add_argument("--growth", action="store_true", help="also ten times the large inputs")
arguments = parser.parse_args()
for name in arguments.names or ALL:
    options = {"growth": arguments.growth} if name in GROWING else {}
    importlib.import_module(f"benchmarks.{name}").main(**options)
