"""The figures of the profile plot: the model's means and probabilities, with their intervals."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats, Integers
from ..engine.model.covariance import variances
from ..engine.results.bootstrap import Bootstrap, Refits
from ..engine.results.result import Outcome
from .segments import Members, Segment
from .summaries import ratio
from .trust import LEVEL, pooled_means

_SHARED_RANGE = 0.6  # of all columns' range, which each must cover to be drawn in its own units


@dataclass(frozen=True, eq=False)
class Strip:
    """Places along one axis. `figures` is segments × places × 3: the fit, then its interval or NaN.

    A line joins neighbours of the same `run`. `separations` are each place's R² under the model.
    """

    axis: str
    titles: tuple[str, ...]
    figures: Floats
    separations: Floats
    runs: Integers
    probabilities: bool = False

    def keeping(self, places: Integers) -> "Strip":
        titles, figures = tuple(self.titles[at] for at in places), self.figures[:, places]
        rest = self.separations[places], self.runs[places], self.probabilities
        return Strip(self.axis, titles, figures, *rest)


@dataclass(frozen=True, eq=False)
class ProfileLines:
    """The numeric columns are one strip and the categories another. Noise has no profile.

    These are parameters, which share each row out among the clusters, and each refit shares the
    rows out anew. So the intervals include the doubt about who belongs where.
    `shares` are those of the rows assigned, as in the other tables.
    """

    segments: tuple[Segment, ...]
    shares: Floats
    strips: tuple[Strip, ...]
    resamples: int

    @property
    def caption(self) -> str:
        kinds = " and ".join(("means", "probabilities")[s.probabilities] for s in self.strips)
        bars = f", with {LEVEL:.0%} intervals from {self.resamples:,} bootstrap refits"
        return f"The model's {kinds}{bars * bool(self.resamples)}."

    @classmethod
    def of(cls, outcome: Outcome, refits: Bootstrap | Refits | None) -> "ProfileLines":
        dataset, mixture = outcome.dataset, outcome.run.mixture_at(outcome.iteration)
        members = Members.of(outcome)
        everyone = members.segments
        segments = tuple(
            s for s in everyone if not s.noise and mixture.priors[list(s.groups)].any()
        )
        shares = np.array([mixture.shares[list(segment.groups)].sum() for segment in segments])
        figures, size = pooled_means(mixture, segments, refits), mixture.dimensions
        average = mixture.priors @ mixture.centres
        between = shares / shares.sum() @ (figures[..., 0] - average) ** 2
        strips = []
        if size:
            spreads = variances(mixture.vars) + (mixture.means - average[:size]) ** 2
            total, own = mixture.priors @ spreads, figures[:, :size]
            low, high = dataset.points.bounds
            alike = high.min() - low.max() >= _SHARED_RANGE * (high.max() - low.min())
            axis = "Mean"
            if dataset.transforms or not alike:
                axis = (
                    "z-score, on the fitted scale" if dataset.transforms else "Mean, as a z-score"
                )
                own = (own - average[:size, None]) / np.sqrt(np.where(total > 0, total, 1))[:, None]
            separations = np.nan_to_num(ratio(between[:size], total))
            strips.append(
                Strip(axis, tuple(dataset.columns), own, separations, np.zeros(size, int))
            )
        if dataset.categories:
            titles, runs, shown = [], [], []
            for at, (name, levels) in enumerate(dataset.categories.items(), 1):
                titles += [f"{name}: {level}" for level in levels]
                # Of two levels the second says it all, and such columns share a line.
                runs += [at * (len(levels) != 2)] * len(levels)
                shown += [len(levels) != 2, *[True] * (len(levels) - 1)]
            separations = np.nan_to_num(ratio(between, average * (1 - average)))[size:]
            whole = Strip(
                "Probability", tuple(titles), figures[:, size:], separations, np.array(runs), True
            )
            strips.append(whole.keeping(np.flatnonzero(shown)))
        sizes = dict(zip(everyone, members.sizes() / members.sizes().sum(), strict=True))
        assigned = np.array([sizes[segment] for segment in segments])
        return cls(segments, assigned, tuple(strips), len(refits.shares) if refits else 0)
