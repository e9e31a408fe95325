"""A scikit-learn estimator. Only this module needs scikit-learn."""

import warnings
from copy import deepcopy
from dataclasses import replace
from numbers import Integral, Real
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, DensityMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture as Original
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from .core.arrays import Floats, Integers
from .core.column_names import placeholder
from .core.limits import MAX_CLUSTERS, check_limit
from .engine.data.dataset import Dataset
from .engine.data.filling import fill_from_neighbours
from .engine.data.points import Points
from .engine.data.resolution import ROUNDING
from .engine.fit.algorithms import SOFT_EM
from .engine.fit.classifier import Classifier
from .engine.fit.labelling import all_costs, all_shares, signed_labels
from .engine.fit.problem import Problem
from .engine.model.blocks import Blocks, Gaussian
from .engine.model.covariance import COVARIANCE_MODELS, MCLUST_MODELS, model_key, variances
from .engine.model.mixture import Mixture, Noise
from .engine.model.schema import full_vars
from .engine.optimise.noise import as_set
from .engine.results.result import fit_to_the_end
from .engine.run.config import FitConfig
from .engine.select.selection import AUTO, Scope
from .tables.numbers import check_magnitude, check_new_values

_STARTING = "init_params", "weights_init", "means_init", "precisions_init"
_LEAST = {"tol": 0.0, "reg_covar": 0.0, "max_iter": 0, "n_init": 1}
_EM_ARGUMENTS = *_STARTING, *_LEAST


class _Fit(NamedTuple):
    mixture: Mixture
    model: str
    bounds: list[float]  # the mean log-likelihood at each iteration
    converged: bool

    @property
    def bound(self) -> float:
        return self.bounds[-1] if self.bounds else -np.inf


class GaussianMixture(DensityMixin, BaseEstimator):
    """In place of scikit-learn's. By default it searches for the best fit.

    Set `tol`, `reg_covar`, `max_iter`, `n_init`, `init_params` or an `*_init`, and it runs
    scikit-learn's EM instead, with scikit-learn's defaults for the others. `n_init` alone adds
    its starts to the search.

    `n_components` and `covariance_type` may be "auto", and the latter any of mclust's names. NaN is
    a missing value. `noise_weight_` is what `weights_` lack to 1.
    """

    def __init__(
        self,
        n_components: int | str = 1,
        *,
        covariance_type: str | None = None,
        tol: float | None = None,
        reg_covar: float | None = None,
        max_iter: int | None = None,
        n_init: int | None = None,
        init_params: str | None = None,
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
        self._check_arguments()
        warm = self.warm_start and hasattr(self, "converged_")
        values = self._values(X, ensure_min_samples=2, reset=not warm)
        if (gaps := np.isnan(values)).all(axis=1).any():
            raise ValueError(f"Column {gaps.all(axis=1).argmax()} has no value.")
        if (empty := gaps.all(axis=0)).any():
            values, gaps = values.compress(~empty, axis=1), gaps.compress(~empty, axis=1)
            if values.shape[1] < 2:
                raise ValueError("Only 1 sample has a value; a minimum of 2 is required.")
        names = self._names(len(values))
        for name, column in zip(names, values, strict=True):
            check_magnitude(name, column)
        if gaps.any():
            fill_from_neighbours(values, gaps)
        dataset = Dataset("X", names, Points(values, gaps=gaps))
        fit = self._fit(dataset, warm)
        if fit.bounds and not fit.converged:
            advice = "Raise max_iter or tol, or try other starts."
            message = f"The best fit did not converge within max_iter={len(fit.bounds)}. {advice}"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        mixture = fit.mixture
        self.n_components_, self.covariance_type_ = mixture.clusters, fit.model
        self.weights_, self.means_ = mixture.shares, mixture.means.copy()
        self.noise_weight_, self._classifier = mixture.noise_prior, _classifier_of(mixture)
        self.converged_, self.n_iter_ = fit.converged, len(fit.bounds)
        self.lower_bounds_, self.lower_bound_ = fit.bounds, fit.bound
        roots = np.linalg.inv(np.linalg.cholesky(mixture.vars)).swapaxes(1, 2)
        self.covariances_, self.precisions_cholesky_, self.precisions_ = (
            _in_shape(matrices, fit.model)
            for matrices in (mixture.vars, np.triu(roots), roots @ roots.swapaxes(1, 2))
        )
        return self

    def fit_predict(self, X: ArrayLike, y: object = None) -> Integers:
        return self.fit(X).predict(X)

    def predict(self, X: ArrayLike) -> Integers:
        return signed_labels(self._new_points(X), self._current())

    def predict_proba(self, X: ArrayLike) -> Floats:
        return all_shares(self._new_points(X), self._current())

    def score_samples(self, X: ArrayLike) -> Floats:
        return -all_costs(self._new_points(X), self._current())

    def score(self, X: ArrayLike, y: object = None) -> float:
        return float(self._counted_scores(X).mean())

    def bic(self, X: ArrayLike) -> float:
        scores = self._counted_scores(X)
        return float(self._n_parameters() * np.log(len(scores)) - 2 * scores.sum())

    def aic(self, X: ArrayLike) -> float:
        return float(-2 * self._counted_scores(X).sum() + 2 * self._n_parameters())

    def sample(self, n_samples: int = 1) -> tuple[Floats, Integers]:
        check_is_fitted(self)
        weights = np.asarray(self.weights_) / (1 - getattr(self, "noise_weight_", 0))
        twin = Original(len(weights), covariance_type=_storage(self._model()))
        twin.weights_, twin.means_, twin.covariances_ = weights, self.means_, self.covariances_
        points, labels = twin.set_params(random_state=self.random_state).sample(n_samples)
        return points, labels

    def _values(self, X: ArrayLike, **checks: Any) -> Floats:
        rows = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", **checks)
        return np.array(rows.T, order="C")

    def _names(self, size: int) -> tuple[str, ...]:
        usual = map(placeholder, range(size))
        return tuple(getattr(self, "feature_names_in_", usual))

    def _new_points(self, X: ArrayLike) -> Points:
        check_is_fitted(self)
        values = self._values(X, reset=False)
        if len(values) != (size := np.shape(self.means_)[1]):
            raise ValueError(f"X has {len(values)} features, but means_ has {size}.")
        check_new_values(self._names(size), values)
        return Points(values)

    def _counted_scores(self, X: ArrayLike) -> Floats:
        """A row without any value is no observation."""
        points = self._new_points(X)
        if (empty := np.isnan(points.values).all(axis=0)).all():
            raise ValueError("No sample has a value.")
        return np.asarray(-all_costs(points, self._current())[~empty])

    def _model(self) -> str:
        return model_key(getattr(self, "covariance_type_", self.covariance_type or "full"))

    def _noise(self) -> Noise | None:
        fitted = self._classifier.mixture.noise if hasattr(self, "_classifier") else None
        return fitted and Noise(self.noise_weight_, fitted.sides)

    def _current(self) -> Classifier:
        """From the fitted attributes as they are now, since users edit them."""
        return _classifier_of(_mixture_of(self, self._model(), self._noise()))

    def _n_parameters(self) -> int:
        clusters, size = np.shape(self.means_)
        count = Blocks(Gaussian(size)).free_parameters(clusters, COVARIANCE_MODELS[self._model()])
        return count + (2 if self._noise() else 0)  # its weight and its volume

    def _check_arguments(self) -> None:
        for name, least in (_LEAST | {"verbose": 0, "verbose_interval": 1}).items():
            if (value := getattr(self, name)) is not None:
                kind = Integral if isinstance(least, int) else Real
                check_scalar(value, name, kind, min_val=least)

    def _fit(self, dataset: Dataset, warm: bool) -> _Fit:
        points, rng = dataset.points, check_random_state(self.random_state)
        clusters = None if self.n_components == "auto" else self.n_components
        kind = self.covariance_type or ("full" if clusters else "auto")
        models = MCLUST_MODELS if kind == "auto" else (model_key(kind),)
        if clusters is None and self.means_init is not None:
            clusters = len(np.asarray(self.means_init))
        options: dict[str, Any] = {"clusters": clusters, "noise": self.noise}
        config = FitConfig(covariance=models[0], **options)
        given = {name: v for name in _EM_ARGUMENTS if (v := getattr(self, name)) is not None}
        em = Original(**given)  # which has the defaults of the others
        if warm:
            model = self._model() if kind == "auto" else models[0]
            problem = _em_problem(points, model, em.reg_covar)
            return self._run_em(problem, self._current().mixture, em, 0, self.lower_bound_)
        count, model = config.clusters or 1, models[0]
        chooses = not clusters or len(models) > 1
        # Asking for more starts must not give a worse fit than the default.
        competes = not given or (given.keys() == {"n_init"} and em.n_init > 1)
        fits = []
        if chooses or (competes and len(points.distinct_rows_up_to(count)) == count):
            seed = int((deepcopy(rng) if given else rng).randint(2**31 - 1))
            # Its attributes are in the data's own units.
            asked = AUTO if kind == "auto" else models, "overall", ("transforms", "rounding")
            scope = Scope((count,) if clusters else None, *asked) if chooses else None
            found = self._search(dataset, replace(config, seed=seed), scope)
            if not given:
                return found
            count, model, fits = found.mixture.clusters, found.model, [found] * competes
        problem = _em_problem(points, model, em.reg_covar)
        for _ in range(em.n_init):
            start = _start(problem, count, given, rng)
            fits.append(self._run_em(problem, start, em, len(fits), -np.inf))
        return max(fits, key=lambda fit: fit.bound)

    def _search(self, dataset: Dataset, config: FitConfig, scope: Scope | None) -> _Fit:
        log = _Log(self.verbose, self.verbose_interval, 0)
        run = fit_to_the_end(dataset, config, scope).run
        bounds = [value / dataset.points.count for value in run.history]
        for iteration, change in enumerate(np.diff(bounds), 1):
            log.iteration(iteration, change)
        return log.end(
            _Fit(
                run.mixture,
                run.config.covariance.replace("shrunk", "full"),
                bounds[1:],
                run.converged,
            )
        )

    def _run_em(self, problem: Problem, start: Mixture, em: Any, number: int, last: float) -> _Fit:
        """As in scikit-learn, an iteration's bound is that of the model before its M step."""
        log = _Log(self.verbose, self.verbose_interval, number)
        mixture = as_set(problem, FitConfig(noise=self.noise).noise, start)
        bounds: list[float] = []
        converged, floor = False, 2 * problem.points.least_variances
        while len(bounds) < em.max_iter and not converged:
            attributed = problem.begin(mixture)
            mixture = problem.step(attributed).mixture
            if not em.reg_covar and (variances(mixture.vars) <= floor).any():
                message = "A component has collapsed. Raise reg_covar, or fit fewer."
                if problem.covariance_model.tilts:
                    raise ValueError(message)
                # Rounding often lets scikit-learn go on with these models.
                warnings.warn(message, ConvergenceWarning, stacklevel=4)
            mixture = mixture.replace(vars=mixture.vars + em.reg_covar * np.eye(start.dimensions))
            bounds.append(-attributed.cost / problem.points.count)
            log.iteration(len(bounds), bounds[-1] - last)
            converged, last = bool(abs(bounds[-1] - last) < em.tol), bounds[-1]
        return log.end(_Fit(mixture, problem.covariance_model.key, bounds, converged))


class _Log:
    """What `verbose` prints of one start."""

    def __init__(self, level: int, interval: int, number: int) -> None:
        self._level, self._interval, self._began = level, interval, perf_counter()
        self._say(f"Initialization {number}")

    def iteration(self, number: int, change: float) -> None:
        if number % self._interval == 0:
            self._say(f"  Iteration {number}", f"change {change:.5f}")

    def end(self, fit: _Fit) -> _Fit:
        outcome = "converged" if fit.converged else "did not converge"
        self._say(f"Initialization {outcome}.", f"lower bound {fit.bound:.5f}")
        return fit

    def _say(self, line: str, detail: str = "") -> None:
        if self._level > 1 and detail:
            line += f"\t {perf_counter() - self._began:.5f} s\t {detail}"
        if self._level:
            print(line)


def _em_problem(points: Points, model: str, reg_covar: float) -> Problem:
    """`reg_covar` takes the place of the engine's bound on the variances."""
    unbounded = Points(points.values, gaps=points.gaps)
    unbounded.least_variances = np.maximum(1e-12 * reg_covar, (ROUNDING * points.widths) ** 2)
    return Problem.on(unbounded, SOFT_EM, COVARIANCE_MODELS[model])


def _start(problem: Problem, clusters: int, given: dict[str, Any], rng: Any) -> Mixture:
    """scikit-learn checks and draws it, so that a seed gives the same start in both."""
    model = problem.covariance_model.key
    options = given | {"max_iter": 0, "n_init": 1, "covariance_type": _storage(model)}
    twin = Original(clusters, random_state=rng, **options)
    twin.covariances_ = None  # with precisions_init, it reads them before it has set any
    start = _mixture_of(twin.fit(problem.points.values.T), model)
    start = start.replace(priors=start.priors / start.priors.sum())
    return start if model == _storage(model) else problem.conform(start)


def _mixture_of(fitted: Any, model: str, noise: Noise | None = None) -> Mixture:
    """Of the attributes by which scikit-learn predicts."""
    means, weights = np.array(fitted.means_, float), np.array(fitted.weights_, float)
    clusters, size = means.shape
    roots = full_vars(np.asarray(fitted.precisions_cholesky_, float), clusters, size, model)
    if weights.shape != (clusters,) or roots.shape != (clusters, size, size):
        raise ValueError("The shapes of weights_, means_ and precisions_cholesky_ do not agree.")
    check_limit(clusters, MAX_CLUSTERS, "clusters")
    inverses = np.linalg.inv(roots)
    priors = weights / (1 - noise.prior) if noise else weights
    vars, regularized = inverses.swapaxes(1, 2) @ inverses, np.zeros(clusters, np.intp)
    return Mixture.unchecked(means, vars, priors, regularized, noise)


def _classifier_of(mixture: Mixture) -> Classifier:
    return SOFT_EM.classifier(mixture, np.ones(mixture.dimensions))


def _storage(model: str) -> str:
    """The covariance type of scikit-learn's whose shapes this model's attributes have."""
    return model if model in ("tied", "diag", "spherical") else "full"


def _in_shape(matrices: Floats, model: str) -> Floats:
    """scikit-learn's shapes for its four models, and K×D×D for the others."""
    diagonals = variances(matrices).copy()
    shapes = {"tied": matrices[0], "diag": diagonals, "spherical": diagonals[:, 0]}
    return np.array(shapes.get(model, matrices))
