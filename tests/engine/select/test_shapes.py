"""Clouds and groups that no Gaussian describes: flat ones, thin ones, and answers to an exam."""

from itertools import islice

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, special, stats
from sklearn.metrics import adjusted_rand_score

import gmm_explorer as gx
from benchmarks.populations import centres_apart
from gmm_explorer.engine.data.cells import Cells
from gmm_explorer.engine.data.points import Points
from gmm_explorer.engine.fit.algorithms import SOFT_EM
from gmm_explorer.engine.fit.problem import Problem
from gmm_explorer.engine.fit.views import View
from gmm_explorer.engine.select import traits
from gmm_explorer.engine.select.one_mode import flat_gain
from gmm_explorer.engine.select.skew import possible_scales


def rods(rng, rows, count):
    """Evenly filled, and each turned its own way."""
    labels = rng.integers(count, size=rows)
    angles, places = rng.uniform(0, np.pi, count)[labels], rng.uniform(-5, 5, rows)
    along = np.c_[np.cos(angles), np.sin(angles)] * places[:, None]
    return 13 * np.c_[labels % 2, labels // 2] + along + 0.3 * rng.normal(size=(rows, 2)), labels


def lines(rng, rows, count):
    labels, doses = rng.integers(count, size=rows), rng.uniform(0, 10, rows)
    return np.c_[doses, rng.uniform(0.5, 2) * doses + 8 * labels + rng.normal(size=rows)], labels


def sizes(rng, rows, count):
    """Five lengths of animals of every size, whose kinds differ a little in shape."""
    labels = rng.integers(count, size=rows)
    shapes = 1 + 0.12 * labels[:, None] * np.array([1, -1, 0, 0.5, 0])
    lengths = rng.uniform(10, 30, (rows, 1)) * shapes * rng.lognormal(0, 0.025, (rows, 5))
    return lengths.round(1), labels


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("make", [rods, lines, sizes])
def test_long_flat_groups_stay_whole(rng, make, count):
    tables = (make(rng, rows, count) for rows in (300, 400, 600, 1000, 1500, 2000))
    right = [adjusted_rand_score(labels, gx.fit(rows).labels) > 0.95 for rows, labels in tables]
    assert sum(right) >= 5


def curves(rng, rows, count):
    labels, doses = rng.integers(count, size=rows), rng.uniform(0, 10, rows)
    rates = (1 + labels) * 10 * (doses + 1) / (doses + 3) + 0.4 * rng.normal(size=rows)
    return np.c_[doses, rates], labels


def skewed(rng, rows, count):
    labels = rng.integers(count, size=rows)
    return rng.lognormal(0, 0.8, (rows, 2)) + 25 * np.c_[labels, 1 - labels], labels


@pytest.mark.parametrize("make", [curves, skewed])
def test_bent_or_skewed_groups_that_lie_clearly_apart_stay_whole(rng, make):
    tables = (make(rng, rows, 2) for rows in (400, 600, 1000, 1500, 2000))
    assert sum(len(gx.fit(rows).priors) == 2 for rows, _ in tables) >= 4


def test_an_even_spread_gains_what_its_entropy_says_and_other_shapes_nothing(rng):
    def gain(line):
        return flat_gain(Points(line[None])) / len(line)

    expected = stats.norm(0, 12**-0.5).entropy() - stats.uniform().entropy()
    assert gain(rng.random(5000)) == pytest.approx(expected, abs=0.01)
    assert gain(rng.normal(size=5000)) == 0
    assert gain(rng.normal(size=5000) + 3.5 * rng.integers(2, size=5000)) == 0


def test_groups_that_differ_only_in_their_covariances_are_found(rng):
    for _ in range(3):
        turns = stats.ortho_group.rvs(6, 2, rng)
        rows = np.vstack([rng.normal(size=(400, 6)) * np.geomspace(1, 10, 6) @ t for t in turns])
        assert adjusted_rand_score(np.arange(2).repeat(400), gx.fit(rows).labels) > 0.6


@pytest.mark.parametrize("size", [(300, 6), (300, 10), (1000, 10)])
def test_a_wide_group_around_tight_ones_is_neither_noise_nor_their_tails(rng, size):
    for _ in range(4):
        labels, centres = rng.integers(3, size=size[0]), rng.normal(0, 4, (3, size[1]))
        centres[0] = centres[1:].mean(axis=0)
        result = gx.fit(centres[labels] + rng.normal(size=size) * np.where(labels, 1, 8)[:, None])
        assert not result.noise_prior
        assert adjusted_rand_score(labels, result.labels) > 0.9


@pytest.mark.parametrize("rows", [600, 3000])
def test_skewed_parts_and_their_measured_total_are_one_group(rng, rows):
    parts = np.c_[
        rng.gamma(14, 8.5, rows), rng.lognormal(4, 0.25, rows), rng.lognormal(3.1, 0.5, rows)
    ]
    total = parts.sum(axis=1) + rng.normal(0, 4, rows)
    assert len(gx.fit(np.c_[parts, total].round()).priors) == 1


def exam(rng, rows, items):
    slopes, difficulties = rng.uniform(0.8, 1.8, items), rng.normal(size=items)
    logits = slopes * (rng.normal(size=(rows, 1)) - difficulties)
    return (rng.random((rows, items)) < special.expit(logits)) * 1.0, slopes, difficulties


@pytest.mark.parametrize("size", [(400, 12), (1500, 8), (3000, 30)])
def test_yes_and_no_to_one_trait_are_one_group_with_slices(rng, size):
    answers = exam(rng, *size)[0]
    answers[rng.random(size) < 0.02] = np.nan
    result = gx.fit(answers)
    assert (len(result.priors), result.alternatives[0].separation) == (1, "none")


@pytest.mark.parametrize("share", [0.5, 0.15])
def test_two_camps_are_no_trait(rng, share):
    labels = rng.random(400) < share
    answers = rng.random((400, 12)) < np.where(labels[:, None], 0.85, 0.15)
    assert adjusted_rand_score(labels, gx.fit(answers * 1.0).labels) > 0.9


def questionnaire(rng, rows, questions, levels, numbers, traits=1):
    causes = rng.normal(size=(rows, traits))[:, np.arange(questions + numbers) % traits]
    scores = 0.7 * causes + 0.7 * rng.normal(size=causes.shape)
    cuts = stats.norm.ppf(np.arange(1, levels) / levels)
    words = np.array(["oak", "ash", "elm", "fir"])[np.digitize(scores[:, :questions], cuts)]
    return pd.DataFrame(words).add_prefix("q").join(pd.DataFrame(scores[:, questions:]))


@pytest.mark.parametrize("kind", [(8, 3, 0), (8, 2, 3), (10, 4, 2), (12, 3, 0, 2), (12, 2, 4, 2)])
def test_words_and_numbers_that_follow_a_trait_or_two_are_one_group(rng, kind):
    assert len(gx.fit(questionnaire(rng, 800, *kind), label_column="").priors) == 1


@pytest.mark.parametrize("numbers", [0, 2])
def test_a_traits_likelihood_is_a_little_above_that_of_the_true_values(rng, numbers):
    slopes, offsets = rng.uniform(0.5, 1, (6, 1)) * [0, 1, 2], rng.normal(0, 0.5, (6, 3))
    trait, grid = rng.normal(size=2000), np.linspace(-7, 7, 281)
    codes = (np.multiply.outer(trait, slopes) + offsets + rng.gumbel(size=(2000, 6, 3))).argmax(2)
    values = 0.6 * trait + rng.normal(size=(numbers, 2000))
    levels = special.softmax(np.multiply.outer(grid, slopes) + offsets, axis=2)
    chances = levels[:, np.arange(6), codes].prod(axis=2).T * stats.norm.pdf(grid)
    chances *= stats.norm.pdf(values[..., None], 0.6 * grid).prod(axis=0)
    true_cost = -np.log(integrate.trapezoid(chances, grid)).sum()
    points = Points(values, cells=Cells(codes.T.astype(np.uint8), (3,) * 6))
    costs = traits.trait_costs(points, points.level_axes.scores(points.cells.codes, 1))
    assert 0 < 2 * (true_cost - min(islice(costs, 60))) < stats.chi2.isf(0.001, 24 + 3.5 * numbers)


def many(rng, count, each, columns, gap, offsets):
    labels = np.arange(count).repeat(each)
    centres = centres_apart(rng, count, columns, gap, box=0.6 * gap / columns**0.5, growth=1.002)
    return centres[labels] + offsets((len(labels), columns)), labels


def test_dozens_of_skewed_groups_are_found_though_rough_fits_cut_each_in_pieces(rng):
    def offsets(size):
        return rng.uniform(0.3, 1.2, (36, 2)).repeat(120, axis=0) * rng.gamma(4, 0.5, size)

    for _ in range(3):
        rows, labels = many(rng, 36, 120, 2, 10, offsets)
        assert adjusted_rand_score(labels, gx.fit(rows).labels) > 0.95


def test_twenty_groups_of_twenty_rows_are_found_in_six_columns(rng):
    for _ in range(3):
        rows, labels = many(rng, 20, 20, 6, 6, lambda size: rng.uniform(-1.73, 1.73, size))
        assert adjusted_rand_score(labels, gx.fit(rows).labels) > 0.95


def test_a_start_from_k_means_is_as_wide_as_a_rounded_value():
    points = Points(np.tile([[0.0, 1]], 20), cells=Cells(variances=np.full((1, 40), 1 / 12)))
    moments = View.scaled(Problem.on(points, SOFT_EM)).moments([np.array([[0.0], [1]])], 2)
    assert moments.scatters.ravel() == pytest.approx([1 / 12, 1 / 12])


@pytest.mark.parametrize("clusters", [7, 12])
def test_more_clusters_than_the_rows_can_fill_still_give_an_answer(rng, clusters):
    for _ in range(5):
        rows = (2 * rng.normal(size=(60, 1))).round() + 30 * rng.integers(2, size=(60, 1))
        assert len(gx.fit(rows, clusters, covariance="auto").priors) == clusters


def test_gaussian_groups_that_cross_are_told_apart_beside_others():
    rng = np.random.default_rng(1)
    labels = rng.integers(4, size=600)
    centres = np.array([[0, 0, 0], [0, 0, 1], [7, 0, 0], [0, 9, 0]])
    spreads = np.array([[1.5, 0.2, 0.5], [0.2, 1.5, 0.5], [1, 1, 1], [1, 1, 1]])
    rows = centres[labels] + spreads[labels] * rng.normal(size=(600, 3))
    assert adjusted_rand_score(labels, gx.fit(rows).labels) > 0.88


def test_a_peak_and_its_tails_are_one_cluster(rng):
    for _ in range(8):
        rows = rng.laplace(size=(1500, 1)) + 8 * rng.integers(2, size=(1500, 1))
        assert len(gx.fit(rows).priors) == 2


def test_without_whole_rows_the_covariance_is_shrunk_and_soon_settles(rng):
    rows = rng.normal(size=(90, 1)) + rng.normal(size=(90, 34))
    rows[rng.random(rows.shape) < 0.3] = np.nan
    result = gx.fit(rows)
    assert (len(result.priors), result.covariance) == (1, "shrunk")
    assert result.iterations < 50


def test_what_stands_in_for_gaps_is_no_evidence_of_groups(rng):
    cut = 0
    for _ in range(20):
        rows = rng.normal(size=(40, 1)) + 0.4 * rng.normal(size=(40, 5))
        rows[:, 1:][rng.random((40, 4)) < 0.4] = np.nan
        cut += len(gx.fit(rows).priors) > 1
    assert cut <= 1


def test_a_ratio_of_counts_makes_no_groups(rng):
    for _ in range(3):
        before = rng.poisson(6, 4000) + 1
        after = rng.poisson(0.6 * before + 2.5)
        change = (100 * (after - before) / before).round(1)
        assert len(gx.fit(np.c_[before, after, change]).priors) == 1


def test_answers_that_are_often_rounded_to_fives_make_no_groups(rng):
    for _ in range(6):
        true = rng.multivariate_normal([75, 170], [[144, 58], [58, 60]], 2000)
        told = np.where(rng.random(true.shape) < 0.45, (true / 5).round() * 5, true.round())
        assert len(gx.fit(told).priors) == 1


def test_tight_groups_ten_apart_are_no_rounding(rng):
    labels = rng.integers(4, size=400)
    sizes = (10 * labels + rng.normal(20, 0.5, 400)).round()
    assert adjusted_rand_score(labels, gx.fit(sizes[:, None]).labels) == 1


@pytest.mark.parametrize("size", [1, 3])
def test_a_minority_that_leaves_no_dip_in_its_column_is_a_group(rng, size):
    for _ in range(4):
        rows = rng.normal(size=(2000, size))
        rows[:400, 0] += 3.3
        assert gx.fit(rows).priors.min() == pytest.approx(0.2, abs=0.04)


def test_so_is_one_that_is_a_faint_shoulder_in_two_columns(rng):
    def shouldered():
        rows = rng.normal(size=(1500, 2))
        rows[:525, 0] += 2.8
        return rows @ [[1, 0.3], [0.5, 1]]

    assert sum(len(gx.fit(shouldered()).priors) == 2 for _ in range(10)) >= 9


def test_a_long_or_blunt_tail_is_no_minority(rng):
    for count in (300, 3000):
        tails = rng.gumbel(size=count), rng.exponential(size=count) + rng.normal(size=count)
        for column in (*tails, rng.triangular(0, 0.2, 1, count), rng.beta(2, 4, count)):
            assert not gx.fit(column[:, None]).labels.any()


def test_two_camps_of_ratings_are_no_bent_cloud(rng):
    truth = rng.random(1500) < 0.4
    leanings = np.array([[1.2, -2, 0, 2, -1.5, 2], [-0.5, -0.3, -2, 0.3, 0.3, 0.2]])
    for _ in range(3):
        ratings = np.digitize(rng.normal(leanings[truth * 1]), [-1.8, -0.6, 0.6, 1.8]) + 1
        assert adjusted_rand_score(truth, gx.fit(ratings).labels) > 0.8


@pytest.mark.parametrize("columns", [1, 2])
def test_a_tight_group_does_not_get_a_wide_one_cut(rng, columns):
    truth = np.arange(400) % 3
    spreads = np.array([0.01, 10, 0.01])[truth, None]
    result = gx.fit(rng.normal(70 * truth[:, None] - 70, spreads, (400, columns)))
    assert adjusted_rand_score(truth, result.labels) == 1


@pytest.mark.parametrize("sign", [1, -1], ids=["profits", "debts"])
def test_skewed_groups_stay_whole_with_negative_values(rng, sign):
    for _ in range(3):
        labels = rng.integers(3, size=2000)
        amounts = np.exp(3.6 * np.eye(3)[labels] + 0.8 * rng.normal(size=(2000, 3)))
        result = gx.fit(amounts - 0.6 if sign > 0 else -amounts)
        assert adjusted_rand_score(labels, result.labels) > 0.95
        assert len(result.priors) == 3


@pytest.mark.parametrize(
    "unit",
    [
        lambda x: (x - x.mean(0)) / x.std(0),
        lambda x: (x - x.min(0)) / np.ptp(x, 0),
        lambda x: x + 32,
    ],
    ids=["z-scores", "from 0 to 1", "degrees"],
)
def test_skewed_groups_need_no_natural_zero(rng, unit):
    for _ in range(3):
        labels = rng.integers(3, size=2000)
        centres = np.array([[0, 0, 0], [2.5, 1, 1], [1, 2.5, -1]])
        result = gx.fit(unit(np.exp(centres[labels] + 0.5 * rng.normal(size=(2000, 3)))))
        assert adjusted_rand_score(labels, result.labels) > 0.95
        assert len(result.priors) == 3


def test_daily_rain_is_one_population(rng):
    for _ in range(3):
        wetness = 0.7 * rng.normal(size=(3000, 1)) + 0.7 * rng.normal(size=(3000, 4))
        assert not gx.fit((100 * (wetness + 0.4).clip(0) ** 2).round(2)).labels.any()


def test_a_column_with_two_long_tails_keeps_its_scale(rng):
    returns = rng.standard_t(2, 2000)
    assert possible_scales(returns, returns.min()) == [None]


def touching(rng, count, each, distance, unequal):
    side = int(np.ceil(count**0.5))
    places = np.indices((side, side)).reshape(2, -1).T[:count] + rng.uniform(0, 0.1, (count, 2))
    turns = np.linalg.qr(rng.normal(size=(count, 2, 2)))[0]
    roots = turns * (rng.uniform(0.6, 1.25, (count, 1, 2)) if unequal else 1)
    rows = distance * places[:, None] + rng.normal(size=(count, each, 2)) @ roots.swapaxes(1, 2)
    return rows.reshape(-1, 2)


@pytest.mark.parametrize(("each", "distance", "unequal"), [(40, 4.2, False), (250, 3.7, True)])
def test_twenty_groups_that_touch_are_not_taken_for_a_few(rng, each, distance, unequal):
    tables, truth = (touching(rng, 20, each, distance, unequal) for _ in range(8)), np.arange(20)
    indices = [adjusted_rand_score(truth.repeat(each), gx.fit(rows).labels) for rows in tables]
    assert sum(index > 0.8 for index in indices) >= 5


def corners(rng, shapes):
    """Each turned its own way."""
    turns = np.linalg.qr(rng.normal(size=(len(shapes), 2, 2)))[0]
    places = 8 * np.indices((2, 2)).reshape(2, -1).T[: len(shapes), None]
    return (shapes @ turns + places).reshape(-1, 2)


def test_squares_are_not_halved_though_two_equal_gaussians_fit_each_well(rng):
    tables = (corners(rng, rng.uniform(-1.7, 1.7, (4, 2500, 2))) for _ in range(6))
    assert [len(gx.fit(rows).priors) for rows in tables] == [4] * 6


def test_two_arcs_far_apart_are_among_the_answers(rng):
    for _ in range(4):
        angles = rng.uniform(0, 2.5, (2, 1000))
        arcs = 2 * np.stack([np.cos(angles), np.sin(angles)], 2)
        result = gx.fit(corners(rng, rng.normal(arcs, 0.25)))
        assert 2 in [len(own.priors) for own in (result, *result.alternatives)]


def with_tails(rng, centres, labels):
    shape = len(labels), centres.shape[1]
    return centres[labels] + rng.normal(size=shape) / np.sqrt(rng.chisquare(6, (shape[0], 1)) / 4)


def test_the_tails_of_forty_groups_make_no_cluster_that_swallows_them(rng):
    centres, labels = centres_apart(rng, 40, 10, 5.5, 2, 1.0005), np.arange(4000) % 40
    assert adjusted_rand_score(labels, gx.fit(with_tails(rng, centres, labels)).labels) > 0.88


def test_noise_replaces_no_cluster_whose_rows_would_go_to_another(rng):
    places, labels = np.indices([3] * 5).reshape(5, -1).T, np.arange(3000) % 30
    centres = np.pad(3.9 * places[places.sum(axis=1) % 2 == 0], [(0, 0), (0, 5)])
    for _ in range(3):
        turn = np.linalg.qr(rng.normal(size=(10, 10)))[0]
        rows = with_tails(rng, rng.permutation(centres), labels) @ turn
        assert len(gx.fit(rows).priors) >= 30


def test_stretches_of_a_time_series_are_not_dozens_of_groups(rng):
    for _ in range(4):
        prices = np.cumsum(rng.normal(size=(4000, 2)), axis=0)
        assert len(gx.fit(prices).priors) <= 12


def test_forty_rods_in_many_columns_beat_the_equal_pieces_that_bic_prefers(rng):
    labels, turns = np.arange(2400) % 40, np.linalg.qr(rng.normal(size=(40, 15, 15)))[0]
    offsets = (turns * np.r_[2, np.full(14, 0.4)])[labels] @ rng.normal(size=(2400, 15, 1))
    rows = centres_apart(rng, 40, 15, 9, 2, 1.0005)[labels] + offsets[..., 0]
    assert len(gx.fit(rows).priors) == 40
