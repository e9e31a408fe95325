"""A scikit-learn estimator. Only this module needs scikit-learn."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, DensityMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from .engine.arrays import Floats, Integers
from .engine.config import FitConfig
from .engine.dataset import Dataset
from .engine.filling import fill_from_neighbours
from .engine.fitting import Plan, fit_to_the_end
from .engine.given import GivenStart
from .engine.labelling import all_costs, all_shares, signed_labels
from .engine.model.covariance import COVARIANCE_MODELS, model_key, variances
from .engine.model.mixture import full_vars
from .engine.names import placeholder
from .engine.points import Points
from .engine.search.selection import Scope
from .tables.numbers import check_magnitude, check_new_values


class GaussianMixture(DensityMixin, BaseEstimator):
    """In place of scikit-learn's, with this package's search for the best fit.

    `n_components` and `covariance_type` may be "auto", and the latter any of mclust's names. NaN is
    a missing value. The search and the bound on the variances make `n_init`, `init_params` and
    `reg_covar` needless; they and the `verbose` options are accepted and have no effect.
    `noise_weight_` is what `weights_` lack to 1.
    """

    def __init__(
        self,
        n_components: int | str = 1,
        *,
        covariance_type: str | None = None,
        tol: float = 1e-8,
        reg_covar: float = 1e-6,
        max_iter: int = 10_000,
        n_init: int = 1,
        init_params: str = "kmeans",
        weights_init: ArrayLike | None = None,
        means_init: ArrayLike | None = None,
        precisions_init: ArrayLike | None = None,
        random_state: Any = None,
        warm_start: bool = False,
        verbose: int = 0,
        verbose_interval: int = 10,
        noise: str = "off",
    ) -> None:
        self.n_components, self.covariance_type, self.noise = n_components, covariance_type, noise
        self.tol, self.reg_covar, self.max_iter = tol, reg_covar, max_iter
        self.n_init, self.init_params, self.warm_start = n_init, init_params, warm_start
        self.weights_init, self.means_init = weights_init, means_init
        self.precisions_init, self.random_state = precisions_init, random_state
        self.verbose, self.verbose_interval = verbose, verbose_interval

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: ArrayLike, y: object = None) -> "GaussianMixture":
        values = self._values(X, ensure_min_samples=2)
        if (gaps := np.isnan(values)).all(axis=1).any():
            raise ValueError(f"Column {gaps.all(axis=1).argmax()} has no value.")
        if (empty := gaps.all(axis=0)).any():
            values, gaps = values.compress(~empty, axis=1), gaps.compress(~empty, axis=1)
            if values.shape[1] < 2:
                raise ValueError("Only 1 sample has a value; a minimum of 2 is required.")
        names = self._names()
        for name, column in zip(names, values, strict=True):
            check_magnitude(name, column)
        if gaps.any():
            fill_from_neighbours(values, gaps)
        dataset = Dataset("X", names, Points(values, gaps=gaps))
        outcome = fit_to_the_end(dataset, *self._plan(len(names)))
        self._classifier, found = outcome.model().classifier, outcome.result()
        self._parameters, self.covariance_type_ = found.free_parameters, found.covariance
        self.n_components_, self.weights_, self.means_ = (
            len(found.priors),
            found.priors,
            found.means,
        )
        self.noise_weight_ = found.noise_prior
        self.converged_, self.n_iter_ = found.converged, found.iterations
        self.lower_bounds_ = [value / found.rows_used for value in found.history]
        self.lower_bound_ = self.lower_bounds_[-1]
        roots = np.linalg.inv(np.linalg.cholesky(found.vars)).swapaxes(1, 2)
        self.covariances_, self.precisions_cholesky_, self.precisions_ = (
            _in_shape(matrices, found.covariance)
            for matrices in (found.vars, roots, roots @ roots.swapaxes(1, 2))
        )
        return self

    def fit_predict(self, X: ArrayLike, y: object = None) -> Integers:
        return self.fit(X).predict(X)

    def predict(self, X: ArrayLike) -> Integers:
        return signed_labels(self._new_points(X), self._classifier)

    def predict_proba(self, X: ArrayLike) -> Floats:
        return all_shares(self._new_points(X), self._classifier)

    def score_samples(self, X: ArrayLike) -> Floats:
        return -all_costs(self._new_points(X), self._classifier)

    def score(self, X: ArrayLike, y: object = None) -> float:
        return float(self._counted_scores(X).mean())

    def bic(self, X: ArrayLike) -> float:
        scores = self._counted_scores(X)
        return float(self._parameters * np.log(len(scores)) - 2 * scores.sum())

    def aic(self, X: ArrayLike) -> float:
        return float(-2 * self._counted_scores(X).sum() + 2 * self._parameters)

    def sample(self, n_samples: int = 1) -> tuple[Floats, Integers]:
        check_is_fitted(self)
        return self._classifier.mixture.sample(n_samples, np.random.default_rng(self._seed()))

    def _seed(self) -> int:
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _values(self, X: ArrayLike, **checks: Any) -> Floats:
        rows = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", **checks)
        return np.array(rows.T, order="C")

    def _names(self) -> tuple[str, ...]:
        usual = map(placeholder, range(self.n_features_in_))
        return tuple(getattr(self, "feature_names_in_", usual))

    def _new_points(self, X: ArrayLike) -> Points:
        check_is_fitted(self)
        values = self._values(X, reset=False)
        check_new_values(self._names(), values)
        return Points(values)

    def _counted_scores(self, X: ArrayLike) -> Floats:
        """A row without any value is no observation."""
        points = self._new_points(X)
        if (empty := np.isnan(points.values).all(axis=0)).all():
            raise ValueError("No sample has a value.")
        return np.asarray(-all_costs(points, self._classifier)[~empty])

    def _plan(self, size: int) -> Plan:
        clusters = None if self.n_components == "auto" else self.n_components
        kind = self.covariance_type or ("full" if clusters else "auto")
        models = tuple(COVARIANCE_MODELS) if kind == "auto" else (model_key(kind),)
        options: dict[str, Any] = {"tol": self.tol, "max_iter": self.max_iter, "noise": self.noise}
        options |= {"clusters": clusters, "covariance": models[0], "seed": self._seed()}
        if self.warm_start and hasattr(self, "_classifier"):
            options |= {"covariance": self.covariance_type_}
            return Plan(FitConfig(init=GivenStart.at(self._classifier.mixture), **options))
        if self.means_init is not None:
            vars = None
            if self.precisions_init is not None:
                given = np.asarray(self.precisions_init, float)
                vars = np.linalg.inv(full_vars(given, len(np.asarray(self.means_init)), size, kind))
            start = GivenStart(self.means_init, vars, self.weights_init)
            return Plan(FitConfig(init=start, **options))
        config = FitConfig(**options)
        scope = Scope((config.clusters,) if config.clusters else None, models)
        return Plan(config, None if clusters and len(models) == 1 else scope)


def _in_shape(matrices: Floats, model: str) -> Floats:
    """scikit-learn's shapes for its four models, and K×D×D for the others."""
    diagonals = variances(matrices).copy()
    shapes = {"tied": matrices[0], "diag": diagonals, "spherical": diagonals[:, 0]}
    return np.asarray(shapes.get(model, matrices))
