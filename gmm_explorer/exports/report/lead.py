"""A report's first page: the answer, how far to trust it, and one figure."""

from collections.abc import Iterator

import numpy as np

from ...charts.base.grid import Cell, Grid
from ...charts.text.answers import SPIKE
from ...charts.text.wording import percent
from ...core.progress import chunks
from ...core.wording import counted, listing
from ...engine.fit.labelling import all_shares
from ...engine.results.account import on_alternatives, on_separation
from ...engine.select.criteria import CRITERIA, Score, winner
from ...findings.classification import flattery
from ...findings.cut_offs import cut_off_caption, cut_off_grid, cut_offs, has_cut_offs
from ...findings.fit_indices import spiked_rows
from ...findings.segments import pooling
from .blocks import Block, Facts, Figure, Headline, Remarks, Table
from .subject import Subject

_SURE, _MOST_LISTED = 0.9, 6


def caution(fit: Subject) -> str:
    if not fit.result.iterations:
        return "This is a start that was never fitted. Its clusters say nothing about the data."
    if not fit.result.converged:
        steps = counted(fit.result.iterations, "iteration")
        return f"This fit had not converged after {steps}. Its clusters may still change."
    return ""


def answer(fit: Subject) -> Iterator[Block]:
    profiles = fit.profiles

    def cell(row: int, at: int) -> Cell:
        texts = profiles.words[row], profiles.size_text(row)
        return Cell(texts[at - 1]) if at else profiles.segments[row].cell(fit.style)

    if sentences := on_separation(fit.outcome):
        yield Headline(" ".join(sentences))
    headings = ("Cluster", "What sets it apart", "Size")
    grid = Grid(len(profiles.segments), 3, headings.__getitem__, cell, worded=2)
    weighted = ", with its weight" * (fit.dataset.points.weights is not None)
    yield Table.of(f"The clusters. Each row counts towards its likeliest one{weighted}.", grid)


def cut_off_table(fit: Subject) -> Iterator[Block]:
    if has_cut_offs(fit.dataset) and (found := cut_offs(fit.outcome, fit.refits)):
        caption = f"Cut-offs in {fit.dataset.columns[0]}. {cut_off_caption(found)}"
        yield Table.of(caption, cut_off_grid(found, fit.style))


def verdicts(fit: Subject) -> Iterator[Block]:
    yield Facts(
        {
            "Number of clusters": _on_choice(fit),
            "Assignment": _on_assignment(fit) if fit.several else "",
            "Stability": _on_stability(fit) if fit.several else "",
            "Known classes": f"{fit.classes.summary}." if fit.classes else "",
        }
    )
    if warnings := [w for w in fit.result.warnings if w not in fit.dataset.warnings]:
        yield Remarks(warnings)


def figure(fit: Subject) -> Iterator[Block]:
    if fit.dataset.columns:
        caption = "The rows, coloured by cluster."
        yield Figure.of(caption, fit.plots.of("scatter", fit.snapshot), 3.8)
    else:
        caption = "The model's probabilities of the levels, in each cluster."
        yield Figure.of(caption, fit.plots.of("probabilities", fit.snapshot), 3.8)


def _on_choice(fit: Subject) -> str:
    found, k = fit.outcome.selection, len(fit.result.priors)
    if not found or len({score.k for score in found.scores}) == 1 == len(found.scope.ks or ()):
        return f"K = {k} was given. {_on_fit_table(fit)}"
    if found.answers:
        own = f"Find clusters chose K = {found.answers[0]}."
        own += f" The analyst took K = {k} instead." * (k != found.answers[0])
        if (best := _best_by_bic(fit)) and best.k not in (k, found.answers[0]):
            # A bent or skewed group takes several Gaussians. That excuses only a larger K.
            excuse = ", but it judges density, not groups" * (best.k > k)
            own += f" In the fit table BIC prefers {_in_table(fit, best)}{excuse}."
            own += _on_spike(fit, best)
        return " ".join([own, *on_alternatives(fit.outcome)])
    ks, criterion = [score.k for score in found.scores], found.scope.criterion
    best = winner(found.scores, criterion)
    if not best:
        return f"No fit with K = {min(ks)} to {max(ks)} was sound."
    own = f"{CRITERIA[criterion]} is best at K = {best.k}, of {min(ks)} to {max(ks)}."
    tabled = _best_by_bic(fit) if criterion == "bic" else None
    if tabled and tabled.k != best.k and tabled.k in ks and tabled.bic < best.bic:
        own = (
            f"BIC chose K = {best.k}, of {min(ks)} to {max(ks)}, but the fit table's own search "
            f"found a lower BIC at K = {tabled.k}.{_on_spike(fit, tabled)}"
        )
    if best.k != k:
        own += f" The analyst took K = {k} instead."
    return f"{own} {found.near_tie or ''}".strip()


def _best_by_bic(fit: Subject) -> Score | None:
    scores = [row.score for row in fit.fit_table.rows] if fit.fit_table else []
    return winner(scores, "bic") if scores[1:] else None


def _in_table(fit: Subject, best: Score) -> str:
    last = fit.fit_table is not None and best is fit.fit_table.rows[-1].score
    return f"K = {best.k}" + " (its last row)" * last


def _on_spike(fit: Subject, best: Score) -> str:
    return f" That fit {SPIKE}." if fit.fit_table and best.k in spiked_rows(fit.fit_table) else ""


def _on_fit_table(fit: Subject) -> str:
    if not (fit.fit_table and (best := _best_by_bic(fit))):
        if others := sorted(fit.report.tried - {len(fit.result.priors)}):
            return f"Fits were also made with K = {listing(others)}."
        return "No other number was compared."
    scores = [row.score for row in fit.fit_table.rows]
    verb = "agrees" if best.k == len(fit.result.priors) else f"prefers {_in_table(fit, best)}"
    span = f"K = {scores[0].k} to {scores[-1].k}"
    return f"In the fit table, of {span}, BIC {verb}.{_on_spike(fit, best)}"


def _on_assignment(fit: Subject) -> str:
    if not fit.outcome.run.algorithm.soft:
        return f"{fit.outcome.run.algorithm.title} gives each row wholly to one cluster."
    points, model, sure = fit.dataset.points, fit.outcome.model(), 0.0
    pooled = pooling(fit.profiles.segments)
    for part in chunks(points.count):
        shares = all_shares(points.part(part), model.grouped)
        shares = np.column_stack([shares, 1 - shares.sum(axis=1)])[:, : len(pooled)]
        firm = (shares @ pooled).max(axis=1) >= _SURE
        sure += firm.sum() if points.weights is None else points.weights[part] @ firm
    share = percent(min(sure / points.total_weight, 1.0))
    held = " That includes those whose labels were held." * bool(fit.dataset.held_classes)
    placed = f"By the model, {share} of the rows are placed with {_SURE:.0%} certainty or more."
    return placed + held + flattery(fit.outcome)


def _on_stability(fit: Subject) -> str:
    if not (trust := fit.trust):
        return (
            "Not checked. Intervals alone do not show whether the clusters come back in "
            "resamples: that takes “Run the bootstrap”, or --bootstrap."
        )
    if trust.slices:
        return (
            f"These are slices. Whether or not they come back in the {trust.resamples:,} bootstrap "
            "refits, they are not separate groups."
        )
    titles: dict[str, list[str]] = {}
    for at, segment in enumerate(trust.segments):
        if not segment.noise:
            titles.setdefault(trust.verdict(at), []).append(segment.title)
    each = (
        f"{verdict} ({listing(own, _MOST_LISTED) if len(titles) > 1 else 'every cluster'})"
        for verdict, own in titles.items()
    )
    return f"In {trust.resamples:,} bootstrap refits: {'; '.join(each)}."
