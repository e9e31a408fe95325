"""Categories, limits, rounding and held labels, from a table to the points and back."""

import numpy as np
import pandas as pd
import pytest

import gmm_explorer as gx
from gmm_explorer.api.request import Request
from gmm_explorer.core.errors import InputError
from gmm_explorer.tables.fitted_part import fitted_part
from gmm_explorer.tables.sketch import sample_source
from gmm_explorer.tables.source import select

ROWS = 120


def drawn(*values, seed=0):
    return np.random.default_rng(seed).choice(values, ROWS)


def measurements(count):
    values = np.random.default_rng(0).normal(size=(ROWS, count)) + 6 * drawn(0, 1)[:, None]
    return pd.DataFrame(values, columns=list("uvw")[:count])


def items(*values):
    return pd.DataFrame({f"q{n}": drawn(*values, seed=n) for n in (1, 2, 3)})


def kinds(data, **options):
    source = Request(data, **options).source()
    assert select(source.table, source.spec).spec == source.spec
    return source.dataset.columns, tuple(source.dataset.categories), source.spec.label_column


@pytest.mark.parametrize("values", [("Yes", "No"), (0, 1), (1, 2), (True, False), ("a", "b", "c")])
def test_every_item_of_a_questionnaire_is_fitted(values):
    assert kinds(items(*values)) == ((), ("q1", "q2", "q3"), "")


@pytest.mark.parametrize("separator", [",", ";", "\t", "sheet"])
@pytest.mark.parametrize("above", [[], [["Our survey", "", ""]]])
@pytest.mark.parametrize("named", [True, False])
def test_a_file_of_words_alone_is_read(separator, above, named, tmp_path):
    survey = items("Not at all", "2 times", "Often")
    rows = pd.DataFrame([*above, *[list(survey)] * named, *survey.to_numpy().tolist()])
    if separator == "sheet":
        rows.to_excel(path := tmp_path / "a.xlsx", index=False, header=False)
    else:
        rows.to_csv(path := tmp_path / "a.csv", sep=separator, index=False, header=False)
    dataset = Request(path).source().dataset
    assert list(dataset.categories) == [f"{'q' if named else 'x'}{n}" for n in (1, 2, 3)]
    assert np.array_equal(
        dataset.points.cells.codes, Request(survey).source().dataset.points.cells.codes
    )


def test_only_a_telling_name_makes_an_item_the_label():
    survey = items("y", "n").assign(blood_type=drawn("A", "B", "O"))
    assert kinds(survey)[1:] == (("q1", "q2", "q3", "blood_type"), "")
    assert kinds(survey.rename(columns={"blood_type": "class"}))[1:] == (
        ("q1", "q2", "q3"),
        "class",
    )


def test_ratings_stay_numbers_until_they_are_marked():
    assert kinds(items(1, 2, 3, 4, 5))[:2] == (("q1", "q2", "q3"), ())
    assert kinds(items(3, 6, 7), categories="q2")[:2] == (("q1", "q3"), ("q2",))
    assert kinds(items(0, 1), categories="none")[:2] == (("q1", "q2", "q3"), ())


def test_beside_measurements_categories_are_fitted_on_request():
    assert kinds("penguins")[1:] == ((), "species")
    assert kinds("penguins", categories="all")[1:] == (("island", "sex"), "species")
    assert kinds("penguins", categories="year")[1] == ("year",)
    assert kinds("penguins", columns="body_mass_g,sex")[:2] == (("body_mass_g",), ("sex",))


def test_free_text_and_identifiers_are_never_categories():
    notes = [f"remark {n}" if n % 4 == 0 else "no" for n in range(ROWS)]
    survey = items("y", "n").assign(notes=notes, token=[f"t{n % 90}" for n in range(ROWS)])
    assert kinds(survey, categories="all")[1] == ("q1", "q2", "q3")
    with pytest.raises(InputError, match="“token” cannot be a category: few rows share"):
        kinds(survey, categories="token")
    with pytest.raises(InputError, match="more than 100 different values"):
        kinds(measurements(2), categories="u")


@pytest.mark.parametrize(
    "levels",
    [("g2", "g10"), ("Never", "Sometimes", "Always"), ("<18", "18-64", ">64"), ("None", "Mild")],
)
def test_levels_have_a_natural_order_whatever_the_rows_case_and_spaces(levels):
    survey = items(*levels).astype(object)
    survey.loc[0, "q1"] = f" {levels[0].upper()}.  "
    for rows in (survey, survey[::-1]):
        assert Request(rows, categories="all").source().dataset.categories["q1"] == levels


def test_a_row_needs_only_one_cell_of_either_kind():
    table = items("y", "n").join(measurements(1))
    table.loc[0, "u"] = table.loc[1, "q1"] = table.loc[2] = None
    assert np.flatnonzero(~Request(table).source().used).tolist() == [2]
    assert np.flatnonzero(~Request(table, missing="skip").source().used).tolist() == [0, 1, 2]


def test_k_means_takes_the_measurements_or_names_the_cause():
    assert gx.fit(items("y", "n").join(measurements(2)), 2, algorithm="kmeans").columns == [
        "u",
        "v",
    ]
    with pytest.raises(InputError, match="cannot fit categorical columns"):
        gx.fit(items("y", "n"), 2, algorithm="kmeans")


@pytest.mark.parametrize("form", ["frame", "comma.csv", "point.csv", "sheet.xlsx"])
def test_limits_are_bounds_and_keep_their_spelling(form, tmp_path):
    cells = ["<0.5", "≤0.5", "<= 0.5", "< 0.25", ">9999", "≥9999", "1.5", "2.5", "3.5", "4.5"]
    cells = [cell.replace(".", ",") for cell in cells] if form == "comma.csv" else cells
    data = frame = pd.DataFrame({"lead": cells, "zinc": [3, 1, 4, 1, 5, 9, 2, 6, 5, 30]})
    if form.endswith("csv"):
        frame.to_csv(data := tmp_path / form, sep=";", index=False)
    elif form.endswith("xlsx"):
        frame.to_excel(data := tmp_path / form, index=False)
    source = Request(data).source()
    points = source.dataset.points
    assert points.values[0].tolist() == [0.5, 0.5, 0.5, 0.25, 9999, 9999, 1.5, 2.5, 3.5, 4.5]
    assert points.cells.limits.tolist() == [[-1, -1, -1, -1, 1, 1, 0, 0, 0, 0], [0] * 10]
    assert list(map(source.table.columns[0].cell, range(10))) == cells
    assert list(map(fitted_part(source).table.columns[0].cell, range(6))) == cells[:6]


def test_new_rows_score_as_in_the_fit():
    table = items("y", "n").assign(level=np.exp(measurements(1)["u"] / 3).round(1))
    table["level"] = table["level"].astype(object).mask(table["level"] < 1, "<1")
    result = gx.fit(table, 2, transform={"level": "log"}, rounding="use")
    assert result.rounding_steps == {"level": 0.1}
    assert result.score_samples(table).sum() == pytest.approx(result.log_likelihood)


def test_an_unseen_level_is_a_gap_with_a_warning():
    result, new = gx.fit(items("y", "n"), 2), items("y", "n")[:5]
    with pytest.warns(UserWarning, match="has not seen.*“maybe” in row 1"):
        unseen = result.predict_proba(new.assign(q1="maybe", q2=new["q2"].str.upper()))
    assert np.array_equal(unseen, result.predict_proba(new.assign(q1=None)))


def test_a_start_says_which_columns_are_categories():
    table = items(3, 6, 7)
    first = gx.fit(table, 2, categories="q2")
    again = gx.fit(table, init=first, max_iter=0)
    assert again.log_likelihood == pytest.approx(first.log_likelihood)
    assert gx.fit(items(0, 1), init=gx.fit(items(0, 1), 2, categories="none")).means.shape == (2, 3)


def test_held_labels_and_their_refusals():
    table = measurements(2).assign(kind=drawn("a", "b", "c", None))
    held = table["kind"].notna().to_numpy()
    labels = gx.fit(table, 4, hold_labels=True).labels
    assert len(set(zip(labels[held], table["kind"][held], strict=True))) == 3
    assert gx.fit(table, hold_labels=True, init="kmeans++").clusters >= 3
    with pytest.raises(InputError, match="at least 3 clusters"):
        gx.fit(table, 2, hold_labels=True)
    with pytest.raises(InputError, match="needs a label column"):
        gx.fit(measurements(2), 2, hold_labels=True)


def test_unrelated_columns_must_be_fitted():
    assert Request(measurements(3), unrelated="V").source().dataset.unrelated_columns == ("v",)
    with pytest.raises(InputError, match="“w” is named as unrelated, but is not fitted"):
        kinds(measurements(3), columns="u,v", unrelated="w")


def test_the_survey_gives_its_four_kinds_and_a_sample_of_them():
    result = gx.fit("survey")
    known = Request("survey").source().dataset
    assert pd.crosstab(result.labels, known.classes.codes).max(axis=1).sum() > 0.95 * 600
    sample = sample_source(result.model, 300, np.random.default_rng(0), "Sample")
    assert sample.dataset.categories == known.categories
