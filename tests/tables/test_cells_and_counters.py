"""Numbers with flags and currencies, and numbers that only count or tell the time."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import gmm_explorer as gx
from gmm_explorer.api.request import Request

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(RNG.normal(9, 1, size=(120, 2)).round(2), columns=["a", "b"])
CELLS = {"150.2 p": 150.2, "7 bep": 7, "7 e": 7, "3.5*": 3.5, "2.5 (r)": 2.5, "US$3.00": 3}
CELLS |= {"12 kr": 12, "kr. 12": 12, "-R$ 4.50": -4.5, "US$(5)": -5, "9.5 EUR": 9.5, "₹80": 80}
CELLS |= {"$ -": 0, "- €": 0, "Fr. 12.-": 12, "-": np.nan, ": c": np.nan, "kr1": np.nan}


def source(data, **options):
    return Request(data, **options).source()


@pytest.mark.parametrize(("cell", "value"), CELLS.items())
def test_a_cell(tmp_path, cell, value):
    frame = FRAME.assign(a=[*FRAME.a[:-1].astype(str), cell])
    frame.to_csv(path := tmp_path / "a.tsv", sep="\t", index=False)
    for data in path, frame:
        column = source(data).table.column("a")
        assert_array_equal(column.numbers[-1], value)
        assert column.cell(119) == cell


def test_units_are_not_flags():
    assert not source(FRAME.assign(c=["30 s", "2 min", "5 d"] * 40)).table.column("c").number_count


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("label", np.arange(1, 121)),
        ("label", np.arange(120) % 30 + 1),
        ("ImageNumber", np.arange(120) // 8 + 1),
        ("HIP", RNG.integers(1, 900, 120).cumsum()),
        ("Time", RNG.uniform(0.5, 1, 120).cumsum()),
        ("timestamp", RNG.integers(1.6e9, 1.7e9, 120)),
        ("when", ["2024-03-01 10:00", "2024-03-02 11:30"] * 60),
    ],
)
def test_counters_and_clocks_are_neither_fitted_nor_classes(name, values):
    found = source(FRAME.assign(**{name: values}))
    assert (found.fitted_names, found.dataset.classes) == (("a", "b"), None)


def test_sorted_durations_are_fitted():
    assert "time" in source(FRAME.assign(time=np.sort(RNG.exponential(size=120)))).fitted_names


def test_no_guess_blocks_a_fit():
    elsewhere = pd.concat([FRAME, pd.DataFrame({"group": ["u", "v"] * 3})], ignore_index=True)
    assert source(elsewhere).dataset.points.count == 120
    assert source(FRAME[:40].reindex(range(120)).assign(id=range(120))).fitted_names == ("a", "b")
    assert "id" in source(FRAME.assign(id=range(1, 121)), transform="id=log").fitted_names


@pytest.mark.parametrize("form", ["{} cm", "{}kg", "{} °C"])
@pytest.mark.parametrize("mark", ".,")
def test_a_column_in_one_unit_is_fitted(tmp_path, form, mark):
    frame = FRAME.assign(a=[form.format(x).replace(".", mark) for x in FRAME.a[:-1]] + ["NA"])
    frame.to_csv(path := tmp_path / "a.tsv", sep="\t", index=False)
    for data in path, frame:
        found = source(data)
        assert found.fitted_names == ("a", "b")
        assert_array_equal(found.table.column("a").numbers, [*FRAME.a[:-1], np.nan])
        assert found.table.column("a").cell(0) == frame.a[0]
        assert sum("Read without their units: “a”" in note for note in found.dataset.notes) == 1


@pytest.mark.parametrize(
    "cells",
    [
        [f"{x} cm" for x in range(119)] + ["2 m"],
        [f"1,{x} kg" for x in range(100, 220)],
        ["5 mg", "10 mg", "20 mg"] * 40,
    ],
)
def test_mixed_units_doubtful_commas_and_doses_stay_text(cells):
    assert not source(FRAME.assign(c=cells)).table.column("c").number_count


def test_a_dose_is_the_same_level_in_one_new_row():
    frame = FRAME.assign(a=FRAME.a + np.tile([0, 3], 60), dose=["5 mg", "10 mg"] * 60)
    result = gx.fit(frame, 2, categories=["dose"])
    assert_array_equal(result.predict_proba(frame[:1]), result.predict_proba(frame)[:1])


def test_the_step_of_a_root_is_as_it_was_written():
    found = source(FRAME.assign(a=[0, 0.8, *FRAME.a[2:]]), transform="a=sqrt")
    assert found.dataset.sqrt_steps == {"a": 0.8}
