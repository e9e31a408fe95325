"""Worded scales as numbers, from the table to saved models and the report's command."""

import html
import re
import shlex

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from numpy.testing import assert_array_equal

import gmm_explorer as gx
from gmm_explorer.api.request import Request
from gmm_explorer.cli import main

AGREE = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"]
OWN = ["meh", "so, so", "x=1", "<3 it"]


def answers(steps, seed=0):
    rng = np.random.default_rng(seed)
    places = rng.integers(len(steps), size=120)
    return pd.DataFrame({"q": np.array(steps)[places], "x": rng.normal(size=120)}), places


def dataset(data, **options):
    return Request(data, **options).source().dataset


@pytest.mark.parametrize(
    ("steps", "first"),
    [
        (AGREE, 1),
        (["Very dissatisfied", "Somewhat dissatisfied", "Somewhat satisfied", "Very satisfied"], 1),
        (["Never", "Rarely", "Sometimes", "Often", "Always"], 1),
        (["Not sure at all", "Slightly sure", "Very sure", "Extremely sure"], 1),
        (["1 - hate it", "2", "3", "4", "5 - love it"], 1),
        (["cold (-1)", "0", "hot (1)"], -1),
        (["0 = Never", "1 = Now and then", "2 = Always"], 0),
        (["Not at all likely", "1", "2", "3", "Extremely likely"], 0),
    ],
)
def test_a_scale_is_read_in_its_order(tmp_path, steps, first):
    frame, places = answers(steps)
    frame.to_csv(path := tmp_path / "a.csv", index=False)
    for found in dataset(path), dataset(frame):
        assert (found.columns, found.warnings) == (("q", "x"), ())
        assert_array_equal(found.points.values[0], places + first)


def test_a_row_of_totals_is_no_step(tmp_path):
    frame, places = answers(AGREE)
    frame.loc[120] = "Total", frame.x.sum()
    frame.to_csv(path := tmp_path / "a.csv", index=False)
    assert_array_equal(dataset(path).points.values[0], places + 1)


def test_a_first_row_without_a_bare_number_is_not_the_header(tmp_path):
    frame, _ = answers(["1 - hate it", "2", "3", "4", "5 - love it"])
    frame.loc[0] = "5 - love it", np.nan
    frame.to_csv(path := tmp_path / "a.csv", index=False, na_rep="n/a")
    assert (dataset(path).columns, dataset(path).points.count) == (("q", "x"), 120)


def test_questions_share_steps_that_one_of_them_lacks():
    (full, _), (part, places) = answers(AGREE), answers(AGREE[3:])
    assert_array_equal(dataset(full.assign(r=part.q)).points.values[2], places + 4)


@pytest.mark.parametrize(
    "steps",
    [[*AGREE, "Don't know"], ["1 - north", "2 - east", "3 - west"], ["1", "2", "3", "4", "lots"]],
)
def test_unknown_words_stay_a_category(steps):
    found = dataset(answers(steps)[0].assign(r=answers(steps, 1)[0].q))
    assert {name: set(levels) for name, levels in found.categories.items()} == {
        name: set(steps) for name in "qr"
    }


def test_a_scale_can_be_a_category_or_the_classes():
    frame = answers(AGREE)[0]
    assert dataset(frame, categories="q").categories == {"q": tuple(AGREE)}
    assert set(dataset(frame, label_column="q").classes.names) == set(AGREE)


def test_an_order_must_have_every_word_once():
    with pytest.raises(gx.InputError, match="no step “<3 it”"):
        dataset(answers(OWN)[0], rating={"q": OWN[:3]})
    with pytest.raises(gx.InputError, match="each named once"):
        dataset(answers(OWN)[0], rating="q=meh,Meh")


@pytest.mark.parametrize("suffix", [".json", ".csv", ".npz", ".mat"])
def test_a_saved_model_reads_new_rows_in_its_own_order(tmp_path, suffix):
    frame, places = answers(OWN)
    gx.fit(frame, 2, rating={"q": OWN}).save(path := tmp_path / f"m{suffix}")
    model = gx.load(path)
    assert_array_equal(model.predict(frame[:9]), model.predict(frame.assign(q=places + 1)[:9]))
    assert dataset(frame, init_file=path).ratings == {"q": tuple(OWN)}


def test_the_reports_command_keeps_the_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    answers(OWN)[0].to_csv("a.csv", index=False)
    result = gx.fit("a.csv", 2, rating={"q": OWN})
    result.report("r.html")
    command = re.search(r"gmm-explorer (fit [^<]*)", (tmp_path / "r.html").read_text())[1]
    main([*shlex.split(html.unescape(command).replace("\\\n", "")), "-o", "m.json"])
    assert_array_equal(gx.load("m.json").means, result.means)


def test_spss_declares_what_is_a_rating_and_what_is_missing(tmp_path):
    frame, places = answers(AGREE)
    frame = frame.assign(q=places + 1, r=places % 3 + 1, s=np.where(places, places, 99))
    pyreadstat.write_sav(
        frame,
        path := tmp_path / "a.sav",
        variable_value_labels={"q": dict(enumerate(AGREE, 1)), "r": {1: "a", 2: "b", 3: "c"}},
        variable_measure={"q": "nominal", "r": "ordinal", "s": "ordinal"},
        missing_ranges={"s": [99]},
    )
    found = dataset(path)
    assert (found.columns, found.classes.column, found.warnings) == (("x", "r", "s"), "q", ())
