"""Using a model from Python: on the fitted rows, on new ones, and to draw samples."""

import html
import os
import warnings
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
from propcache.api import cached_property

from ..charts.text.wording import prior_text
from ..core.arrays import Floats, Integers, Mask
from ..core.wording import counted, listing
from ..engine.data.dataset import scale_names
from ..engine.data.pixels import Rgb
from ..engine.data.points import Points
from ..engine.fit.algorithms import ALGORITHMS, SOFT_EM
from ..engine.fit.labelling import all_costs, all_shares, signed_labels
from ..engine.model.covariance import COVARIANCE_MODELS
from ..engine.results import result
from ..engine.results.account import account
from ..engine.results.bootstrap import bootstrap as resampled
from ..engine.results.fit_table import fit_table as tabulated
from ..engine.results.picture_colours import recoloured
from ..engine.results.predictor import Predictor
from ..engine.run.config import FitConfig
from ..engine.select.plan import run_of
from ..exports.model_files.formats import write_model
from ..exports.model_files.saved_model import read_model
from ..findings.classification import Classification
from ..findings.cut_offs import cut_off_frame
from ..findings.fit_indices import fit_frame
from ..findings.misfits import misfit_warnings
from ..findings.other_columns import OtherColumns
from ..findings.profiles import Profiles
from ..tables.fitted_part import fitted_part
from ..tables.new_rows import Rows, as_fitted, rows_for
from ..tables.source import Source
from .given_rows import as_rows
from .option_values import cluster_counts
from .other_data import applied_to, compared
from .request import READING_OPTIONS, Request

_MOST_SHOWN = 12  # clusters, or columns, in a summary


def _spread(found: Any, used: Mask, blank: float) -> Any:
    """One entry for each row of the table."""
    if used.all():
        return found
    whole = np.full((len(used), *found.shape[1:]), blank, found.dtype)
    whole[used] = found
    return whole


class _Usable:
    """`data` is an array, a DataFrame, records, one row or a path, with `fit`'s options for
    reading it. Columns are matched by name, or by order where there are none. A row with no
    value gets −1 or NaN."""

    model: Predictor

    def predict(self, data: Any, **options: Any) -> Integers:
        """Each row's cluster, from 0; −1 for noise. Clusters of one name count as the first."""
        rows = self._rows(data, options, assigning=True)
        return self._labels(rows.points, rows.used)

    def predict_proba(self, data: Any, **options: Any) -> Floats:
        """Rows × K. What a row lacks to 1 is the share of the noise."""
        rows = self._rows(data, options, assigning=True)
        return self._shares(rows.points, rows.used)

    def score_samples(self, data: Any, **options: Any) -> Floats:
        """Each row's log-density, in the data's own units."""
        rows, mixture = self._rows(data, options), self.model.mixture
        costs = all_costs(rows.points, SOFT_EM.classifier(mixture, np.ones(mixture.dimensions)))
        return np.asarray(_spread(rows.log_jacobians - costs, rows.used, np.nan))

    def sample(self, count: int = 1, seed: int | None = None) -> tuple[Any, Integers]:
        """Points in the data's own units, and their clusters. No noise is drawn.

        The points are an array or, with categorical columns, a DataFrame with the levels' names."""
        points, labels = self.model.sample(count, np.random.default_rng(seed))
        if not self.model.categories:
            return points, labels
        import pandas as pd

        frame = pd.DataFrame(points, columns=list(self.model.fitted_columns))
        for name, levels in self.model.categories.items():
            frame[name] = np.array(levels, object)[frame[name].to_numpy(np.intp)]
        return frame, labels

    def compare(
        self, data: Any, figure: str | os.PathLike[str] | None = None, **options: Any
    ) -> Any:
        """A DataFrame of each cluster's share in the original and in `data`, with 95% intervals.

        `figure` is a .png, .svg or .pdf file for the plot of both."""
        return compared(
            data,
            self._rows(data, options, True),
            self.model,
            getattr(self, "_outcome", None),
            figure,
        )

    def _rows(self, data: Any, options: dict[str, Any], assigning: bool = False) -> Rows:
        if unknown := options.keys() - READING_OPTIONS:
            raise TypeError(
                f"A fitted model takes no option {listing(sorted(unknown))}. "
                f"There are: {', '.join(READING_OPTIONS)}."
            )
        request = Request(as_rows(data, self.model), **options)
        table = as_fitted(request.table(), self.model.compensated)
        rows = rows_for(table, self.model, request.spec(table))
        misfits = misfit_warnings(self.model, rows.points) if assigning else []
        for warning in (*rows.warnings, *misfits):
            warnings.warn(warning, stacklevel=3)
        return rows

    def _labels(self, points: Points, used: Mask) -> Integers:
        return np.asarray(_spread(signed_labels(points, self.model.grouped), used, -1))

    def _shares(self, points: Points, used: Mask) -> Floats:
        return np.asarray(_spread(all_shares(points, self.model.grouped), used, np.nan))

    def _summary(self) -> list[str]:
        return [f"A mixture of {counted(self.model.mixture.clusters, 'cluster')}"]

    def __repr__(self) -> str:
        mixture, most = self.model.mixture, _MOST_SHOWN
        names = list(scale_names(self.model.columns, self.model.transforms))
        for column, levels in self.model.categories.items():
            names += [f"{column}: {level}" for level in levels]
        figures = np.hstack([mixture.means, mixture.probabilities])
        # Of two levels, the second says it all.
        firsts = mixture.dimensions + np.cumsum([0, *mixture.levels])[:-1]
        telling = np.delete(np.arange(len(names)), firsts[np.array(mixture.levels) == 2])
        shown = telling[: most // 2].tolist()
        table = [["cluster", "prior", *(names[at] for at in shown)]]
        for k in range(min(mixture.clusters, most)):
            means = (
                format(figures[k, at], ".5g" if at < mixture.dimensions else ".3f") for at in shown
            )
            table.append([self.model.naming.title(k), prior_text(mixture.shares[k], 3), *means])
        if mixture.noise:
            table.append(["noise", prior_text(mixture.noise_prior, 3), *[""] * len(shown)])
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = ["  ".join(map(str.rjust, row, widths)).rstrip() for row in table]
        if mixture.clusters > most or len(telling) > len(shown):
            keys = [".means"] * bool(mixture.dimensions) + [".categories"] * bool(mixture.levels)
            lines.append(f"… and more in {' and '.join(keys)}")
        first, *rest = self._summary()
        return "\n".join([first, *lines, *rest])

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Result(_Usable, result.Result):
    """The keys of the result file as attributes, and the means to use the model."""

    model: Predictor
    _source: Source = field(repr=False)
    _asked: dict[str, Any] | None = field(repr=False)

    @classmethod
    def of(
        cls, source: Source, outcome: result.Outcome, asked: dict[str, Any] | None = None
    ) -> "Result":
        """`asked` are the options of a request that led straight to the outcome."""
        figures = outcome.result()
        entries = {key.name: getattr(figures, key.name) for key in fields(figures)}
        # The file's text would hold a temporary file open.
        source = source.treated_as(outcome.dataset)
        source = replace(source, table=replace(source.table, original=None))
        return cls(**entries, model=figures._outcome.model(), _source=source, _asked=asked)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle is handed on as a model, so it takes along only the cells that were fitted."""
        source = fitted_part(self._source)
        outcome = replace(self._outcome, dataset=source.dataset)
        return {name: v for name, v in vars(self).items() if name != "alternatives"} | {
            "_source": source,
            "_outcome": outcome,
            "data_file": source.dataset.file,
        }

    @cached_property
    def alternatives(self) -> list["Result"]:
        """Other good answers of Find clusters that differ from this one, best first."""
        outcome, config = self._outcome, self.config
        if not (found := outcome.selection):
            return []
        runs = (run_of(outcome.dataset, config, found, score) for score in outcome.alternatives)
        return [Result.of(self._source, result.finished(chosen)) for chosen in runs]

    @cached_property
    def labels(self) -> Integers:
        """One for each input row, from 0; −1 for noise and for rows that were not fitted."""
        return self._labels(self._source.dataset.points, self._source.used)

    @cached_property
    def responsibilities(self) -> Floats:
        return self._shares(self._source.dataset.points, self._source.used)

    def profiles(self) -> Any:
        """A DataFrame of each cluster's mean, SD and z-score, best separating column first."""
        return Profiles.of(self._source, self._outcome).frame()

    def outcomes(self) -> Any:
        """A DataFrame of the other columns' means by cluster, corrected by BCH, and their `p`."""
        return OtherColumns.of(self._source, self._outcome).frame()

    def cut_offs(self, bootstrap: int | None = 200) -> Any:
        """A DataFrame of each cut-off in the one fitted column, with its interval and grey zone."""
        return cut_off_frame(self._outcome, bootstrap)

    def figure(self, path: str | os.PathLike[str], panel: str = "all", **options: Any) -> None:
        """As `--figure` and `--panel`, with the options `size`, `dpi` and `bootstrap`."""
        from ..exports.figures import FigureOptions, write_figure  # slow to import

        asked, data = FigureOptions.asked(panel, **options), self.data_file
        write_figure(self._outcome, asked, Path(path).expanduser(), [Path(data)] if data else [])

    def fit_table(self, likelihood_ratio: int | None = None, clusters: Any = None) -> Any:
        """A DataFrame of fit indices for each K, or for these `clusters`, such as "1-4". With a
        number of draws, such as 199, it has the bootstrap likelihood-ratio test."""
        draws = self._draws if likelihood_ratio is None else likelihood_ratio
        ks = None if clusters is None else cluster_counts(clusters)
        return fit_frame(tabulated(self._outcome, draws or None, ks))

    @property
    def _draws(self) -> int | None:
        return (self._asked or {}).get("likelihood_ratio")

    def classification_table(self) -> Any:
        """A DataFrame of the mean responsibilities of the rows assigned to each cluster."""
        return Classification.of(self._outcome).frame()

    def report(
        self, path: str | os.PathLike[str], bootstrap: int | None = None, other: Any = None
    ) -> None:
        """One self-contained HTML page. `bootstrap` is a number of resamples, such as 200."""
        from ..exports.report.page import Report, write_report  # slow to import

        refits = resampled(self._outcome, bootstrap) if bootstrap else None
        table = tabulated(self._outcome, draws) if (draws := self._draws) else None
        report = Report(self._source, self._outcome, refits, asked=self._asked, fit_table=table)
        if other is not None:
            rows = self._rows(other, {}, assigning=True)
            report = replace(report, applied=applied_to(other, rows, self.model, self._outcome))
        write_report(
            report, Path(path).expanduser(), [Path(self.data_file)] if self.data_file else []
        )

    def recoloured(self) -> Rgb:
        """A picture with each pixel in its cluster's mean colour: height × width × 3 bytes."""
        pixels = self._source.dataset.as_picture()
        return recoloured(pixels, self.model.mixture, self.model.grouped)

    def save(self, path: str | os.PathLike[str]) -> None:
        """As .json, .csv, .npz or .mat."""
        write_model(self, Path(path).expanduser(), [Path(self.data_file)] if self.data_file else [])

    def _summary(self) -> list[str]:
        model = COVARIANCE_MODELS[self.covariance].title if self.columns else "latent classes"
        chosen = self._outcome.selection
        found = chosen and chosen.answers
        alike = chosen.given.unrelated if chosen and found else self.unrelated_columns
        state = "converged" if self.converged else "not converged"
        return [
            f"{ALGORITHMS[self.algorithm].title}, K = {len(self.priors)}, {model}, "
            f"on {counted(self.rows_used, 'row')}, {state}",
            f"Log-likelihood {self.log_likelihood:,.2f}, BIC {self.bic:,.2f}",
            *account(self._outcome),
            *([f"Fitted without regard to clusters: {listing(alike)}"] if alike else []),
            *(f"Warning: {warning}" for warning in self.warnings),
        ]


class LoadedModel(_Usable):
    """A model from a file. It has the parameters of a result, but none of its rows."""

    means: Floats
    vars: Floats
    priors: Floats

    def __init__(self, path: str | os.PathLike[str]) -> None:
        saved = read_model(Path(os.path.expanduser(path)))  # noqa: PTH111
        self.model, config = saved.predictor(), FitConfig(**saved.options)
        self.algorithm, self.covariance = config.algorithm, config.covariance
        vars(self).update(self.model.entries())
