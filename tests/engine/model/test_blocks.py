"""One contract for every block and every kind of cell, against a naive reference."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, stats
from scipy.special import logsumexp
from sklearn.metrics import adjusted_rand_score

import gmm_explorer as gx
from gmm_explorer.engine.data.cells import ABOVE, BELOW, Cells
from gmm_explorer.engine.data.dataset import Dataset
from gmm_explorer.engine.data.points import Points
from gmm_explorer.engine.fit.labelling import all_labels
from gmm_explorer.engine.kernels.layout import pack, slabs, unpack
from gmm_explorer.engine.model.blocks import NO_LEVEL
from gmm_explorer.engine.results.bootstrap import bootstrap
from gmm_explorer.engine.results.result import Outcome
from gmm_explorer.engine.run.config import FitConfig
from gmm_explorer.engine.run.run import build_run

ROWS, LEVELS = 300, (2, 3, 2, 4, 2, 3, 2)
KINDS = [
    "numbers",
    "categories",
    "numbers categories",
    "numbers held",
    "categories held",
    "numbers rounded",
    "numbers limits",
    "numbers categories held rounded limits",
    "numbers categories unrelated",
]
each_kind = pytest.mark.parametrize("kind", KINDS)


def made(kind, gaps=False, weights=None, seed=0):
    """Points with three groups, and the truth."""
    rng = np.random.default_rng(seed)
    truth, size = rng.integers(3, size=ROWS), 3 * ("numbers" in kind)
    rows = rng.normal(size=(ROWS, 3)) @ [[1, 0.5, 0], [0, 1, 0.3], [0, 0, 1]]
    values = (rows + 5 * np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]])[truth]).T[:size].copy()
    cells, codes = {}, []
    if "categories" in kind:
        cells["levels"] = LEVELS
        for at, count in enumerate(LEVELS):
            usual = truth == at % 3 if count == 2 else truth
            codes.append(np.where(rng.random(ROWS) < 0.2, rng.integers(count, size=ROWS), usual))
            codes[-1][rng.random(ROWS) < 0.05 * gaps] = NO_LEVEL
    if "held" in kind:
        cells["classes"] = 2
        codes.append(np.where((rng.random(ROWS) < 0.3) & (truth < 2), truth, NO_LEVEL))
    lacking = rng.random(values.shape) < np.array([[0.1], [0], [0.1]])[:size] * gaps
    if "rounded" in kind:
        values, cells["variances"] = values.round(), ~lacking / 12
    if "limits" in kind:
        cells["limits"] = np.zeros(values.shape, np.int8)
        cells["limits"][1] = BELOW * (values[1] < -0.5) + ABOVE * (values[1] > 6.5)
        values[1] = values[1].clip(-0.5, 6.5)
        if "rounded" in kind:
            cells["variances"][cells["limits"] != 0] = 0
    if "unrelated" in kind:
        cells["unrelated"] = (2, 4)
    cells["codes"] = np.array(codes, np.uint8) if codes else None
    return Points(values, weights, lacking, cells=Cells(**cells)), truth


def run_on(points, clusters=3, init="kmeans++", **options):
    dataset = Dataset("made", ("a", "b", "c")[: points.dimensions], points)
    return dataset, build_run(dataset, FitConfig(clusters, init=init, **options))


def naive_log_joint(points, mixture):
    """Rows × K. It takes at most one limit in a row."""
    cells, values = points.cells, points.known(slice(None))
    joint = np.tile(np.log(mixture.priors), (points.count, 1))
    for n, k in np.ndindex(joint.shape):
        sides = np.zeros(len(values)) if cells.limits is None else cells.limits[:, n]
        seen = ~np.isnan(values[:, n])
        exact, offsets, var = seen & (sides == 0), values[:, n] - mixture.means[k], mixture.vars[k]
        if exact.any():
            own = var[np.ix_(exact, exact)]
            joint[n, k] += stats.multivariate_normal.logpdf(offsets[exact], cov=own)
        for j in np.flatnonzero(sides):
            slopes = np.linalg.solve(var[np.ix_(exact, exact)], var[exact, j])
            bound = (offsets[j] - slopes @ offsets[exact]) / (
                var[j, j] - slopes @ var[exact, j]
            ) ** 0.5
            joint[n, k] += stats.norm.logcdf(-sides[j] * bound)
        if cells.variances is not None:
            precision = np.linalg.inv(var[np.ix_(seen, seen)])
            joint[n, k] -= precision.diagonal() @ cells.variances[seen, n] / 2
        for at, shares in enumerate(mixture.blocks.categorical.by_column(mixture.probabilities)):
            if (code := cells.codes[at, n]) != NO_LEVEL:
                joint[n, k] += np.log(max(shares[k, code], 1e-15))
        if cells.classes and (code := cells.codes[-1, n]) != NO_LEVEL and not mixture.held[k, code]:
            joint[n, k] = -np.inf
    return joint


@each_kind
@pytest.mark.parametrize("gaps", [False, True])
def test_the_likelihood_is_the_product_of_the_blocks(kind, gaps):
    points, _ = made(kind, gaps)
    run = run_on(points)[1]
    run.converge(3)
    expected = logsumexp(naive_log_joint(points, run.mixture), axis=1).sum()
    assert run.history[-1] == pytest.approx(expected, rel=1e-10)


@each_kind
@pytest.mark.parametrize("algorithm", ["em", "viterbi"])
@pytest.mark.parametrize("covariance", ["full", "diag", "shrunk"])
def test_every_half_step_gains_with_gaps_weights_and_noise(kind, algorithm, covariance):
    points, _ = made(kind, True, np.arange(ROWS) % 3 + 0.5)
    run = run_on(points, 4, "heuristic", algorithm=algorithm, covariance=covariance, noise="on")[1]
    last = run.problem.begin(run.start)
    for _ in range(12):
        run.step()
        following = run.problem.step(last)
        assert following.mixture.means is not last.mixture.means
        last = following
    assert run.history[2] > run.history[1] > run.history[0]  # a step that loses is taken back
    halves = [v for at in range(1, 13) for v in (run.halfway(at), run.history[at])]
    assert np.diff(halves).min() > -1e-8
    assert_allclose(-last.cost, run.history[-1])


@each_kind
@pytest.mark.parametrize("covariance", ["full", "shrunk"])
def test_the_end_is_a_maximum(kind, covariance):
    points, _ = made(kind, True)
    run = run_on(points, init="best", covariance=covariance, tol=1e-13)[1]
    run.converge(2000)
    top, rng, problem = run.mixture, np.random.default_rng(0), run.problem
    for _ in range(5):
        shares = top.probabilities * np.exp(rng.normal(0, 1e-3, top.probabilities.shape))
        moves = {
            "means": rng.normal(0, 1e-3, top.means.shape),
            "vars": top.vars * rng.normal(0, 1e-3, (3, 1, 1)),
            "probabilities": top.blocks.categorical.normalised(shares) - top.probabilities,
        }
        for sign in (1, -1):
            moved = top.replace(**{n: getattr(top, n) + sign * move for n, move in moves.items()})
            assert -problem.begin(problem.conform(moved)).cost < run.history[-1] + 1e-7


@each_kind
def test_a_weight_counts_as_copies(kind):
    weights = np.arange(ROWS) % 3 + 1
    points, _ = made(kind, True)
    start, copies = run_on(points)[1].start, points.take(np.arange(ROWS).repeat(weights))
    runs = [gx.Run(p, start) for p in (made(kind, True, weights * 1.0)[0], copies)]
    for run in runs:
        run.converge(5)
    assert_allclose(*(run.history for run in runs))


@each_kind
@pytest.mark.parametrize("init", ["best", "kmeans"])
def test_starts_splits_and_merges_find_the_groups_and_refits_keep_them(kind, init):
    points, truth = made(kind)
    dataset, run = run_on(points, init=init)
    run.converge()
    labels = all_labels(points, run.problem.classifier(run.mixture))
    assert adjusted_rand_score(truth, labels) > 0.85
    refits = bootstrap(Outcome(dataset, run, run.iteration), 20)
    assert_allclose(refits.shares.mean(axis=0), run.mixture.priors, atol=0.03)
    if "held" in kind:
        known = points.cells.codes[-1] != NO_LEVEL
        assert (run.mixture.held[labels[known], points.cells.codes[-1, known]] == 1).all()


@each_kind
def test_parameters_pack_and_count_and_samples_follow_them(kind):
    run = run_on(made(kind)[0], init="best")[1]
    mixture, blocks = run.mixture, run.mixture.blocks
    back = unpack(pack(mixture, slabs(clusters=3, blocks=blocks)), blocks)
    for name, shape in (item for block in blocks for item in block.shapes.items()):
        assert getattr(back, name).shape == (3, *shape)
        assert (getattr(back, name) == getattr(mixture, name)).all()
    count = 2 + 27 * ("numbers" in kind) + 33 * ("categories" in kind)
    assert run.problem.free_parameters(3) == count - (10 + 4) * ("unrelated" in kind)
    cells, labels = mixture.sample(30_000, np.random.default_rng(0))
    own, size = cells[labels == 0], mixture.dimensions
    assert_allclose(own[:, :size].mean(axis=0), mixture.means[0], atol=0.06)
    for codes, shares in zip(
        own[:, size:].T, blocks.categorical.by_column(mixture.probabilities[0]), strict=True
    ):
        assert_allclose(
            np.bincount(codes.astype(int), minlength=len(shares)) / len(own), shares, atol=0.02
        )


def test_unrelated_columns_stay_alike():
    mixture = run_on(made("numbers categories unrelated", True)[0], init="best")[1].mixture
    assert np.ptp(mixture.means[:, 2]) == np.ptp(mixture.vars[:, 2, 2]) == 0
    assert not mixture.vars[:, 2, :2].any()
    assert not np.ptp(mixture.probabilities[:, 2:5], axis=0).any()


def test_a_tiny_edit_of_an_unrelated_mean_leaves_its_variance():
    run = run_on(made("numbers rounded unrelated categories")[0], init="best")[1]
    means = run.mixture.means.copy()
    means[0, 2] += 1e-6
    assert_allclose(run.problem.conform(run.mixture.replace(means=means)).vars, run.mixture.vars)


def test_an_interval_costs_its_mean_log_density():
    points = Points(np.array([[0.0, 1, 4]]), cells=Cells(variances=np.full((1, 3), 1 / 12)))
    logs = [integrate.quad(stats.norm(1, 2).logpdf, x - 0.5, x + 0.5)[0] for x in (0, 1, 4)]
    assert gx.Run(points, gx.Mixture([[1]], [4], [1])).history[0] == pytest.approx(sum(logs))


@pytest.mark.parametrize("bound", [3.0, 0.0, -4.9, -5.1, -300.0])
def test_two_limits_in_a_row_give_a_close_lower_bound(bound):
    def likelihood(correlation):
        limits = np.array([[BELOW, 0], [BELOW, 0]], np.int8)
        points = Points(np.array([[bound, 0], [0.5, 0]]), cells=Cells(limits=limits))
        var = [[1, correlation], [correlation, 1]]
        start = gx.Run(points, gx.Mixture([[0, 0]], [var], [1])).history[0]
        return start - stats.multivariate_normal.logpdf([0, 0], cov=var)

    assert likelihood(0) == pytest.approx(stats.norm.logcdf([bound, 0.5]).sum())
    if bound > -10:
        given = lambda x: stats.norm.pdf(x) * stats.norm.cdf(0.5, 0.5 * x, 0.75**0.5)  # noqa: E731
        exact = np.log(integrate.quad(given, -20, bound, epsabs=0)[0])
        assert exact - 0.1 < likelihood(0.5) < exact


def test_shrunk_covariances_need_fewer_rows_than_columns():
    rng, truth = np.random.default_rng(0), np.arange(30) % 2
    rows = rng.normal(size=(30, 60)) + 1.5 * truth[:, None]
    result = gx.fit(rows, 2, covariance="shrunk")
    assert adjusted_rand_score(truth, result.labels) == 1
    assert not result.warnings
    assert np.linalg.eigvalsh(result.vars).min() > 0.2


def test_shrunk_covariances_follow_their_formula(iris):
    result = gx.fit(iris, 3, covariance="shrunk", tol=1e-14)
    shares, offsets = result.responsibilities.T, iris - result.means[:, None]
    sizes, scatters = shares.sum(axis=1), np.einsum("kn,kni,knj->kij", shares, offsets, offsets)
    pooled = scatters.sum(axis=0) / 150
    rows = 8 * (1 - pooled**2 / np.outer(pooled.diagonal(), pooled.diagonal())).sum() / 12
    pooled *= (150 + rows * np.eye(4)) / (150 + rows)
    volumes = (np.einsum("ij,kij->k", np.linalg.inv(pooled), scatters) / 4 + 5) / (sizes + 5)
    expected = (scatters + 8 * volumes[:, None, None] * pooled) / (sizes + 8)[:, None, None]
    assert_allclose(result.vars, expected, rtol=1e-4)


@pytest.mark.parametrize("algorithm", ["kmeans", "fixed", "variational"])
@pytest.mark.parametrize(
    ("kind", "words"), [("categories", "categorical"), ("numbers held", "hold")]
)
def test_an_algorithm_says_what_it_cannot_take(algorithm, kind, words):
    with pytest.raises(gx.InputError, match=words):
        run_on(made(kind)[0], algorithm=algorithm)
