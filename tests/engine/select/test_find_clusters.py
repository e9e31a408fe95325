"""Find clusters: the true groups, however many, skewed, rounded or rare, and no others."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import pdist
from sklearn.datasets import load_digits, load_wine
from sklearn.decomposition import FactorAnalysis
from sklearn.metrics import adjusted_rand_score

import gmm_explorer as gx
from benchmarks.populations import NO_ELLIPSE, ONE_POPULATION, PLANTED
from gmm_explorer.engine.data.points import Points
from gmm_explorer.engine.select.elliptical_cloud import factors_gain
from gmm_explorer.engine.select.one_mode import peak_gains
from gmm_explorer.engine.select.separation import are_clear
from gmm_explorer.engine.select.vote import rand_indices

DATA = Path(__file__).parents[3] / "data"


def groups(centres, each, draw):
    centres = np.asarray(centres, float)
    return centres.repeat(each, axis=0) + draw(size=(len(centres) * each, centres.shape[1]))


def found(rows, **options):
    return len(gx.fit(rows, **options).priors)


@pytest.mark.parametrize("size", [(150, 1), (400, 4), (12_000, 2)])
@pytest.mark.parametrize("name", ONE_POPULATION)
def test_one_population_is_one_plain_cluster(rng, name, size):
    result = gx.fit(ONE_POPULATION[name](rng, *size) * 1.0)
    assert not result.labels.any()
    assert (result.separation, result.covariance, result.transforms) == ("none", "full", {})
    slices = result.alternatives[0]
    assert len(slices.priors) > 1
    assert slices.separation == "none"
    assert slices.priors.min() > 0.15


def test_a_cloud_with_more_columns_than_rows_has_slices_too(rng):
    result = gx.fit(ONE_POPULATION["normal"](rng, 40, 50))
    assert (result.covariance, result.separation) == ("shrunk", "none")
    assert [len(slices.priors) for slices in result.alternatives] == [2, 3]


@pytest.mark.parametrize("name", NO_ELLIPSE)
def test_a_cloud_that_bends_or_fans_out_is_one_cluster(rng, name):
    assert found(NO_ELLIPSE[name](rng, 1200)) == 1


@pytest.mark.parametrize("columns", [8, 20])
def test_scores_that_nearly_agree_and_share_a_ceiling_are_one_cloud(rng, columns):
    for _ in range(3):
        scores = 90 + 13 * rng.normal(size=(1000, 1)) + 4 * rng.normal(size=(1000, columns))
        assert found(scores.round().clip(0, 100)) == 1


LIKED = np.array([3, 1, 2, 3, 3, 12, 8, 16, 22, 12, 18]) / 100
TIMES = np.array([12, 16, 22, 19, 15, 9, 7]) / 100
BRACKETS = [10, 20, 30, 40, 50, 75, 100, 150]
MIDDLES = np.array([5, 15, 25, 35, 45, 62.5, 87.5, 125, 175])
ONE_MODE = {
    "a cap that few reach": lambda rng, n: rng.lognormal(10.5, 0.8, n).round(-2).clip(0, 170_000),
    "even on a log scale": lambda rng, n: 10 ** rng.uniform(0, 3, n),
    "a rise to an edge": lambda rng, n: rng.beta(2, 1, n),
    "favourite numbers from 0 to 10": lambda rng, n: rng.choice(11, n, p=LIKED) * 1.0,
    "brackets of income": lambda rng, n: MIDDLES[
        np.searchsorted(BRACKETS, rng.lognormal(3.7, 0.75, n))
    ],
    "times a year": lambda rng, n: rng.choice([0.0, 1, 4, 12, 52, 150, 365], n, p=TIMES),
    "titres": lambda rng, n: 10 * 2 ** rng.normal(4, 1.6, n).round(),
    "whole inches in centimetres": lambda rng, n: (2.54 * rng.normal(67, 3.5, n).round()).round(),
}


@pytest.mark.parametrize("name", ONE_MODE)
def test_a_column_that_gaussians_fit_badly_is_still_one_group(rng, name):
    assert {found(ONE_MODE[name](rng, rows)) for rows in (400, 600, 1500, 3000, 6000)} == {1}


def test_one_empty_step_between_whole_numbers_is_no_bracket(rng):
    assert found(rng.choice([1.0, 2, 3, 4, 6, 7, 8, 9], 600, p=np.tile([1, 3, 3, 1], 2) / 16)) == 2


def test_columns_that_depend_only_on_each_other_hide_no_groups_and_keep_their_correlation(rng):
    for _ in range(4):
        trait = rng.normal(size=(120, 1)) + rng.normal(size=(120, 30))
        result = gx.fit(np.c_[groups([[0], [7], [14]], 40, rng.normal), trait])
        assert adjusted_rand_score(np.arange(3).repeat(40), result.labels) > 0.9
        assert result.vars[:, 1, 2].mean() > 0.3


@pytest.mark.parametrize("centres", [[[0], [6], [12], [18]], [[0, 0], [6.5, 0], [3, 7]]])
def test_groups_of_twenty_rows_that_lie_six_deviations_apart_are_found(rng, centres):
    right = [found(groups(centres, 20, rng.normal)) == len(centres) for _ in range(15)]
    assert sum(right) >= 14


@pytest.mark.parametrize("columns", [1, 2])
def test_a_far_group_of_one_row_in_a_hundred_is_found(rng, columns):
    rows = rng.normal(size=(2000, columns))
    rows[:20, 0] += 8
    result = gx.fit(rows)
    assert (result.priors.min(), result.separation) == (pytest.approx(0.01, abs=1e-3), "clear")


def test_the_vote_among_textbook_fits_knows_no_units(rng):
    rows = groups([[0, 0], [4, 1], [1, 5]], 60, rng.normal)
    plain, scaled = (gx.fit(own, "1-4").selection for own in (rows, rows * [1, 1000]))
    assert plain[2].overall == pytest.approx(scaled[2].overall, abs=0.02)


def test_a_model_that_no_k_can_fit_is_refused_with_the_cause(rng):
    with pytest.raises(gx.InputError, match="2 rows are too few for 3 columns"):
        gx.fit(rng.normal(size=(2, 3)), covariance="VEV", criterion="overall")


def test_a_column_is_no_bystander_when_only_a_fine_grid_shows_its_part(rng):
    for _ in range(5):
        rows, labels = PLANTED["18 small groups"](rng)
        assert adjusted_rand_score(labels, gx.fit(rows).labels) > 0.9


@pytest.mark.parametrize("centres", [[[0, 0]], [[0, 0], [6, 3]]])
def test_a_column_written_out_as_dummies_makes_no_groups(rng, centres):
    rows = groups(centres, 300, rng.normal)
    assert found(np.c_[rows, np.eye(4)[rng.integers(4, size=len(rows))]]) == len(centres)


def test_a_few_dozen_ratings_of_one_trait_are_seldom_cut(rng):
    assert sum(found(ONE_POPULATION["ratings of one trait"](rng, 35, 3)) > 1 for _ in range(30)) < 2


def test_the_gain_of_a_shape_is_that_of_the_true_density(rng):
    lines = np.array([rng.exponential(size=4000), rng.laplace(size=4000), rng.normal(size=4000)])
    normal = stats.norm.entropy()
    entropies = stats.expon.entropy(), stats.laplace(scale=0.5**0.5).entropy(), normal
    assert peak_gains(lines) / 4000 == pytest.approx(normal - np.array(entropies), abs=0.03)


@pytest.mark.parametrize("turn", [0.6, 0.9])
def test_two_gaussians_that_meet_at_an_angle_are_no_bent_cloud(rng, turn):
    arm = rng.normal(size=(2, 700, 2)) * [1, 0.4] + [1.3, 0]
    cos, sin = np.cos(turn), np.sin(turn)
    assert found(np.r_[-arm[0], arm[1] @ [[cos, sin], [-sin, cos]]]) == 2


def test_two_shapes_of_every_size_are_two_groups(rng):
    shapes, labels = np.array([[0, 0, 0], [0.5, -0.5, 0]]), np.arange(2).repeat(25)
    rows = 30 + 3 * rng.normal(size=(50, 1)) + shapes[labels] + 0.12 * rng.normal(size=(50, 3))
    assert adjusted_rand_score(labels, gx.fit(rows).labels) > 0.9


@pytest.mark.parametrize("name", PLANTED)
def test_planted_groups_are_found(rng, name):
    rows, labels = PLANTED[name](rng)
    result = gx.fit(rows)
    assert adjusted_rand_score(labels, result.labels) > 0.85
    assert result.separation != "none"
    assert result.converged


@pytest.mark.parametrize(("name", "clusters"), [("allvow", 5), ("penguins", 3), ("iris", 3)])
def test_known_tables_get_the_textbook_fit(name, clusters):
    result, textbook = gx.fit(DATA / f"{name}.csv"), gx.fit(DATA / f"{name}.csv", clusters)
    assert (result.covariance, result.transforms, result.unrelated_columns) == ("full", {}, [])
    assert result.means == pytest.approx(textbook.means, rel=1e-3)


def test_wine():
    rows, labels = load_wine(return_X_y=True)
    assert adjusted_rand_score(labels, gx.fit(rows).labels) > 0.9


def test_pixels_that_few_digits_touch_do_not_decide_the_clusters():
    rows, labels = load_digits(return_X_y=True)
    assert adjusted_rand_score(labels, gx.fit(rows).labels) > 0.6


def test_bystanders_keep_their_place_and_are_alike(rng):
    rows = np.c_[rng.uniform(0, 9, (400, 2)), groups([[0], [6]], 200, rng.normal), rng.random(400)]
    result = gx.fit(rows)
    assert result.unrelated_columns == ["x1", "x2", "x4"]
    assert result.means[:, [0, 1, 3]] == pytest.approx(
        np.tile(rows.mean(axis=0)[[0, 1, 3]], (2, 1))
    )
    assert result.vars[:, 0, 0] == pytest.approx(rows[:, 0].var())
    assert not gx.fit(rows, unrelated="none").unrelated_columns


def test_a_scale_is_chosen_only_where_it_matters(rng):
    rows = np.exp(groups([[0, 0], [3.5, 3.5], [0, 7]], 200, rng.normal))
    assert gx.fit(rows).transforms == {"x1": "log", "x2": "log"}
    assert not gx.fit(rows, transform="none").transforms
    assert not gx.fit(
        np.exp(groups([[0, 0], [1, 1]], 200, rng.normal) / 10 + np.arange(400)[:, None] // 200)
    ).transforms


def test_a_repeated_value_far_from_the_rest_is_a_cluster(rng):
    assert found(np.append(rng.normal(size=150), np.full(50, 10.0))) == 2


def test_a_few_values_far_apart_are_groups(rng):
    assert {found(rng.choice([1.0, 2, 3, 98, 99, 100], 300)) for _ in range(12)} == {2}


@pytest.mark.parametrize(("low", "clusters"), [(0.6, 2), (-3, 2)])
def test_rows_below_a_limit_are_no_group_by_that_alone(rng, low, clusters):
    values = groups([[low], [4]], 150, lambda size: rng.normal(0, 0.4, size))[:, 0].round(2)
    assert (
        found(pd.DataFrame({"Mo": np.where(values < 0.5, "<0.5", values.astype(str))})) == clusters
    )


def test_a_column_of_totals(rng):
    rows = groups([[0, 0], [7, 0], [3, 7]], 60, rng.normal)
    assert found(np.column_stack([rows, rows.sum(axis=1)])) == 3


@pytest.mark.parametrize(("columns", "clusters"), [(30, 5), (12, 12), (120, 4)])
def test_clean_groups_in_many_columns(rng, columns, clusters):
    centres = rng.normal(size=(clusters, columns)) * 8 / columns**0.5
    assert found(groups(centres, 100, rng.normal)) == clusters


@pytest.mark.parametrize(
    ("clusters", "each", "columns"), [(25, 40, 60), (12, 17, 50), (12, 10, 100)]
)
def test_many_groups_of_fewer_rows_than_columns_are_found_and_clear(rng, clusters, each, columns):
    centres, labels = rng.normal(size=(clusters, columns)), np.arange(clusters).repeat(each)
    spreads = rng.uniform(0.7, 1.2, (clusters, 1))[labels]
    rows = (9 * centres / pdist(centres).min())[labels]
    rows += spreads * rng.normal(size=rows.shape)
    for result in (gx.fit(rows), gx.fit(rows, clusters, covariance="auto")):
        assert adjusted_rand_score(labels, result.labels) > 0.95
        assert result.separation == "clear"


def test_a_few_wide_groups_among_many_tight_ones_are_no_background(rng):
    labels, centres = np.arange(40).repeat(50), rng.normal(size=(40, 6))
    offsets = rng.normal(size=(2000, 6)) * np.where(labels % 5, 0.25, 1)[:, None]
    assert found((7 * centres / pdist(centres).min())[labels] + offsets) == 40


def test_groups_that_all_touch_are_not_joined_into_a_few(rng):
    rows = groups(3.8 * np.indices((4, 4)).reshape(2, -1).T, 200, rng.normal)
    assert found(rows) == 16


def test_twenty_groups_are_found_beside_a_category_that_follows_them(rng):
    labels = np.arange(20).repeat(30)
    table = pd.DataFrame(groups(8 * np.indices((4, 5)).reshape(2, -1).T, 30, rng.normal))
    kinds = np.where(rng.random(600) < 0.5, labels % 4, rng.integers(4, size=600))
    table = table.add_prefix("size_").assign(colour=np.array(["red", "tan", "blue", "grey"])[kinds])
    result = gx.fit(table, categories="all", label_column="")
    assert adjusted_rand_score(labels, result.labels) > 0.95


def test_overlapping_groups_are_told_apart_and_called_so(rng):
    result = gx.fit(groups([[0, 0], [3, 0], [1.5, 2.6]], 300, rng.normal))
    assert (len(result.priors), result.separation) == (3, "overlapping")


def test_a_far_group_does_not_hide_two_near_ones(rng):
    assert found(groups([[0, 0], [3, 0], [1e4, 1e4]], 400, rng.normal)) == 3


@pytest.mark.parametrize("at", [14, 40])
@pytest.mark.parametrize("centres", [[[0, 0]], [[0, 0], [8, 0]]])
def test_a_tiny_cluster_that_the_sample_missed(rng, centres, at):
    result = gx.fit(np.vstack([groups(centres, 50_000, rng.normal), rng.normal(at, size=(10, 2))]))
    assert (len(result.priors), result.separation) == (len(centres) + 1, "clear")
    assert result.means[-1] == pytest.approx([at, at], abs=1)


def test_noise_takes_scattered_rows_and_no_others(rng):
    rows = groups([[0, 0], [8, 0]], 200, rng.normal)
    assert not gx.fit(rows).noise_prior
    result = gx.fit(np.vstack([rows, rng.uniform(-40, 40, (40, 2))]))
    assert len(result.priors) == 2
    assert (result.labels[400:] == -1).sum() > 35 > 3 > (result.labels[:400] == -1).sum()


def test_a_pile_at_zero_is_no_noise(rng):
    balance = rng.normal(800, 500, 2000).clip(min=0)
    income = np.r_[rng.normal(40, 10, 1400), rng.normal(18, 4.5, 600)].clip(min=1)
    result = gx.fit(np.c_[balance + 200 * (balance > 0) * (income < 25), income])
    assert result.noise_prior == 0


def test_a_loose_group_is_no_noise(rng):
    loose = rng.normal(size=(40, 5)) * [3, 0.3, 0.3, 4, 3] + [9, -3, -3, 10, 9]
    other = rng.normal(size=(40, 5)) * [2, 3, 3, 0.5, 0.5] + [-5, 8, 8, 0, 0]
    result = gx.fit(np.r_[rng.normal(size=(150, 5)), loose, other])
    assert (len(result.priors), result.noise_prior) == (3, 0)


def test_the_noise_has_mclusts_volume(iris):
    assert gx.fit(iris, 2, noise="on").noise_sides.prod() == pytest.approx(27.24, abs=0.01)


def test_the_lowest_overall_wins_and_alternatives_differ():
    result = gx.fit(DATA / "penguins.csv")
    best = min(result.selection, key=lambda score: score.overall)
    assert (best.k, best.covariance, best.bic) == (3, "full", pytest.approx(result.bic))
    assert len(result.alternatives) == 2
    for other in result.alternatives:
        assert adjusted_rand_score(result.labels, other.labels) < 0.8
        again = gx.fit(DATA / "penguins.csv", len(other.priors), covariance="auto")
        assert (again.labels == other.labels).all()


def test_a_model_that_is_spelled_out_stays_the_textbook_fit(rng):
    rows = np.exp(groups([[0, 0], [3.5, 3.5], [0, 7]], 200, rng.normal)).round(1)
    result = gx.fit(rows, covariance="diag")
    assert (len(result.priors), result.transforms, result.rounding_steps) == (3, {}, {})


@pytest.mark.parametrize("seed", range(3))
def test_order_and_units_change_nothing(seed):
    rng, rows = np.random.default_rng(seed), load_wine().data[:, 2 * seed : 2 * seed + 5]
    order, columns = rng.permutation(len(rows)), rng.permutation(5)
    moved = gx.fit(rows[order][:, columns] * [1e-3, 2.54, 1, 1e4, 7])
    assert adjusted_rand_score(gx.fit(rows).labels[order], moved.labels) == 1


@pytest.mark.parametrize("count", [2, 3, 5, 12])
def test_a_handful_of_rows_is_one_group(rng, count):
    assert found(rng.normal(size=(count, 2))) == 1


def test_rand_indices_equal_scikit_learns(rng):
    labels = [rng.integers(k, size=60) for k in (2, 3, 7)]
    expected = [[adjusted_rand_score(a, b) for b in labels] for a in labels]
    assert rand_indices(labels) == pytest.approx(np.array(expected))


def test_one_model_under_two_names_is_no_near_tie(rng):
    result = gx.fit(rng.normal(size=(300, 3)) @ rng.normal(size=(3, 3)), "1-2", covariance="all")
    assert not any("near tie" in note for note in result.notes)


DERIVED = {
    "the rest of a day": lambda a, b: 24 - a / 10,
    "a total": lambda a, b: a + b,
    "a rounded index": lambda a, b: (b / a**2 * 1e4).round(1),
    "a product": lambda a, b: a * b,
    "a change in percent": lambda a, b: (100 * (b / a - 1)).round(2),
    "a rank": lambda a, b: a.argsort().argsort() / 7,
}


@pytest.mark.parametrize("clusters", [1, 2])
@pytest.mark.parametrize("name", DERIVED)
def test_a_column_computed_from_others_adds_no_clusters(rng, name, clusters):
    shared, own, *noise = rng.normal(size=(4, 600))
    height, mass = (170 + 8 * shared).round(1), (70 + 6 * shared + 8 * own).round(1)
    shift = 5 * rng.integers(clusters, size=600)
    rows = np.column_stack([height, mass, DERIVED[name](height, mass), *(noise + shift)])
    assert found(rows) == clusters


def test_columns_that_agree_only_through_far_groups_are_both_searched(rng):
    assert found(groups([[0, 0], [6, -6], [3000, 3000]], 150, rng.normal)) == 3


def test_the_day_of_a_month_is_not_fitted(rng):
    table = pd.DataFrame({"ozone": rng.normal(size=90), "Day": np.arange(90) % 30 + 1})
    assert list(gx.fit(table.assign(Month=np.arange(90) // 30), 1).columns) == ["ozone"]


@pytest.mark.parametrize("scattered", [True, False])
def test_rows_between_close_clusters_are_noise_but_heavy_tails_are_not(rng, scattered):
    draw = rng.normal if scattered else lambda size: rng.standard_t(3, size)
    rows = groups([[0, 0], [7, 1], [3, 7]], 170, draw)
    result = gx.fit(np.vstack([rows, rng.uniform(-5, 12, (60 * scattered, 2))]))
    assert len(result.priors) == 3
    assert result.noise_prior == pytest.approx(0.105 * scattered, abs=0.03)


def noise_rows(rows):
    result = gx.fit(rows)
    return len(rows) - np.isin(result.labels, range(len(result.priors))).sum()


def test_noise_for_a_far_row_does_not_spread_to_a_small_tables_tails(rng):
    for _ in range(8):
        rows = rng.standard_t(5, (36, 14)) + rng.normal(size=(36, 1))
        rows[0, 0] = 60
        assert 1 <= noise_rows(rows) <= 4


def test_a_wide_group_in_a_small_table_is_no_noise(rng):
    for _ in range(8):
        rows = np.r_[groups([[0, 0], [8, 0]], 12, rng.normal), rng.normal([4, 40], 15, (10, 2))]
        assert noise_rows(rows) < 0.2 * len(rows)


def test_groups_with_fewer_rows_than_columns_are_not_emptied(rng):
    """Like spectra: a hundred smooth columns that follow a few hidden amounts."""
    bands = np.exp(-(((np.linspace(0, 1, 100) - np.linspace(0, 1, 12)[:, None]) / 0.15) ** 2))
    truth = np.repeat([0, 1, 2], [130, 45, 35])
    amounts = rng.normal(size=(210, 12)) * 0.6 ** np.arange(12)
    amounts[:, :2] += np.array([[0, 0], [6, 0], [0, 4]])[truth]
    result = gx.fit((amounts @ bands).round(5))
    assert len(result.priors) > 1
    assert np.bincount(result.labels, minlength=len(result.priors)).min() >= 5


@pytest.mark.parametrize("clusters", [1, 2])
@pytest.mark.parametrize("flaw", ["copies", "weights", "gaps"])
def test_copies_of_rows_and_gaps_add_no_clusters(rng, flaw, clusters):
    rows = rng.normal(size=(400, 3)) + rng.normal(size=(400, 1))
    rows += 8 * rng.integers(clusters, size=(400, 1))
    table, times = pd.DataFrame(rows, columns=list("abc")), rng.integers(1, 6, 400)
    assert (
        clusters
        == {
            "copies": lambda: found(rows.repeat(times, axis=0)),
            "weights": lambda: found(table.assign(times=times), weights="times"),
            "gaps": lambda: found(table.mask(rng.random(rows.shape) < 0.3)),
        }[flaw]()
    )


def test_a_category_that_restates_a_column_makes_no_groups(rng):
    age, town = rng.normal(45, 12, 500).round(), rng.choice(list("abcdef"), 500)
    band = pd.cut(age, [-99, 30, 45, 60, 200], labels=["young", "middle", "older", "old"])
    coast = np.where(town < "c", "coast", "inland")
    table = pd.DataFrame({"age": age, "band": band.astype(str), "town": town, "coast": coast})
    assert found(table, categories="band,town,coast") == 1


@pytest.mark.parametrize("follow_up", [[4.5, 12.25, 20.0, 7.75], ["daily", "weekly", "rarely"]])
def test_a_question_is_not_restated_by_its_follow_up(rng, follow_up):
    truth, table = rng.integers(2, size=400), pd.DataFrame()
    for at, name in enumerate(["tea", "wine", "beer", "milk", "juice", "cola"]):
        yes = (truth == at % 2) ^ (rng.random(400) < 0.08)
        table[name] = np.where(yes, "yes", "no")
        table[f"{name} how much"] = pd.Series(rng.choice(follow_up, 400)).where(yes)
    result = gx.fit(table, categories=list(table.select_dtypes(exclude="number")), label_column="")
    assert adjusted_rand_score(truth, result.labels) > 0.9


def test_classes_that_the_answers_cannot_determine_are_no_answer(rng):
    first = rng.random(400) < 0.5
    answers = np.where([first, first ^ (rng.random(400) < 0.15)], "yes", "no")
    result = gx.fit(pd.DataFrame({"smokes": answers[0], "coughs": answers[1]}))
    assert (len(result.priors), result.warnings) == (1, [])


def test_noise_takes_no_group_from_a_few_rows_in_many_columns(rng):
    rows = groups([[0] * 9, [6] * 9], 13, rng.normal) @ rng.normal(size=(9, 9))
    rows[0, 0] = rows[:, 0].max() + 1.2 * np.ptp(rows[:, 0])
    result = gx.fit(rows)
    assert result.noise_prior == 0
    assert adjusted_rand_score(np.arange(26)[1:] >= 13, result.labels[1:]) == 1


@pytest.mark.filterwarnings("error")
def test_a_column_without_spread_in_the_sample_does_not_outweigh_the_others(rng):
    rows = groups(rng.normal(0, 2, (3, 16)), 100, rng.normal)
    rows = np.c_[rows, 1e6 * (np.arange(300) == 0)]
    labels = gx.fit(rows, unrelated="none", transform="none").labels
    assert adjusted_rand_score(np.arange(3).repeat(100)[1:], labels[1:]) > 0.95


def test_subjects_with_their_own_ages_are_not_a_cluster_each(rng):
    subjects = rng.normal([50, 170], 10, (60, 2)).round(2).repeat(40, axis=0)
    assert found(np.c_[subjects, subjects[:, :1] / 10 + rng.normal(size=(2400, 1))]) < 25


def test_nor_are_they_where_the_other_columns_are_bystanders(rng):
    for _ in range(4):
        subjects = rng.normal(50, 10, (100, 2)).round(1).repeat(5, axis=0)
        assert found(np.c_[subjects, rng.normal(size=(500, 2))]) < 25


def test_no_answer_has_a_cluster_without_rows(rng):
    for _ in range(40):
        result = gx.fit((5 * groups([[0], [4]], 22, rng.normal)).round() * 5)
        for answer in (result, *result.alternatives):
            assert np.bincount(answer.labels + 1, minlength=len(answer.priors) + 1)[1:].min() > 1


def test_a_far_row_is_no_slice(rng):
    for _ in range(10):
        rows = np.r_[[[6.0] * 3], rng.normal(size=(29, 3))]
        assert min(one.priors.min() for one in gx.fit(rows).alternatives) > 0.05


def test_spectra_whose_columns_nearly_repeat_each_other_keep_their_clusters(rng):
    waves = np.cos(np.arange(12)[:, None] * np.linspace(0, np.pi, 100))
    scores = np.c_[groups([[0, 0], [9, 0], [0, 9]], 60, rng.normal), rng.normal(size=(180, 10))]
    scores[:60] *= 3
    result = gx.fit((scores * 0.4 ** np.arange(12)) @ waves + rng.normal(0, 1e-5, (180, 100)))
    assert np.bincount(result.labels + 1, minlength=len(result.priors) + 1)[1:].min() > 1


def test_one_heavy_tail_among_many_columns_is_no_outlier_but_a_typo_is(rng):
    tables = [rng.standard_t(3, (300, 20)) for _ in range(12)]
    assert sum(gx.fit(rows).labels.any() for rows in tables) <= 1
    rows = rng.normal(170, 8, (300, 20))
    rows[7, 3] *= 10
    assert np.flatnonzero(gx.fit(rows).labels).tolist() == [7]


@pytest.mark.parametrize("rows", [25, 40, 70])
def test_a_few_dozen_rows_of_one_gaussian_in_ten_columns_are_seldom_cut(rng, rows):
    assert sum(found(ONE_POPULATION["normal"](rng, rows, 10)) > 1 for _ in range(40)) <= 7


def test_chance_links_among_many_columns_make_no_groups(rng):
    assert sum(found(rng.random((30, 50))) > 1 for _ in range(20)) <= 3


def test_one_of_a_hundred_columns_seldom_has_two_modes_by_chance(rng):
    tables = (np.exp(rng.normal(size=(40, 100)) + rng.normal(size=(40, 1))) for _ in range(20))
    assert sum(found(rows) > 1 for rows in tables) <= 2


def test_halves_of_a_few_rows_in_many_columns_are_seldom_clear(rng):
    def is_clear(rows):
        labels = gx.fit(rows, 2, covariance="shrunk").labels
        return are_clear(Points.from_rows(rows), labels)

    tables = [rng.normal(size=(40, 8)) + rng.normal(size=(40, 1)) for _ in range(20)]
    assert sum(map(is_clear, tables)) <= 5
    assert all(is_clear(groups([[0] * 8, [2.5] * 8], 20, rng.normal)) for _ in range(5))


def test_the_gain_of_common_factors_is_that_of_scikit_learns_factor_analysis(rng):
    rows = ONE_POPULATION["normal"](rng, 500, 8)
    gain = (
        FactorAnalysis(1).fit(rows).score(rows)
        - stats.norm.logpdf(rows, rows.mean(0), rows.std(0)).sum(1).mean()
    )
    expected = 500 * gain - 8 * np.log(500) / 2
    assert factors_gain(Points.from_rows(rows), 0.0) == pytest.approx(expected, abs=0.5)


def test_a_column_that_is_constant_in_the_whole_rows(rng):
    rows = np.c_[groups([[0, 0], [8, 8]], 61, rng.normal), np.full(122, 0.7)]
    rows[:3, 0], rows[:3, 2] = np.nan, [0.1, 0.4, 1.3]
    assert found(rows) == 2


@pytest.mark.parametrize("rows", [load_wine().data, load_digits().data[:600]], ids=len)
def test_asking_for_the_k_of_an_answer_gives_that_answer(rows):
    result = gx.fit(rows)
    for answer in (result, *result.alternatives):
        held = gx.fit(rows, len(answer.priors), covariance="auto")
        np.testing.assert_array_equal(held.labels, answer.labels)
