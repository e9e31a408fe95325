"""How far to trust a fit: what its bootstrap says about each segment."""

from dataclasses import dataclass

import numpy as np

from ..charts.base.grid import Cell, Grid
from ..charts.base.style import Style
from ..charts.text.wording import shortened
from ..core.arrays import Floats
from ..engine.model.covariance import variances
from ..engine.model.mixture import Mixture
from ..engine.results.account import are_slices
from ..engine.results.bootstrap import Bootstrap, Refits
from ..engine.results.result import Outcome
from .cells import NO_VALUE, exact, least_spread, rounded, share_cell
from .segments import Segment, pooling, segment_numbers, segments_of
from .summaries import ratio

LEVEL = 0.95
# Hennig's (2007) marks on the Jaccard similarity.
RECOVERED, DISSOLVED = 0.75, 0.5
_FINEST_SHARE, _FINEST_MEAN = 0.01, 1e-3  # the latter in a cluster's standard deviations
_LEAST_PRIOR = 1e-7  # below which a cluster has only faded
_VERDICTS = ((0.85, "very stable"), (RECOVERED, "stable"), (0.6, "doubtful"), (0.0, "unstable"))


@dataclass(frozen=True, eq=False)
class Trust:
    """By segment. The last axis of `priors` (S×3) and `means` (S×D×3) is the fit's own value, then
    the ends of its percentile interval. Noise and empty clusters have NaN for their means.

    Each level of a category follows the numeric columns, with its probability as the mean.
    A transformed column's mean is transformed back: under log it is the geometric mean.
    `similarities` is R×S: a segment's Jaccard similarity to the most similar one of each refit.
    `finest` is the least width by which each column is rounded, since an interval may have none.
    """

    segments: tuple[Segment, ...]
    columns: tuple[str, ...]
    priors: Floats
    means: Floats
    similarities: Floats
    finest: Floats
    slices: bool

    @classmethod
    def of(cls, found: Bootstrap, outcome: Outcome) -> "Trust":
        """It is quick, so one bootstrap serves whatever the clusters are named."""
        mixture, dataset = found.mixture, outcome.dataset
        segments = segments_of(mixture, outcome.naming)
        fitted = np.append(mixture.shares, mixture.noise_prior)[: mixture.groups]
        shares = np.vstack([fitted, found.shares])
        means = pooled_means(mixture, segments, found)
        names = list(dataset.columns)
        steps = _FINEST_MEAN * np.sqrt(variances(mixture.vars))
        finest = np.full(means.shape[1], _FINEST_SHARE)
        for at, name in enumerate(dataset.columns):
            ends = mixture.means[:, at] + np.outer([0, 1], steps[:, at])
            if transform := dataset.transforms.get(name):
                means[:, at] = transform.inverse(means[:, at])
                names[at] = f"{name} (via {transform.kind})"
                ends = transform.inverse(ends)
            finest[at] = least_spread(ends[1] - ends[0])
        names += [f"{c}: {level}" for c, levels in dataset.categories.items() for level in levels]
        priors = _with_interval(shares @ pooling(segments))
        similarities = _similarities(found.overlaps, segments)
        return cls(segments, tuple(names), priors, means, similarities, finest, are_slices(outcome))

    @property
    def resamples(self) -> int:
        return len(self.similarities)

    def stability(self, segment: int) -> tuple[float, float, float]:
        """The mean similarity, then the shares of the refits that recover and that dissolve it."""
        own = self.similarities[:, segment]
        if not (own := own[~np.isnan(own)]).size:
            return np.nan, np.nan, np.nan
        return float(own.mean()), float(np.mean(own > RECOVERED)), float(np.mean(own <= DISSOLVED))

    def verdict(self, segment: int) -> str:
        """A slice may well come back, as the halves of a long cloud do. It is still no group."""
        similarity = self.stability(segment)[0]
        if not self.segments[segment].noise and not np.isnan(similarity):
            if self.slices:
                return "a slice"
            if sum(not each.noise for each in self.segments) == 1:
                return "the only cluster"
        return next((words for least, words in _VERDICTS if similarity >= least), "no rows")


def pooled_means(
    mixture: Mixture, segments: tuple[Segment, ...], refits: Bootstrap | Refits | None
) -> Floats:
    """Segments × means and probabilities × 3, on the scale that was fitted."""
    shares, centres = mixture.shares[None], mixture.centres[None]
    if refits:
        shares = np.vstack([shares, refits.shares[:, : mixture.clusters]])
        centres = np.concatenate([centres, refits.means])
    means = np.full((len(segments), centres.shape[2], 3), np.nan)
    for at, segment in enumerate(segments):
        if not segment.noise:
            own = shares[:, segment.groups, None]
            pooled = (own * centres[:, segment.groups]).sum(axis=1)
            means[at] = _with_interval(ratio(pooled, own.sum(axis=1)))
    return means


def _with_interval(values: Floats) -> Floats:
    """The first row is the fit's. A refit in which the segment is empty has no say."""
    refits = values[1:][~np.isnan(values[1:, 0])]
    if not len(refits):
        return np.column_stack([values[0], np.full((values.shape[1], 2), np.nan)])
    ends = np.quantile(refits, [(1 - LEVEL) / 2, (1 + LEVEL) / 2], axis=0)
    return np.column_stack([values[0], *ends])


def _similarities(overlaps: Floats, segments: tuple[Segment, ...]) -> Floats:
    """NaN where none of a segment's rows was drawn.

    A refit's numbers are arbitrary. So a segment of several clusters may also be matched by all
    those of the refit's clusters together that have most of their rows in it.
    """
    overlaps = pooling(segments).T @ overlaps
    before, after = overlaps.sum(axis=2), overlaps.sum(axis=1)
    jaccard = np.nan_to_num(ratio(overlaps, before[:, :, None] + after[:, None] - overlaps))
    # Rows that went to the noise together have not come back as a cluster, nor the reverse.
    noise = np.array([segment.noise for segment in segments])
    alike = noise[:, None] == noise[segment_numbers(segments)]
    best = np.where(alike, jaccard, 0.0).max(axis=2)
    for at, segment in enumerate(segments):
        if segment.groups[1:]:
            within = (2 * overlaps[:, at] > after) & alike[at]
            shared, taken = (overlaps[:, at] * within).sum(axis=1), (after * within).sum(axis=1)
            best[:, at] = np.fmax(best[:, at], ratio(shared, before[:, at] + taken - shared))
    return np.where(before > 0, best, np.nan)


def stability_grid(trust: Trust, style: Style) -> Grid:
    """A row for each segment."""
    headings = ("Cluster", "Verdict", "Comes back", "Dissolves", "Mean Jaccard")

    def cell(row: int, at: int) -> Cell:
        similarity, recovered, dissolved = trust.stability(row)
        if not at:
            return trust.segments[row].cell(style)
        if at == 1:
            fill = style.theme.warning if similarity < RECOVERED or trust.slices else None
            return Cell(trust.verdict(row), fill=fill)
        if at < 4:
            return share_cell(recovered if at == 2 else dissolved)
        return NO_VALUE if np.isnan(similarity) else Cell(f"{similarity:.2f}", exact(similarity))

    rows = len(trust.segments)
    return Grid(rows, 5, headings.__getitem__, cell, worded=2, widths_key=trust, snug=True)


def interval_grid(trust: Trust, style: Style) -> Grid:
    """The priors, then a row for each column's means, with the segments side by side."""
    headings = [f"Fit ({LEVEL:.0%} interval)", *(segment.title for segment in trust.segments)]

    def cell(row: int, at: int) -> Cell:
        if not at:
            name = trust.columns[row - 1] if row else "Prior"
            return Cell(shortened(name), name)
        figures = trust.means[:, row - 1] if row else trust.priors
        if np.isnan(figures[at - 1]).any():
            return NO_VALUE
        finest = float(trust.finest[row - 1]) if row else _FINEST_SHARE
        spread, pattern = max(least_spread(figures[:, 2] - figures[:, 1]), finest), "{} ({}, {})"
        if not row and (prior := figures[at - 1, 0]) > _LEAST_PRIOR:
            spread = min(spread, 10 * prior)  # that of a few rows among very many is not 0
        return Cell(
            pattern.format(*(rounded(figure, spread) for figure in figures[at - 1])),
            pattern.format(*map(exact, figures[at - 1])),
            swatch=None if row else trust.segments[at - 1].colour(style),
        )

    rows = 1 + len(trust.columns)
    return Grid(rows, len(headings), headings.__getitem__, cell, widths_key=trust, snug=True)
