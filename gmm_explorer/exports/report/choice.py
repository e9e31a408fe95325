"""The fits among which a report's model was chosen."""

from collections.abc import Iterator

from ...charts.base.grid import Cell, Grid
from ...charts.base.style import Style
from ...charts.runs.scores import score_drawing
from ...charts.text.wording import percent
from ...core.wording import counted, listing
from ...engine.model.covariance import COVARIANCE_MODELS
from ...engine.results.account import is_one_group
from ...engine.results.result import Outcome, finished, has_quick_answers
from ...engine.select.criteria import CRITERIA, Score, ranked
from ...engine.select.plan import run_of
from ...engine.select.selection import Selection
from ...findings.cells import nats
from ...findings.segments import Members
from .blocks import Block, Figure, Remarks, Table

_MOST_MODELS = 8


def choice_blocks(outcome: Outcome, style: Style) -> Iterator[Block]:
    if not (selection := outcome.selection):
        return
    if not selection.answers:
        yield from _ranking(outcome, selection, style)
        return
    if selection.answers[1:] and has_quick_answers(outcome.dataset):
        yield _answers(outcome, selection, style)


def _answers(outcome: Outcome, selection: Selection, style: Style) -> Table:
    ks, own = selection.answers, outcome.run.start.clusters
    other = "Slices" if is_one_group(outcome) else "An alternative"
    sizes = [_sizes(outcome, selection, k) for k in ks]

    def cell(row: int, at: int) -> Cell:
        texts = other if row else "The answer", sizes[row], str(ks[row])
        return Cell(texts[at], fill=style.theme.info if ks[row] == own else None)

    headings = ("Find clusters", "Sizes", "K")
    caption = "The answers that Find clusters gave." + " This one is shaded." * (own in ks)
    return Table.of(caption, Grid(len(ks), 3, headings.__getitem__, cell, worded=2))


def _sizes(outcome: Outcome, selection: Selection, k: int) -> str:
    """Of the fit that choosing this answer gives: the selection has only the way there."""
    chosen = run_of(outcome.dataset, outcome.run.config, selection, selection.with_k(k)[0])
    members = Members.of(finished(chosen))
    shares = members.sizes() / chosen.dataset.points.total_weight
    sizes = listing(map(percent, sorted(shares[members.clustered], reverse=True)), _MOST_MODELS)
    noise = shares[members.clustered.stop :].sum()
    return f"{sizes}; noise {percent(noise)}" if noise else sizes


def _figure(score: Score, criterion: str) -> str:
    return f"{score.overall:.2f}" if criterion == "overall" else nats(getattr(score, criterion))


def _ranking(outcome: Outcome, selection: Selection, style: Style) -> Iterator[Block]:
    criterion = selection.scope.criterion
    best = ranked(selection.scores, criterion)[:_MOST_MODELS]
    keys = list(dict.fromkeys([criterion, "bic", "icl"]))
    headings = ["Model", "K", "Parameters", *(CRITERIA[key] for key in keys)]
    own = outcome.run.start.clusters, outcome.run.problem.covariance_model.key
    shaped = bool(outcome.dataset.columns)
    shaded = [(score.k, score.covariance) == own for score in best]

    def cell(row: int, at: int) -> Cell:
        score = best[row]
        title = COVARIANCE_MODELS[score.covariance].title if shaped else "Latent classes"
        texts = [f"{title} (degenerate)" if score.degenerate else title, str(score.k)]
        texts += [f"{score.free_parameters:,}", *(_figure(score, key) for key in keys)]
        return Cell(texts[at], fill=style.theme.info if shaded[row] else None)

    caption = f"The best {len(best)} of {counted(len(selection.fits), 'fit')}. This one is "
    caption += "shaded." if any(shaded) else "not among them."
    yield Table.of(caption, Grid(len(best), len(headings), headings.__getitem__, cell))
    if selection.near_tie:
        yield Remarks([selection.near_tie])
    if len({score.k for score in selection.scores}) > 1:
        drawing = score_drawing(selection.scores, criterion, Style(), own[1])
        caption = "The criterion for each model. The ring marks the best."
        yield Figure.of(caption, drawing, 3.6)
