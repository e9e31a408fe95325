"""Categories that depend on each other, or on the numbers beside them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score

import gmm_explorer as gx
from benchmarks.random_tables import behind_factors
from gmm_explorer.engine.data.cells import Cells
from gmm_explorer.engine.data.points import Points
from gmm_explorer.engine.select.relations import echoes, related
from gmm_explorer.engine.select.traits import regressions_gain

WORDS = np.array(list("pqrstu"))


def blobs(rng, labels, columns):
    values = 5 * np.eye(3)[labels][:, np.arange(columns) % 3] + rng.normal(
        size=(len(labels), columns)
    )
    return pd.DataFrame(values).add_prefix("size ")


def pitches(rng, count=1200):
    """Four columns tell of one outcome, which depends a little on the pitch."""
    kinds = rng.integers(3, size=count)
    table = blobs(rng, kinds, 4)
    outcome = (0.4 * rng.normal(size=(3, 6))[kinds] + rng.gumbel(size=(count, 6))).argmax(axis=1)
    for name in ("swing", "strike", "out", "zone"):
        implied = rng.permutation([0, 0, 0, 1, 1, 2])[outcome]
        table[name] = WORDS[np.where(implied == 2, rng.integers(2, size=count), implied)]
    return table, kinds


def test_categories_that_follow_from_each_other_do_not_hide_the_groups_in_the_numbers(rng):
    for table, kinds in (pitches(rng) for _ in range(4)):
        for options in ({}, {"clusters": 3, "covariance": "auto"}):
            result = gx.fit(table, categories="all", **options)
            assert adjusted_rand_score(kinds, result.labels) > 0.95
            assert result.categories  # they stay in the model


def test_classes_that_only_the_categories_tell_apart_stay_apart(rng):
    classes = rng.integers(4, size=1000)
    table = blobs(rng, classes // 2, 6)
    for at in range(7):
        usual = classes % 2 if at < 6 else classes // 2
        table[f"item {at}"] = WORDS[usual ^ (rng.random(1000) < 0.1)]
    table["region"] = WORDS[np.where(rng.random(1000) < 0.7, classes, rng.integers(4, size=1000))]
    assert adjusted_rand_score(classes, gx.fit(table, categories="all").labels) > 0.9


def staff(rng, count=1500):
    """One workforce, in which pay fans out with service and each category follows one number."""
    service, age, hours = rng.gamma(3, 4, count), rng.normal(45, 9, count), rng.normal(38, 5, count)
    pay = 30 + service * rng.normal(2, 0.5, count) + rng.normal(0, 3, count)
    table = pd.DataFrame({"service": service, "pay": pay, "age": age, "hours": hours})
    for name, source in (("union", service), ("married", age), ("commutes", hours)):
        odds = 1.5 * (source - source.mean()) / source.std()
        table[name] = np.where(odds > rng.logistic(size=count), "yes", "no")
    return table


def test_categories_that_follow_the_numbers_of_one_cloud_do_not_cut_it(rng):
    assert not any(gx.fit(staff(rng), categories="all").labels.any() for _ in range(4))


def test_the_gain_of_such_categories_is_that_of_scikit_learns_logistic_regression(rng):
    values = rng.normal(size=(2000, 3)) @ rng.normal(size=(3, 3))
    codes = (values + rng.gumbel(size=(2000, 3))).argmax(axis=1)
    chances = LogisticRegression(C=1e6).fit(values, codes).predict_proba(values)
    expected = np.log(chances[np.arange(2000), codes] / (np.bincount(codes) / 2000)[codes]).sum()
    points = Points(values.T, cells=Cells(codes[None].astype(np.uint8), (3,)))
    assert regressions_gain(points, let_off=1) == pytest.approx(expected, rel=0.01)
    price = regressions_gain(points, let_off=1) - regressions_gain(points, let_off=0)
    assert price == pytest.approx(6 * np.log(2000) / 2)


def test_a_category_does_not_hide_the_groups_that_the_numbers_show(rng):
    for _ in range(6):
        rows = behind_factors(rng, 80, 8, 2, 2, 7)[0]
        table = pd.DataFrame(rows).add_prefix("size ")
        alone = gx.fit(table)
        for at in range(3):
            score = rows[:, at] / rows[:, at].std() + rng.normal(0, 0.5, 80)
            table[f"grade {at}"] = WORDS[np.searchsorted(np.quantile(score, [0.3, 0.7]), score)]
        assert gx.fit(table, categories="all").labels.any() >= alone.labels.any()


def answers(rng, classes, count):
    chances = rng.choice([0.12, 0.88], (classes.max() + 1, count))[classes]
    return pd.DataFrame(WORDS[1 * (rng.random(chances.shape) < chances)]).add_prefix("item ")


def again(rng, column):
    return column.where(rng.random(len(column)) > 0.1, rng.permutation(column))


def test_a_question_that_is_asked_twice_splits_no_class(rng):
    classes = rng.integers(3, size=1500)
    table = answers(rng, classes, 14)
    for name in ("car", "pet"):
        table[name] = WORDS[1 * (rng.random(1500) < 0.3 + 0.2 * classes)]
        table[f"{name} again"] = again(rng, table[name])
    result = gx.fit(table)
    assert len(result.priors) == 3
    assert adjusted_rand_score(classes, result.labels) > 0.8


def test_signs_of_one_class_and_picks_of_a_fixed_number_echo_nothing(rng):
    signs = (rng.random((4, 1000)) < 0.03) ^ (rng.random(1000) < 0.5)
    picks = rng.random((6, 1000)).argsort(axis=0) < 3
    assert not echoes(np.empty((0, 1000)), np.vstack([signs, picks]).astype(np.uint8)).any()


def test_unrelated_traits_are_one_group(rng):
    traits = rng.normal(size=(2000, 4)).repeat(5, axis=1)
    table = pd.DataFrame(WORDS[1 * (1.5 * traits > rng.logistic(size=traits.shape))])
    assert not gx.fit(table.add_prefix("item ")).labels.any()


def test_two_sure_signs_and_a_weak_one_show_two_classes(rng):
    classes = rng.integers(2, size=1000)
    answers = classes[:, None] ^ (rng.random((1000, 3)) < [0.03, 0.03, 0.25])
    result = gx.fit(pd.DataFrame(WORDS[answers]).add_prefix("item "))
    assert adjusted_rand_score(classes, result.labels) > 0.85
    assert not result.unrelated_columns


def test_faint_groups_in_the_numbers_do_not_overrule_the_categories(rng):
    for _ in range(3):
        camps, minority = rng.integers(2, size=3000), rng.random(3000) < 0.2
        zeal, table = rng.normal(size=3000), pd.DataFrame()
        for at in range(6):
            leaning = (at % 2 - 0.5) * 2 * zeal + 3 * camps + rng.normal(size=3000)
            table[f"view {at}"] = WORDS[np.searchsorted([-0.5, 1.5, 3.5], leaning)]
        for at in range(3):
            table[f"size {at}"] = 3 * minority * (at == 0) + 0.2 * zeal + rng.normal(size=3000)
        labels = gx.fit(table).labels
        assert adjusted_rand_score(camps, labels) > adjusted_rand_score(minority, labels)


def test_many_faint_signs_of_a_class_are_not_set_aside(rng):
    truth = np.arange(300) % 2
    chances = 0.5 + 0.1 * np.outer(2 * truth - 1, rng.choice([-1, 1], 120))
    result = gx.fit(pd.DataFrame(WORDS[(rng.random(chances.shape) < chances) * 1]).add_prefix("q"))
    assert len(result.unrelated_columns) < 45
    assert adjusted_rand_score(truth, result.labels) > 0.85


def test_many_unrelated_categories_stay_unrelated(rng):
    links = related(np.empty((0, 300)), rng.integers(3, size=(100, 300), dtype=np.uint8))
    assert links.any(axis=1).sum() <= 4
