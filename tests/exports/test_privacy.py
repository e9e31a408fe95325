"""What is handed on names nobody."""

import pickle

import numpy as np
import pandas as pd
import pytest

import gmm_explorer as gx

FORMS = {
    "patient_name": "zq{}",
    "who": "Zq{} Secret",
    "Spalte": "Zq{} Secret",
    "to": "zq{}@private.example",
    "group": "zq{}@private.example",
    "customer id": "zq{}",
}


def visits(people, each, **forms):
    rng, person = np.random.default_rng(0), np.repeat(np.arange(people), each)
    columns = {name: [form.format(n) for n in person] for name, form in forms.items()}
    numbers = rng.normal(size=(2, len(person))) + 8 * (person % 2)
    arm = np.where(person % 2, "treated", "placebo")
    return pd.DataFrame(columns | {"arm": arm, "weight": numbers[0], "bp": numbers[1]})


def page(result, tmp_path):
    result.report(path := tmp_path / "report.html")
    return path.read_text("utf-8")


@pytest.mark.parametrize(("people", "each"), [(30, 3), (80, 3), (12, 25)])
def test_people_are_neither_listed_nor_taken_as_classes(tmp_path, people, each):
    result = gx.fit(visits(people, each, **FORMS), 2)
    assert result.label_column == "arm"
    text = page(result, tmp_path)
    assert "arm: treated" in text
    assert not any(part in text for part in ("Secret", "private.example", ": zq", ">zq"))


def test_many_rare_values_are_no_classes_under_any_heading():
    assert gx.fit(visits(30, 3, v="zq{}"), 2).label_column == "arm"


@pytest.mark.parametrize("names", [["Iris setosa", "Iris virginica"], ["adelie", "gentoo"]])
def test_a_few_kinds_under_the_heading_name_are_classes(names):
    frame = visits(2, 30).drop(columns="arm").assign(Name=np.repeat(names, 30))
    assert gx.fit(frame, 2).label_column == "Name"


def test_categories_under_headings_like_those_of_people_stay():
    frame = visits(10, 20, class_name="kind {}").assign(student=["yes", "no"] * 100)
    assert gx.fit(frame, 2, categories="none").label_column == "class_name"
    assert gx.fit(frame[["student", "weight", "bp"]], 2).label_column == "student"


def test_people_given_as_the_classes_are_counted_but_not_named(tmp_path):
    text = page(gx.fit(visits(4, 20, patient="Zq{} Secret"), 2, label_column="patient"), tmp_path)
    assert "Not listed: 4 of the 4 classes. An unlisted class has" in text
    assert "Secret" not in text


def test_rare_levels_and_stray_cells_are_not_shown(tmp_path):
    frame = visits(2, 30).assign(ward=["north"] * 57 + ["a lone ward"] * 3).astype({"bp": object})
    frame.loc[:1, "arm"], frame.loc[5, "bp"] = "a rare arm", "ask Mrs Secret"
    text = page(gx.fit(frame, 2), tmp_path)
    assert all(part in text for part in ("ward: north", "ward: 1 other", "treated"))
    assert not any(part in text for part in ("lone ward", "rare arm", "Secret"))


@pytest.mark.parametrize("from_file", [False, True])
def test_a_pickle_holds_only_the_fitted_cells(tmp_path, from_file):
    frame = visits(30, 3, patient_name="Zq{} Secret").assign(salary=np.arange(90) + 0.125)
    frame.loc[0, "bp"] = 4321.5
    frame.to_csv(path := tmp_path / "visits.csv", index=False)
    result = gx.fit(path if from_file else frame, "1-3", columns="weight,bp", exclude_rows="1")
    content = pickle.dumps(result)
    numbers = (np.float64(number).tobytes() for number in (77.125, 4321.5))
    assert not any(part in content for part in (b"Secret", b"treated", *numbers))
    again = pickle.loads(content)
    assert np.array_equal(again.labels, result.labels)
    assert again.profiles().equals(result.profiles())
    assert "Profiles" in page(again, tmp_path)
    assert "arm: treated" in page(result, tmp_path)
