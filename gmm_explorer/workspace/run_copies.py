"""Copies of a run: with its clusters under other numbers, or without its later iterations."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ..engine.model.mixture import PARTS, Mixture
from ..engine.results.bootstrap import Bootstrap
from ..engine.run.given_start import GivenStart
from ..engine.run.history import Checkpoints, History
from ..engine.run.run import Run


def _reordered_mixture(mixture: Mixture, places: list[int]) -> Mixture:
    return mixture.replace(**{part: getattr(mixture, part)[places] for part in PARTS})


def refits_reordered(found: Bootstrap, order: Sequence[int]) -> Bootstrap:
    places, groups = list(order), [*order, len(order)][: found.mixture.groups]
    overlaps = found.overlaps[:, groups][:, :, groups]
    mixture = _reordered_mixture(found.mixture, places)
    shares, means = found.shares[:, groups], found.means[:, places]
    return replace(found, mixture=mixture, shares=shares, means=means, overlaps=overlaps)


def reordered(run: Run, order: Sequence[int]) -> Run:
    """The new cluster k is the old `order[k]`, at every iteration."""
    places, past, reached = list(order), run.past, run.past.checkpoints

    moved = partial(_reordered_mixture, places=places)
    count, kept = reached.iteration + 1, reached.kept[: reached.iteration // reached.stride + 1]
    history = History(
        replace(reached, kept=list(map(moved, kept)), newest=moved(reached.newest)),
        past.values[:count],
        [replace(record, sizes=record.sizes[places]) for record in past.records[:count]],
    )
    config = run.config
    if isinstance(config.init, GivenStart):
        config = config.starting_at(history.checkpoints.kept[0], config.init.title)
    return Run.resumed(run.problem.points, config, history)


def cut_at(run: Run, iteration: int) -> Run:
    past, stride = run.past, run.past.checkpoints.stride
    kept = past.checkpoints.kept[: iteration // stride + 1]
    reached = Checkpoints(kept, run.working_mixture(iteration), iteration, stride)
    history = History(reached, past.values[: iteration + 1], past.records[: iteration + 1])
    return Run.resumed(run.problem.points, run.config, history)
