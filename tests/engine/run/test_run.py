"""What holds for every run."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_info, threadpool_limits

import gmm_explorer as gx
from gmm_explorer.core import threads
from gmm_explorer.core.progress import Cancelled, Monitor
from gmm_explorer.engine.run import history
from tests.support import ALGORITHMS, FAMILIES, assert_same_model, blobs, start_on


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@given(
    seed=st.integers(0, 10_000),
    count=st.integers(12, 200),
    dimensions=st.integers(1, 4),
    clusters=st.integers(1, 6),
    family=st.sampled_from(FAMILIES),
    init=st.sampled_from(["heuristic", "points", "kmeans++"]),
    decimals=st.sampled_from([1, 8]),
    standardize=st.booleans(),
)
def test_the_criterion_is_monotonic(
    algorithm, seed, count, dimensions, clusters, family, init, decimals, standardize
):
    data = blobs(count, dimensions, 3, seed).round(decimals)
    options = {"covariance": family, "init": init, "seed": seed, "standardize": standardize}
    result = gx.fit(data, clusters, algorithm=algorithm, max_iter=40, **options)
    gains = np.diff(result.history) * (-1 if algorithm == "kmeans" else 1)
    assert (gains >= -1e-9 * np.abs(result.history[1:]) - 1e-9).all()
    assert result.priors.sum() == pytest.approx(1)
    assert (np.linalg.eigvalsh(result.vars) > 0).all()


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_thinned_history_gives_back_every_iteration_exactly(algorithm, monkeypatch):
    data = blobs(2000, 2, 3, gap=1)
    start = start_on(data, 4)
    monkeypatch.setattr(history, "MEMORY_CAP", 5 * start.nbytes)
    run, seen = gx.Run(data, start, algorithm), []
    for _ in range(30):
        seen.append(run.mixture)
        run.step()
    assert len(run.past.checkpoints.kept) <= 5
    for iteration, mixture in enumerate(seen):
        assert_same_model(run.mixture_at(iteration), mixture)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_number_of_threads_does_not_change_a_bit(algorithm, monkeypatch):
    data, results = blobs(400_000, 2, 5), []
    for count in (1, 2, 5):
        monkeypatch.setattr(threads, "thread_count", lambda count=count: count)
        results.append(gx.fit(data, 5, algorithm=algorithm, init="points", max_iter=3))
    for result in results[1:]:
        assert_same_model(result, results[0])
        assert result.history == results[0].history


@pytest.mark.parametrize("limit", [1, 2])
def test_blas_threads_are_left_as_they_were(limit, iris):
    with threadpool_limits(limit, user_api="blas"):
        before = threadpool_info()
        gx.fit(iris, 2)
        assert threadpool_info() == before


def test_a_cancelled_step_changes_nothing(faithful):
    run, twin, monitor = *(gx.Run(faithful, start_on(faithful, 2)) for _ in range(2)), Monitor()
    monitor.cancel()
    with monitor.watching(), pytest.raises(Cancelled):
        run.step()
    assert run.iteration == 0
    run.step()
    twin.step()
    assert_same_model(run.mixture, twin.mixture)


def test_the_callers_arrays_are_neither_changed_nor_shared(faithful):
    data, means = faithful.copy(), faithful[:2].copy()
    run = gx.Run(data, gx.Mixture(means, [np.eye(2)] * 2, [0.5, 0.5]))
    data[:], means[:] = 0, 0
    run.converge()
    assert run.history[-1] == pytest.approx(-1130.264, abs=1e-3)


def test_limits_and_tolerance(faithful):
    start = gx.fit(faithful, 2, init="heuristic", max_iter=0)
    assert (start.iterations, start.converged, len(start.history)) == (0, False, 1)
    assert_same_model(start, start.start)
    endless = gx.fit(faithful, 2, init="kmeans", tol=0, max_iter=200)
    assert (endless.iterations, endless.converged) == (200, False)
