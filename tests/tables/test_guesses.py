"""Which rows, columns and cells of a table are taken for data."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from gmm_explorer.core.errors import InputError
from gmm_explorer.tables.readers.formats import read_clipboard
from gmm_explorer.tables.readers.matrices import from_memory
from gmm_explorer.tables.roles import Role
from gmm_explorer.tables.source import select
from gmm_explorer.tables.spec import DataSpec
from gmm_explorer.tables.table import ReadOptions

N = 60
RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(RNG.normal([170, 70], [8, 9], (N, 2)).round(2), columns=["a", "b"])
PEOPLE = FRAME.set_axis([f"p{row}" for row in range(N)]).rename_axis("name")
COUNTING = np.arange(1, N + 1)
LONG = RNG.integers(1_000_000, 1_400_000, N)
RATING = RNG.integers(1, 6, N)


def opened(frame, spec=None, index=False, header=True):
    text = frame.to_csv(index=index, header=header)
    source = select(read_clipboard(text, ReadOptions(header=header)), spec)
    again = select(source.table, source.spec)
    assert again.spec == source.spec
    assert_array_equal(again.dataset.points.values, source.dataset.points.values)
    return source


def with_rows(rows, first=False):
    more = pd.DataFrame(rows, index=["a", "b"]).T
    return pd.concat([more, PEOPLE] if first else [PEOPLE, more]).rename_axis("name")


@pytest.mark.parametrize("first", [False, True])
@pytest.mark.parametrize("name", ["Max", "Min", "Total", "Mean", "Sem", "Count"])
def test_a_name_alone_drops_no_row(name, first):
    assert opened(with_rows({name: [178.5, 61.2]}, first), index=True).used.all()


@pytest.mark.parametrize("first", [False, True])
@pytest.mark.parametrize(
    "rows",
    [
        {"Total": FRAME.sum()},
        {"Yhteensä": FRAME.sum()},
        {"Total": pd.Series({"a": FRAME.a.sum(), "b": 12.5})},
        {"Average": FRAME.mean().round(1)},
        {"Max": FRAME.max()},
        {"Mean": FRAME.mean(), "SD": FRAME.std().round(2), "n": FRAME.count()},
    ],
)
def test_summaries_that_the_numbers_bear_out(rows, first):
    source = opened(with_rows(rows, first), index=True)
    assert_array_equal(source.dataset.points.values.T, FRAME)


def test_subtotals_and_their_total():
    parts = [PEOPLE[:20], PEOPLE[:20].sum(), PEOPLE[20:], PEOPLE[20:].sum(), PEOPLE.sum()]
    frame = pd.concat(part if part.ndim == 2 else part.to_frame("Total").T for part in parts)
    assert opened(frame.rename_axis("name"), index=True).spec.excluded == (20, 61, 62)


def test_data_in_memory_keeps_its_rows():
    frame = with_rows({"Total": FRAME.sum()}).reset_index()
    assert select(from_memory(frame)).used.all()
    assert select(from_memory(np.vstack([FRAME, [[-999, 1]] * 3]))).used.all()


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        *((name, COUNTING, Role.MEASUREMENT) for name in ("dose", "day", "Tiefe", "x", "acid")),
        *((name, COUNTING, Role.COUNTER) for name in ("No.", "Nr", "Nº", "index", "序号")),
        *(
            (name, LONG, Role.IDENTIFIER)
            for name in ("CustNo", "USERID", "Kundennummer", "id_cliente", "顧客番号", "asiakas")
        ),
        ("income", LONG, Role.MEASUREMENT),
        ("PLZ", RNG.choice([10115, 80331, 50667, 20095], N), Role.POSTCODE),
        ("Téléphone", LONG + 600_000_000, Role.PHONE),
        ("Channel", RATING % 2 + 1, Role.CATEGORY),
        ("smoker", RATING % 2, Role.CATEGORY),
        ("Gruppe", RATING, Role.CLASS),
        ("q1", RATING, Role.MEASUREMENT),
        ("children", RATING % 3, Role.MEASUREMENT),
        ("cyl", RATING % 3 * 2 + 4, Role.MEASUREMENT),
        ("number", RATING, Role.MEASUREMENT),
        ("Progress", RATING * 20, Role.MEASUREMENT),
    ],
)
def test_role_of_a_named_column(name, values, role):
    assert opened(FRAME.assign(**{name: values})[[name, "a", "b"]]).roles[0] is role


@pytest.mark.parametrize(
    ("at", "values", "role"),
    [
        (0, LONG, Role.IDENTIFIER),
        (0, COUNTING, Role.COUNTER),
        (0, RATING % 3 + 1, Role.CLASS),
        (2, np.repeat(range(6), 10), Role.CLASS),
        (2, RATING, Role.MEASUREMENT),
        (0, RNG.integers(18, 80, N), Role.MEASUREMENT),
    ],
)
def test_role_without_a_header(at, values, role):
    frame = FRAME.copy()
    frame.insert(at, "c", values)
    source = opened(frame, header=False)
    assert source.roles[at] is role
    assert (source.dataset.classes is not None) == (role is Role.CLASS)


def test_a_questionnaire_of_three_point_scales_is_fitted():
    items = {f"item {number}": RNG.integers(1, 4, N) for number in range(6)}
    assert len(opened(FRAME.assign(**items)).dataset.columns) == 8


@pytest.mark.parametrize(
    "names",
    [
        ["ResponseId", "Duration (in seconds)", "LocationLatitude", "Progress"],
        ["Respondent ID", "Collector ID", "Custom Data 1"],
        ["submitdate", "lastpage", "seed"],
        ["record_id", "redcap_repeat_instance", "intake_complete"],
    ],
)
def test_a_survey_tool_s_metadata_is_not_fitted(names):
    assert opened(FRAME.assign(**dict.fromkeys(names, RATING))).dataset.columns == ("a", "b")


def with_cells(cells, rest=FRAME.a):
    return FRAME.assign(a=[*rest[: N - len(cells)], *cells])


@pytest.mark.parametrize("codes", [[-999], [-200], [9999], [-1], [-99.9], [-999, -998, 9999]])
def test_a_repeated_code_is_missing(codes):
    source = opened(with_cells(codes * 3))
    assert source.spec.missing_codes == tuple(("a", code) for code in codes)
    assert np.isnan(source.numbers(0)).sum() == 3 * len(codes)
    assert source.table.columns[0].number_count == N
    assert f"Took {codes[0]} as missing in “a” (3)." in source.dataset.warnings
    assert "means “missing”" in source.why_skipped(N - 1)


@pytest.mark.parametrize(
    "frame",
    [
        with_cells([0] * 9),
        with_cells([0.05] * 9),
        with_cells([-999]),
        with_cells([99] * 5, FRAME.b.clip(upper=98)),
        with_cells([-1] * 5, RATING - 1),
        with_cells([-1] * 5, (FRAME.a - 170) / 30),
    ],
)
def test_ordinary_values_are_not_missing(frame):
    assert opened(frame).spec.missing_codes == ()


def test_the_user_s_codes_replace_the_guess():
    frame = with_cells([-999, -999, 0])
    assert opened(frame, DataSpec(missing_codes=())).used.all()
    for column in (None, "A"):
        assert opened(frame, DataSpec(missing_codes=((column, 0),))).dataset.points.gaps.sum() == 1
    with pytest.raises(InputError, match="no column “c”"):
        opened(frame, DataSpec(missing_codes=(("c", 0),)))


def test_points_are_shared_only_where_the_values_agree():
    source = opened(FRAME)
    other = select(source.table, DataSpec(missing_codes=((None, -5),)))
    assert other.sharing_points([source]).dataset.points is source.dataset.points
    moved = replace(other, dataset=opened(FRAME + 1).dataset)
    assert moved.sharing_points([source]) is moved


@pytest.mark.parametrize("thing", ["Star", "Plant", "speaker"])
def test_things_numbered_in_turn_are_not_fitted(thing):
    assert opened(FRAME.assign(**{thing: COUNTING})).dataset.columns == ("a", "b")
    assert thing in opened(FRAME.assign(**{thing: RATING})).dataset.columns


THINNING = np.repeat(np.arange(1, 15), [1, 1, 2, 4, 6, 8, 9, 9, 7, 5, 4, 2, 1, 1])


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("Chick", np.repeat(np.arange(1, 21), 3), Role.UNIT),
        ("Mare", np.repeat([3, 1, 2, 6, 5, 4], 10), Role.UNIT),
        ("Lot", np.repeat([1, 2, 3, 5, 6], [5, 20, 9, 16, 10]), Role.UNIT),
        ("Run", np.tile(np.arange(1, 7), 10), Role.UNIT),
        ("WEEK", COUNTING, Role.CLOCK),
        ("julday", 300 + COUNTING // 2, Role.CLOCK),
        ("dose", np.repeat(np.arange(1, 7), 10), Role.MEASUREMENT),
        ("x", np.repeat(np.arange(1, 21), 3), Role.MEASUREMENT),
        ("eggs", THINNING, Role.MEASUREMENT),
        ("taste", np.sort(RATING), Role.MEASUREMENT),
        ("visit", RATING, Role.MEASUREMENT),
    ],
)
def test_numbers_of_groups_are_told_from_a_sorted_measurement(name, values, role):
    source = opened(FRAME.assign(**{name: values}))
    assert source.roles[2] is role
    assert (name in source.dataset.columns) == (role is Role.MEASUREMENT)


def test_numbers_of_groups_are_fitted_if_nothing_else_can_be():
    frame = pd.DataFrame({"who": [f"p{n}" for n in COUNTING], "Lot": COUNTING // 4})
    assert opened(frame).dataset.columns == ("Lot",)


def test_a_row_is_skipped_for_having_no_value_at_all_not_for_one_gap():
    frame = FRAME.assign(town="Ur")
    frame.loc[3, ["a", "b"]] = frame.loc[7, "a"] = np.nan
    warnings = opened(frame).dataset.warnings
    assert "Skipped 1 row: line 5: it has no value in any fitted column." in warnings


def test_brackets_beside_one_plain_number_are_a_category():
    source = opened(FRAME.assign(share=["0%"] * 45 + ["1 - 10%"] * 10 + ["11 - 23%"] * 5))
    assert source.roles[2] is Role.CATEGORY
    assert not source.dataset.warnings


def test_a_level_that_is_named_like_a_summary_drops_no_row():
    frame = FRAME.assign(mood=["good", "bad", "Average"] * 20)
    frame.loc[N - 1, ["a", "b"]] = FRAME[:-1].mean().round(2)
    assert opened(frame).used.all()


def test_ratings_that_many_rows_share_are_no_summaries():
    frame = pd.DataFrame({"name": [f"p{row}" for row in range(N)], "stars": COUNTING % 3 + 1})
    frame.loc[N - 4, ["name", "stars"]] = "Max", 3
    assert opened(frame).used.all()


def test_summaries_of_ratings_go_together_though_many_rows_share_the_least():
    stars = pd.DataFrame({"a": COUNTING % 2 + 1, "b": COUNTING % 5 // 3 + 1}, PEOPLE.index)
    frame = pd.concat([stars, stars.agg(["min", "max", "mean"])])
    assert opened(frame, index=True).spec.excluded == (60, 61, 62)


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("person", np.repeat(10_000 + np.arange(20) ** 2, 3), Role.UNIT),
        ("depth", np.repeat(10_000 + np.arange(20) ** 2, 3), Role.MEASUREMENT),
        ("pass", [f"{'PC ' * (n % 3 == 0)}{n * 997 + 3000}" for n in range(N)], Role.IDENTIFIER),
        ("pass", [f"{'PC ' * (n == 9)}{n * 997 + 3000}" for n in range(N)], Role.MEASUREMENT),
    ],
)
def test_codes_that_do_not_count_from_one(name, values, role):
    assert opened(FRAME.assign(**{name: values})).roles[-1] is role


@pytest.mark.parametrize(
    ("codes", "fitted"),
    [
        (4601 + np.cumsum(RATING[:20] ** 2), False),
        (np.arange(400, 800, 20), True),
        (np.arange(401, 461, 3), True),
        (np.cumsum(RATING[:20]), True),
    ],
)
def test_tags_under_any_name_are_told_from_the_steps_of_an_experiment(codes, fitted):
    source = opened(FRAME.assign(heifer=codes.repeat(3)))
    assert ("heifer" in source.fitted_names) == fitted


@pytest.mark.parametrize(("first_matters", "label"), [(0, "kind"), (10, "shift")])
def test_a_first_text_column_that_tells_nothing_gives_way_as_the_classes(first_matters, label):
    shift, kind = COUNTING % 2, COUNTING // 2 % 3
    frame = pd.DataFrame(
        {"a": 30 * kind + 0.01 * FRAME.a, "b": first_matters * shift + COUNTING / 7}
    )
    frame = frame.assign(shift=np.array(["day", "night"])[shift], kind=np.array([*"pqr"])[kind])
    assert opened(frame).spec.label_column == label


@pytest.mark.parametrize("counts", [3, 20])
def test_a_rare_word_among_many_counts_is_a_count(counts):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.poisson(2, (200, counts)), columns=[*"abcdefghjklmopqrtuvw"][:counts])
    frame = frame.assign(rare=rng.random(200) < 0.05, smoker=rng.random(200) < 0.5).astype(int)
    columns = opened(frame).dataset.columns
    assert ("rare" in columns, "smoker" in columns) == (counts == 20, False)


def test_rows_that_are_skipped_alike_share_their_reason():
    frame = FRAME.mask(np.tile(COUNTING[:, None] <= 7, 2)).assign(kind="p")
    reason = "line 2: it has no value in any fitted column, as in lines 3, 4, 5, 6; and 2 more"
    assert f"Skipped 7 rows: {reason}." in opened(frame).dataset.warnings


@pytest.mark.parametrize(("streets", "role"), [(2, Role.TEXT), (20, Role.IDENTIFIER)])
def test_two_kinds_of_street_are_no_addresses(streets, role):
    names = [f"way {letter}" for letter in "abcdefghijklmnopqrst"[:streets]]
    assert opened(FRAME.assign(Street=np.resize(names, N))).roles[-1] is role


def test_an_outcome_gives_the_known_classes_though_another_text_bears_more_on_the_numbers():
    rng = np.random.default_rng(0)
    role = rng.integers(3, size=300)
    frame = pd.DataFrame({"pay": rng.normal(9 * role), "age": rng.normal(40, 9, 300)})
    frame["Attrition"] = rng.choice(["Yes", "No"], 300)
    frame["JobRole"] = np.array(["clerk", "cook", "pilot"])[role]
    assert opened(frame).spec.label_column == "Attrition"
    assert opened(frame.rename(columns={"Attrition": "Travels"})).spec.label_column == "JobRole"
