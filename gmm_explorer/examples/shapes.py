"""Generated data in two columns, most of it made to show a way in which a fit goes wrong."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..core.arrays import Floats
from ..engine.model.mixture import Mixture
from ..tables.table import Column, Table
from ..tables.truth import Truth


def _table(groups: Mapping[str, Floats], label: str = "class") -> Table:
    x, y = np.vstack(list(groups.values())).T
    codes = np.repeat(np.arange(len(groups)), [len(group) for group in groups.values()])
    columns = (Column(x), Column(y), Column.of_texts(codes, list(groups)))
    return Table("", ("x", "y", label), columns, range(1, len(x) + 1))


def _round_groups(parts: Mapping[str, tuple[int, float, tuple[float, float]]]) -> dict[str, Floats]:
    """Each part is a size, a standard deviation and a centre."""
    rng = np.random.RandomState(0)  # its stream is the same in every release of NumPy
    return {
        name: rng.standard_normal((size, 2)) * spread + centre
        for name, (size, spread, centre) in parts.items()
    }


def mouse() -> Table:
    ears = {"left ear": (150, 0.3, (-2.1, 2.1)), "right ear": (150, 0.3, (2.1, 2.1))}
    return _table(_round_groups({"head": (900, 1.0, (0, 0)), **ears}), "part")


def moons() -> Table:
    angles = np.linspace(0, np.pi, 300)
    arc = np.column_stack([np.cos(angles), np.sin(angles)])
    blur = _round_groups({"upper": (300, 0.08, (0, 0)), "lower": (300, 0.08, (1, 0.5))})
    return _table({"upper": blur["upper"] + arc, "lower": blur["lower"] - arc})


def unequal() -> Table:
    small = {"small": (40, 0.3, (4.2, 1.0)), "tiny": (20, 0.3, (4.2, -1.0))}
    return _table(_round_groups({"large": (2000, 1.0, (0, 0)), **small}))


def sample() -> Table:
    rising, falling = [[1, 0.65], [0.65, 0.7]], [[1, -0.65], [-0.65, 0.7]]
    true = Mixture([[-2.2, -0.9], [0.0, 0], [2.2, 0.9]], [rising, falling, rising], [0.5, 0.3, 0.2])
    rng, roots = np.random.RandomState(0), np.linalg.cholesky(true.vars)
    parts = zip("ABC", rng.multinomial(500, true.priors), true.means, roots, strict=True)
    groups = {name: mean + rng.standard_normal((n, 2)) @ root.T for name, n, mean, root in parts}
    return replace(_table(groups), truth=Truth(true, ("x", "y"), tuple(groups), {}))


def overlap() -> Table:
    return _table(_round_groups({"left": (500, 1.0, (-0.7, 0)), "right": (500, 1.0, (0.7, 0))}))
