"""The bundled data sets."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from ..tables.readers.formats import read_table
from ..tables.source import Source, select
from ..tables.spec import DataSpec
from ..tables.table import ReadOptions, Table
from . import shapes
from .allvow import simulate
from .landscape import landscape

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the data inside the package; a checkout has it at the top.
FOLDER = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent / "data"
_NEVER_INKED = (0, 1, 8, 16, 24, 31, 32, 39, 40, 47, 56)  # of the digits' pixels


@dataclass(frozen=True)
class Example:
    key: str
    title: str
    summary: str
    credit: str
    clusters: int
    columns: tuple[str, ...]
    label: str | None = None  # where the usual guess would be wrong
    generate: Callable[[], Table] | None = None  # spares the first window the import of pandas
    telling: bool = True  # whether its columns' names tell it from other data
    seed: int = 0  # of the window's first start

    def table(self) -> Table:
        path = FOLDER / f"{self.key}.csv"
        table = self.generate() if self.generate else read_table(path, ReadOptions())
        return replace(table, name=self.key, path=path, bundled=True)

    def source(self) -> Source:
        return select(self.table(), DataSpec(self.columns, self.label))


def _generated(key: str, title: str, summary: str, clusters: int, label: str = "class") -> Example:
    generate = getattr(shapes, key)
    return Example(key, title, summary, "Generated", clusters, ("x", "y"), label, generate, False)


EXAMPLES = {
    example.key: example
    for example in (
        Example(
            "allvow",
            "Vowels (simulated)",
            "20,000 simulated vowels: first and second formant in Hz",
            "Simulated from the parameters of the VITERB lab",
            5,
            ("F1", "F2"),
            generate=simulate,
        ),
        Example(
            "old_faithful",
            "Old Faithful",
            "272 eruptions of the geyser: duration and waiting time in minutes",
            "Azzalini and Bowman (1990); Härdle (1991)",
            2,
            ("eruptions", "waiting"),
        ),
        Example(
            "iris",
            "Iris",
            "150 flowers of 3 species: 4 measurements in cm",
            "Anderson (1935); Fisher (1936)",
            3,
            ("sepal_length", "sepal_width", "petal_length", "petal_width"),
        ),
        Example(
            "penguins",
            "Palmer penguins",
            "344 penguins of 3 species: bill, flipper and body mass",
            "Gorman, Williams and Fraser (2014), Palmer Station LTER; "
            "Horst, Hill and Gorman (2020); CC0",
            3,
            ("bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"),
        ),
        Example(
            "peterson_barney",
            "Peterson and Barney's vowels",
            "1,520 spoken vowels of 10 kinds: formants in Hz",
            "Peterson and Barney (1952)",
            10,
            ("F1", "F2"),
            "vowel",
        ),
        Example(
            "survey",
            "A survey (made up)",
            "600 travellers of 4 kinds: answers to 10 questions",
            "Generated",
            4,
            (
                *("books_ahead", "packs_light", "goes_out_late", "visits_museums", "swims"),
                *("walks_all_day", "tries_street_food", "gets_up_early", "sleeps_in", "travels_by"),
            ),
            seed=27,  # from most starts Viterbi-EM sticks at a poor fit
        ),
        Example(
            "digits",
            "Handwritten digits",
            "541 twos, threes and fours: 8 × 8 pixels in black and white",
            "Alpaydin and Kaynak (1998), UCI Machine Learning Repository; CC BY 4.0",
            3,
            tuple(f"pixel_{at // 8}_{at % 8}" for at in range(64) if at not in _NEVER_INKED),
            seed=6,
        ),
        _generated("mouse", "Mouse", "A wide cluster and two narrow ones", 3, "part"),
        _generated("moons", "Two moons", "Two curved groups, which no two Gaussians fit", 2),
        _generated("unequal", "Unequal sizes", "Groups of 2,000, 40 and 20 points", 3),
        _generated("sample", "A known mixture", "500 points drawn from three Gaussians", 3),
        _generated("overlap", "Heavy overlap", "Two Gaussians that look like one", 2),
        Example(
            "picture",
            "A picture",
            "The colours of 480 × 320 pixels: a balloon over hills",
            "Generated",
            6,
            ("red", "green", "blue"),
            generate=landscape,
            telling=False,
        ),
    )
}


def find_example(name: object) -> Example | None:
    """A file of the same name wins over the example."""
    if isinstance(name, str) and not os.path.isfile(name):  # noqa: PTH113
        return EXAMPLES.get(name.lower())
    return None
