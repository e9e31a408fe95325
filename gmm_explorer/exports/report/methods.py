"""A fit in the words of a paper's methods section, with the works that it cites."""

import numpy as np

from ...core.wording import counted, listing
from ...engine.data.dataset import Dataset
from ...engine.model.blocks import NO_LEVEL
from ...engine.model.covariance import distinct_models
from ...engine.results.account import on_separation
from ...engine.results.fit_table import FitTable
from ...engine.results.result import Outcome, Result
from ...engine.select.criteria import CRITERIA, winner
from ...engine.select.piles import cut_off_tails
from ...engine.select.selection import Selection
from ...findings.cells import nats
from ...findings.other_columns import OtherColumns
from ...findings.segments import are_several
from ...findings.trust import LEVEL
from ...tables.source import Source
from ...version import __version__
from .subject import Subject

_MOST_NAMES, _WIDE = 10, 8  # columns
_SAMPLE = 8000  # rows
_OVERALL = (
    "their expected adjusted Rand index with the other good fits (Fritsch and Ickstadt 2009) and "
    "how well they kept nearest neighbours together"
)
_TEST_OF_NUMBERS = "the columns' modes, and by comparing mixtures with models of a single cloud"
_EXACT_TEST = (
    "In a table this short, a test of the cuts of Ward's tree by Wilks' lambda can decide instead, "
    "unless over 5% of the cells are missing."
)
_OVERRULING = "BIC could overrule that ranking where the clusters were Gaussian or plainly apart."
_BY_THE_NUMBERS = (
    "Where the categories are set aside, or no K accounts for them, the search can go by the "
    "numeric columns alone, and BIC can then overrule that ranking if the clusters are Gaussian or "
    "plainly apart; the final fit still includes the categories."
)
_PILES = (
    "Where many rows share a column's lowest or highest value, such as 0, the search can take "
    "those cells as a cut-off tail or as missing; the final fit uses their values."
)
_TEST_OF_CLASSES = "comparing several classes, by BIC, with one class and with latent traits"


def methods(fit: Subject) -> str:
    source, outcome, result, refits = fit.source, fit.outcome, fit.result, fit.report.bootstrap
    sentences = [
        *_data(source, outcome),
        *_cells(outcome),
        *_model(outcome, result),
        *_choice(outcome),
        *on_separation(outcome),
    ]
    sentences.append(_ending(outcome, result))
    for first, *rest in outcome.naming.segments(len(result.priors)):
        if rest:
            numbers, name = listing(k + 1 for k in (first, *rest)), outcome.naming.name(first)
            sentences.append(f"Components {numbers} are reported as one cluster, “{name}”.")
    sentences += _fit_indices(fit.fit_table) + _other_columns(fit.other_columns)
    if refits:
        may_stick = len(result.priors) > 1 and not outcome.run.algorithm.soft
        start = "the fit or from scratch, whichever did better," if may_stick else "the fit"
        sentences.append(
            f"The model was refitted to {refits.resamples:,} bootstrap resamples (seed "
            f"{refits.seed}). Refits that started from {start} gave {LEVEL:.0%} "
            "percentile intervals."
        )
        if fit.several:
            sentences.append(
                "Refits that started from scratch gave each cluster's mean Jaccard similarity to "
                "the most similar cluster of a refit (Hennig 2007)."
            )
    return " ".join([*sentences, f"The analysis was made with GMM Explorer {__version__}."])


def _fit_indices(table: FitTable | None) -> list[str]:
    if not table or not table.rows:
        return []
    sentences = [
        "The fit table gives AIC, BIC, sample-size adjusted BIC, consistent AIC, ICL and entropy "
        f"for soft-EM fits with K = {listing((row.score.k for row in table.rows), 15)}."
    ]
    if tested := [row.score.k for row in table.rows if not np.isnan(row.blrt_p)]:
        sentences.append(
            f"A bootstrap likelihood-ratio test with {table.draws:,} draws compared "
            f"K = {listing(tested, 15)} with K − 1 (McLachlan 1987)."
        )
    return sentences


def _other_columns(others: OtherColumns) -> list[str]:
    if not others.columns or not are_several(others.segments):
        return []
    how = "with BCH weights for uncertain assignment (Bolck, Croon and Hagenaars 2004)"
    if not others.corrected:
        how = "without a correction for uncertain assignment"
    return [f"Columns that were not fitted were compared between clusters by Wald tests, {how}."]


def _data(source: Source, outcome: Outcome) -> list[str]:
    dataset, total = source.dataset, source.table.row_count
    points = dataset.points
    rows = f"{points.count:,} of {total:,} rows" if points.count < total else counted(total, "row")
    kinds = {"numeric column" if dataset.categories else "column": dataset.scale_names}
    kinds["categorical column"] = tuple(dataset.categories)
    columns = (
        f"{counted(len(n), kind)} ({listing(n, _MOST_NAMES)})" for kind, n in kinds.items() if n
    )
    sentences = [f"The analysis used {rows} and {' with '.join(columns)}."]
    if excluded := source.spec.left_out:
        sentences.append(f"The analyst excluded {counted(excluded.count, 'row')}.")
    if outcome.run.config.standardize and dataset.columns:
        sentences.append("The columns were standardized.")
    if dataset.weights_column:
        sentences.append(f"Column “{dataset.weights_column}” gave frequency weights.")
    if gappy := _rows_with_gaps(dataset):
        sentences.append(
            f"Rows with missing values ({gappy:,}) were fitted on the "
            "values that they have, which assumes that these are missing at random."
        )
    return sentences


def _rows_with_gaps(dataset: Dataset) -> int:
    points = dataset.points
    gappy = np.zeros(points.count, bool) if points.gaps is None else points.gaps.any(axis=0)
    if points.cells.codes is not None:
        gappy |= (points.cells.codes[: len(dataset.categories)] == NO_LEVEL).any(axis=0)
    return int(gappy.sum())


def _cells(outcome: Outcome) -> list[str]:
    dataset, gaussian, sentences = outcome.dataset, outcome.run.algorithm.e_step.gaussian, []
    if dataset.rounding_steps and gaussian:
        every = len(dataset.rounding_steps) == len(dataset.columns) > _MOST_NAMES
        which = "every numeric column" if every else listing(dataset.rounding_steps, _MOST_NAMES)
        sentences.append(
            f"Rounded values in {which} counted as intervals, by "
            "their mean log-density over the interval."
        )
    if (limits := dataset.points.cells.limits) is not None:
        how = "censored observations" if gaussian else "the values of their limits"
        sentences.append(f"Cells given as a limit ({np.count_nonzero(limits):,}) counted as {how}.")
        if gaussian and (np.count_nonzero(limits, axis=0) > 1).any():
            sentences.append("For rows with several limits, the likelihood is a lower bound.")
    if classes := dataset.held_classes:
        rows = counted(int((classes.codes >= 0).sum()), "row")
        sentences.append(f"The known class in “{classes.column}” was held fixed for {rows}.")
    if alike := dataset.unrelated_columns:
        sentences.append(f"All clusters shared one distribution in {listing(alike, _MOST_NAMES)}.")
    return sentences


def _model(outcome: Outcome, result: Result) -> list[str]:
    run, count = outcome.run, len(result.priors)
    grouped = len(outcome.naming.segments(count)) < count
    clusters = counted(count, "component" if grouped else "cluster")
    algorithm, model = run.algorithm, run.problem.covariance_model
    if not algorithm.e_step.gaussian:
        sentences = [f"The method was {algorithm.title} with {clusters}."]
    elif not result.columns:
        sentences = [
            f"The model was a latent class model with {clusters}, within which the columns were "
            "independent (Goodman 1974).",
            f"The algorithm was {algorithm.title}.",
        ]
    else:
        shapes = f"covariance model {model.code} ({model.words}; Celeux and Govaert 1995)"
        if model.shrunk:
            shapes = f"shrunk covariances ({model.words}), fitted by penalised likelihood"
        if not algorithm.m_step.updates_vars:
            shapes = "one fixed variance"
        sentences = [
            f"The model was a Gaussian mixture with {clusters} and {shapes}.",
            f"The algorithm was {algorithm.title}.",
        ]
    if result.columns and result.categories:
        sentences.insert(
            1,
            "Within a cluster, each categorical column had its own probabilities and was "
            "independent of all other columns.",
        )
    if algorithm.option and (value := getattr(run.config, algorithm.option)) is not None:
        sentences.append(f"Its {algorithm.option} was {value:g}.")
    if result.noise_sides is not None:
        sentences.append(
            f"A uniform noise component, with a prior of {result.noise_prior:.2g}, allowed for "
            "outliers (Banfield and Raftery 1993)."
        )
    return sentences


def _choice(outcome: Outcome) -> list[str]:
    if not (selection := outcome.selection):
        return []
    if selection.answers:
        return _found(outcome, selection)
    scope, ks, config = selection.scope, [s.k for s in selection.scores], outcome.run.config
    models = counted(
        len(distinct_models(scope.models, len(outcome.dataset.columns) or 1)), "covariance model"
    )
    sizes = f"K = {min(ks)}" + (f" to {max(ks)}" if max(ks) > min(ks) else "")
    criterion = _OVERALL if scope.criterion == "overall" else CRITERIA[scope.criterion]
    best = winner(selection.scores, scope.criterion)
    won = best and (best.k, best.covariance) == (config.clusters, config.covariance)
    verdict = "This model ranked first." if won else "This model did not rank first."
    tried = f"{sizes} and {models}" if outcome.dataset.columns else sizes
    sentences = [f"Fits with {tried} were ranked by {criterion}.", verdict]
    if scope.criterion == "overall" and not scope.ks:
        return ["The procedure Find clusters chose K.", *(sentences if len(ks) > 1 else [])]
    return sentences


def _found(outcome: Outcome, selection: Selection) -> list[str]:
    from ...engine.select.few_rows import MOST_ROWS

    ks, k, answer = selection.scope.ks, outcome.run.start.clusters, selection.answers[0]
    dataset, given = outcome.dataset, selection.given
    if ks and not ks[1:]:
        sentences = [f"The analyst set K = {ks[0]}, and the procedure Find clusters chose the fit."]
    else:
        among = f", from {ks[0]} to {ks[-1]}" if ks else ""
        sentences = [f"The procedure Find clusters chose K = {answer}{among}."]
        if (not ks or 1 in ks) and dataset.points.cells.classes < 2:
            how = _TEST_OF_NUMBERS if dataset.columns else _TEST_OF_CLASSES
            sentences.append(f"It tested for more than one group by {how}.")
        if answer > 1:
            sentences.append(f"Mixtures over a range of K were ranked by {_OVERALL}.")
            if dataset.columns:
                sentences.append(_BY_THE_NUMBERS if dataset.categories else _OVERRULING)
        if not (ks or dataset.categories) and dataset.points.total_weight <= MOST_ROWS:
            sentences.append(_EXACT_TEST)
    if _has_piles(dataset):
        sentences.append(_PILES)
    if len(set(dataset.columns) - set(dataset.unrelated_columns)) > _WIDE:
        sentences.append(
            f"Beyond 12 columns, or {_WIDE} in a small table, it looks for groups along the "
            "leading principal components."
        )
    if k != answer:
        sentences.append(f"The analyst took its fit with K = {k} instead.")
    parts = {
        "the columns' scales": dataset.transforms != given.transforms,
        "the intervals": dataset.rounding_steps and not given.rounding,
        "the columns that the clusters share": dataset.treatment.unrelated != given.unrelated,
    }
    if chosen := [part for part, changed in parts.items() if changed]:
        named = " and ".join(filter(None, (", ".join(chosen[:-1]), chosen[-1])))
        sentences.append(f"The procedure also chose {named}, from the same data.")
    return sentences


def _has_piles(dataset: Dataset) -> bool:
    points = dataset.untreated.points
    rows = points.spread_rows(_SAMPLE)
    if (limits := points.cells.take(rows).limits) is None:
        limits = np.zeros((points.dimensions, len(rows)), np.int8)
    columns = zip(points.known(rows), limits, strict=True)
    return any(cut_off_tails(column, own)[own == 0].any() for column, own in columns)


def _ending(outcome: Outcome, result: Result) -> str:
    config = outcome.run.config
    start = f"the start “{config.start_title}”"
    if config.init == "best":
        # Find clusters seeks groups, so the fit table may know a higher likelihood for its K.
        found = outcome.selection and outcome.selection.answers
        start = (
            "the start that Find clusters gave" if found else "the best start that a search found"
        )
    if config.random:
        start += f" (seed {config.seed})"
    if not result.iterations:
        return f"No iteration was made: the figures describe {start}."
    steps = counted(result.iterations, "iteration")
    state = f"converged after {steps}" if result.converged else f"had not converged after {steps}"
    if result.converged and config.init == "best":
        state = "converged"  # most of its iterations were the search's
    return (
        f"From {start}, the run {state}, with a log-likelihood of "
        f"{nats(result.log_likelihood)} and a BIC of {nats(result.bic)} (lower is better)."
    )
