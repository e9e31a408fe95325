"""Words about a cluster hold in its rows."""

import numpy as np
import pandas as pd
import pytest

import gmm_explorer as gx
from gmm_explorer.charts.runs.parameters import ParameterColumns
from gmm_explorer.findings.classes import KnownClasses
from tests.findings.fits import fitted


def test_a_cluster_that_spans_all_ages_is_not_called_high():
    rng = np.random.default_rng(0)
    ages = np.r_[rng.uniform(18, 70, 200), rng.uniform(24, 40, 200)]
    frame = pd.DataFrame({"Age": ages, "income": rng.normal(size=400) + np.repeat([12, 0], 200)})
    words = gx.fit(frame, 2).profiles().attrs["words"].values()
    assert "high income" in words


def test_a_wide_cluster_is_higher_only_on_average():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"Age": np.r_[rng.uniform(18, 70, 300), rng.normal(32, 0.5, 300)]})
    assert "on average higher Age" in gx.fit(frame, 2).profiles().attrs["words"].values()


@pytest.mark.parametrize("clusters", [1, 2, 4, 6])
def test_a_near_copy_of_a_column_makes_no_count_constant_and_no_plane(clusters):
    rng = np.random.default_rng(1)
    size = rng.normal(50, 10, 300)
    frame = pd.DataFrame({"a": size.round(), "b": (size + rng.normal(0, 0.1, 300)).round()})
    frame["count"] = (1 + rng.poisson(1.0, 300)).clip(max=9)
    result = gx.fit(frame, clusters)
    assert "“a”, “b” nearly depend on each other" in result.warnings[0]
    for warning in result.warnings[1:]:
        rows = frame[result.labels == int(warning.split()[1]) - 1]
        if "have the same" in warning:
            assert all(rows[name].nunique() == 1 for name in frame if f"“{name}”" in warning)
        if "lie on" in warning:
            assert np.linalg.matrix_rank(rows - rows.mean()) < 3


def words_of(frame, groups, **options):
    """By the true group, for a fit that starts from those groups."""
    result = gx.fit(frame.assign(label=groups), init="labels", label_column="label", **options)
    words = list(result.profiles().attrs["words"].values())
    return [words[np.bincount(result.labels[groups == g]).argmax()] for g in np.unique(groups)]


def test_a_cluster_between_two_others_is_not_high():
    groups = np.repeat([0, 1, 2], [300, 100, 200])
    ages = np.array([5, 14, 18])[groups] + np.random.default_rng(0).normal(0, 0.6, 600)
    assert words_of(pd.DataFrame({"age": ages}), groups) == ["low age", "medium age", "high age"]


def test_a_column_that_most_of_a_cluster_lacks_does_not_name_it():
    groups = np.repeat([0, 1], [300, 60])
    frame = pd.DataFrame(
        np.random.default_rng(0).normal(8 * groups, 1, (2, 360)).T, columns=[*"ab"]
    )
    frame.loc[306:, "b"] = np.nan
    assert words_of(frame, groups) == ["low a, low b", "very high a"]


def test_a_bystander_names_no_cluster():
    groups = np.arange(200) % 2
    frame = pd.DataFrame(
        np.random.default_rng(0).normal(8 * groups, 1, (2, 200)).T, columns=[*"ab"]
    )
    assert words_of(frame, groups, unrelated="b") == ["low a", "high a"]


def test_clusters_that_would_share_their_words_are_told_apart():
    groups = np.repeat([0, 1, 2], [400, 80, 80])
    centres = np.array([[0, 0, 0, 0], [30, 30, 30, -4], [30, 30, 30, 4]])
    spreads = np.array([[1, 1, 1, 6], [1, 1, 1, 1], [1, 1, 1, 1]])
    values = np.random.default_rng(0).normal(centres[groups], spreads[groups])
    words = words_of(pd.DataFrame(values, columns=[*"abcd"]), groups)
    assert "; lower d than" in words[1]
    assert "; higher d than" in words[2]


def test_a_class_matches_no_cluster_that_has_none_of_its_rows():
    places = np.repeat([0, 20, 40], [100, 50, 50]) + np.random.default_rng(0).normal(size=200)
    frame = pd.DataFrame({"x": places, "label": np.repeat([*"abc"], [90, 10, 100])})
    found = KnownClasses.of(fitted(frame, 3)[1])
    assert [found.cluster_of(code) is None for code in range(3)] == [False, True, False]


def test_rounding_error_in_a_covariance_is_shown_as_zero():
    mixture = gx.Mixture([[0, 0]], [[[4, 1e-50], [1e-50, 9]]], [1])
    tiny = gx.Mixture([[0, 0]], [[[4e-20, 1e-20], [1e-20, 9e-20]]], [1])
    columns = ParameterColumns(["a", "b"])
    assert [columns.entry(each, 0, 5)[1] for each in (mixture, tiny)] == ["0", "1.0000e−20"]


def test_a_cluster_of_one_value_or_level_is_said_to_have_it_always():
    rng, groups = np.random.default_rng(0), np.repeat([0, 1], 150)
    fares = np.where(groups, rng.normal(50, 5, 300), 0)
    decks = np.where(groups & (rng.random(300) < 0.9), "upper", "lower")
    frame = pd.DataFrame({"fare": fares, "deck": decks})
    assert words_of(frame, groups, categories=["deck"]) == [
        "fare always 0, deck always lower",
        "high fare, deck mostly upper",
    ]


def test_cells_below_a_limit_are_not_always_that_limit():
    rng, groups = np.random.default_rng(0), np.repeat([0, 1], 150)
    lead = np.where(groups, rng.normal(50, 5, 300).round(1).astype(str), "<2")
    frame = pd.DataFrame({"lead": lead, "x": rng.normal(size=300) + 9 * groups})
    assert "low lead" in words_of(frame, groups)[0]


def test_a_cluster_in_which_many_have_none_is_not_high():
    rng, groups = np.random.default_rng(0), np.repeat([0, 1], 200)
    claims = np.where(rng.random(400) < 0.03 + 0.57 * groups, rng.integers(3, 6, 400), 0)
    frame = pd.DataFrame({"claims": claims, "x": rng.normal(size=400) + 30 * groups})
    assert words_of(frame, groups, covariance="tied")[1] == "high x"


def test_a_cluster_that_is_always_0_is_parted_from_one_that_nearly_is():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(4), 150)
    smoked = np.where(groups < 2, 0, rng.normal(30, 3, 600).round())
    years = np.where(groups % 2, rng.uniform(0, 40, 600), rng.normal(28, 0.3, 600))
    smoked[150], years[150] = 1, 5
    words = words_of(pd.DataFrame({"smoked": smoked, "years": years}), groups, hold_labels=True)
    assert words[0].startswith("smoked always 0; higher years than")
    assert words[1].startswith("smoked mostly 0; lower years than")


def test_a_cluster_that_is_level_with_the_lowest_is_not_medium():
    groups = np.repeat([0, 1, 2], [200, 200, 150])
    centres = np.array([[0, 0], [0.2, 5], [30, 2]])
    values = np.random.default_rng(0).normal(centres[groups])
    assert not any("medium" in own for own in words_of(pd.DataFrame(values), groups))


def test_nearly_all_rows_are_neither_high_nor_low_but_may_share_a_value():
    groups = np.repeat([0, 1], [600, 12])
    frame = pd.DataFrame({"a": np.random.default_rng(0).normal(12 * groups)})
    assert words_of(frame, groups) == ["the bulk of the rows", "very high a"]
    frame["debt"] = groups * frame.a * 1.5 + groups * np.arange(612) % 7
    assert words_of(frame, groups, columns=["a", "debt"])[0] == "debt always 0"


def test_a_bare_majority_is_not_mostly():
    groups = np.repeat([0, 1], 100)
    frame = pd.DataFrame({"x": np.random.default_rng(0).normal(9 * groups)})
    frame["children"] = np.repeat(["no", "yes", "no"], [51, 147, 2])
    words = words_of(frame, groups, categories=["children"])
    assert words == ["low x, children often no", "high x, children mostly yes"]


def test_a_rating_that_only_equals_the_others_is_not_low():
    groups = np.repeat([0, 1, 2], 100)
    ratings = np.repeat([2, 3, 1, 2, 4, 5], [60, 40, 50, 45, 5, 100])
    frame = pd.DataFrame({"rating": ratings, "x": np.random.default_rng(0).normal(30 * groups)})
    assert "low rating" not in words_of(frame, groups, covariance="tied", hold_labels=True)[0]


def test_a_middle_cluster_on_one_value_is_told_by_that_value():
    doses = np.repeat([0.5, 1, 2], 20)
    frame = pd.DataFrame({"dose": doses, "length": np.random.default_rng(0).normal(8 * doses, 4)})
    result = gx.fit(frame, 3, covariance="tied", categories=[])
    words = " ".join(result.profiles().attrs["words"].values())
    assert "dose always 1" in words


@pytest.mark.parametrize("transform", [{}, {"spend": "sqrt"}])
def test_an_amount_that_few_rows_have_is_not_called_low(transform):
    rng, groups = np.random.default_rng(0), np.arange(600) % 3
    spend = rng.normal(np.array([5, 20, 200])[groups], 1) * ((groups > 0) | (rng.random(600) < 0.2))
    frame = pd.DataFrame({"spend": spend, "age": rng.normal(np.array([20, 60, 40])[groups], 2)})
    words = words_of(frame, groups, transform=transform)
    assert ["spend mostly 0" in own for own in words] == [True, False, False]


def held_words(centres, spreads, columns):
    groups = np.repeat(np.arange(len(centres)), [900] + [300] * (len(centres) - 1))
    values = np.random.default_rng(0).normal(np.array(centres)[groups], np.array(spreads)[groups])
    frame = pd.DataFrame(values, columns=columns)
    result = gx.fit(frame.assign(label=groups), init="labels", label_column="label", max_iter=0)
    return list(result.profiles().attrs["words"].values())


def test_clusters_with_the_same_means_are_told_apart_by_their_spread():
    words = held_words([[0, 0], [30, 0], [30, 0]], [[1, 4], [1, 1], [1, 9]], ["grocery", "milk"])
    assert words[1].startswith("high grocery; less varied milk than")
    assert words[2].startswith("high grocery; more varied milk than")


def test_a_small_difference_parts_namesakes_and_is_called_slight():
    words = held_words([[0], [100], [106]], [[1], [1], [1]], ["grocery"])
    assert words[1].startswith("high grocery; slightly lower grocery than")
    assert words[2].startswith("high grocery; slightly higher grocery than")


def test_words_that_are_only_part_of_anothers_get_what_parts_them():
    words = held_words([[0, 0], [30, 0], [30, 30]], [[1, 6], [1, 6], [1, 1]], ["grocery", "milk"])
    assert set(words[2].split(", ")) == {"high grocery", "high milk"}
    assert words[1].startswith("high grocery; lower milk than")


def test_two_that_differ_from_a_third_in_the_same_way_are_still_told_apart():
    centres = [[0, 0, 0], [90, -2, 0], [90, 2, 3], [90, 2, -3]]
    words = held_words(centres, [[1, 9, 12], *[[1, 0.3, 0.3]] * 3], ["grocery", "milk", "fresh"])
    assert len(set(words)) == 4


def test_one_row_with_a_rare_level_does_not_name_its_cluster():
    groups = np.repeat([0, 1], [80, 10])
    frame = pd.DataFrame({"x": np.random.default_rng(0).normal(20 * groups)})
    frame["engine"] = ["petrol", "diesel"] * 44 + ["petrol", "rotary"]
    assert words_of(frame, groups, categories=["engine"])[1] == "very high x"


def test_a_value_that_a_cluster_always_has_keeps_its_whole_digits():
    groups = np.repeat([0, 1], 100)
    limits = np.where(groups, 1_234_567, np.random.default_rng(0).normal(5e5, 5e4, 200).round())
    assert words_of(pd.DataFrame({"limit": limits}), groups)[1] == "limit always 1234567"
