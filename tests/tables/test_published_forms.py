"""Tables as offices, instruments and survey tools write them."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

from gmm_explorer.tables.offers import likely_weights, looks_turned
from gmm_explorer.tables.readers.formats import read_clipboard, read_table
from gmm_explorer.tables.source import select
from gmm_explorer.tables.table import ReadOptions

VALUES = np.random.default_rng(0).normal(50, 9, (60, 40)).round(2)
SITES = ["Ash", "Elm", "Fir", "Oak", "Yew", "Box"]


def read(text, **options):
    return read_clipboard(text, ReadOptions(**options))


def rows(form, count=30):
    """Each {} is a measurement. A row also has its number `at`, and a `site`."""
    lines = (form.format(*VALUES[at], at=at, site=SITES[at % 6]) for at in range(count))
    return "".join(f"{line}\n" for line in lines)


def beside_numbers(cells, name="c"):
    frame = pd.DataFrame({name: cells, "a": VALUES[: len(cells), 0], "b": VALUES[: len(cells), 1]})
    return select(read(frame.to_csv(index=False)))


FIRST = "x,y,z\n" + rows("{},{},{}")
SECONDS = {
    "a text column first": ("\nsite,x,y,z\n", "{site},{},{},{}", 6),
    "a text column last": ("\nx,y,z,site\n", "{},{},{},{site}", 6),
    "a text column without a name": ("\nx,y,z\n", "{},{},{},{site}", 6),
    "row names": ("\nx,y,z\n", "{site},{},{},{}", 6),
    "one row": ("\nsite,x,y,z\n", "{site},{},{},{}", 1),
    "no header": ("\n", "{site},{},{},{}", 6),
    "no empty line": ("p,q,r\n", "{},{},{}", 6),
    "no empty line, and wider": ("site,x,y,z\n", "{site},{},{},{}", 6),
    "no empty line, and longer": ("site,p,q,r\n", "{site},{},{},{}", 60),
}


@pytest.mark.parametrize("kind", SECONDS)
def test_a_second_table_is_no_more_rows(kind):
    heading, form, count = SECONDS[kind]
    table = read(text := FIRST + heading + rows(form, count))
    assert (table.names, table.row_count, table.parts) == (("x", "y", "z"), 30, ("1", "2"))
    assert read(text, table="2").row_count == count


@pytest.mark.parametrize("between", ["", "x,y,z", "error,timeout,lost", "bad,bad,bad"])
def test_a_table_goes_on_below_its_own_header_or_a_failed_reading(between):
    source = select(read(f"{FIRST}{between}\n{rows('{},{},{}')}"))
    assert (source.dataset.points.count, source.table.parts) == (60, ())


def test_among_named_rows_a_new_heading_needs_the_old_first_name():
    body = rows("{site},{},{}")
    assert not read(f"tree,x,y\n{body}Lime,sick,away\n{body}").parts
    assert read(f"tree,x,y\n{body}tree,girth,age\n{body}").parts == ("1", "2")


def test_a_second_table_and_footnotes_in_a_sheet(tmp_path):
    book, numbers = openpyxl.Workbook(), VALUES[:, :2].tolist()
    for row in (["a", "b"], *numbers[:30], ["p", "q"], *numbers[:8], [], ["Source: us"]):
        book.active.append(row)
    book.save(path := tmp_path / "a.xlsx")
    assert read_table(path, ReadOptions()).row_count == 30
    second = read_table(path, ReadOptions(table="Sheet #2"))
    assert (second.names, second.row_count) == (("p", "q"), 8)


def test_a_legend_longer_than_its_table_does_not_make_text_of_it():
    table = read("x,y\n" + rows("{},{}", 10) + "\n" + rows("{site},a kind of tree", 20))
    assert select(table).dataset.columns == ("x", "y")
    assert table.notes == ("From line 13 on there are no numbers, so that is not read.",)


def test_many_failed_readings_are_no_footnotes():
    assert read(FIRST + "\n" + "off,off,off\n" * 35 + rows("{},{},{}")).row_count == 95


@pytest.mark.parametrize(
    "header", ["gene,1,2,,4,5", "gene,101,102,,104,105", "gene,,2,3,4,5", "gene,1,2,2,3,3"]
)
def test_numbered_names_with_a_blank_or_a_repeat(header):
    form = "G{at}" + (",{}" if "2,2" in header else ",{:.0f}") * 5
    table = read(f"{header}\n{rows(form)}")
    assert (table.names[0], table.row_count) == ("gene", 30)


def test_doses_are_names_but_a_row_of_rising_values_is_not():
    body = rows("G{at},{},{},{},{}")
    assert read("gene,0.5,1,2,4\n" + body).names[1] == "0.5"
    assert read("G99,41.5,45.1,50.2,56.4\n" + body).row_count == 31


def test_a_plate_with_its_wavelength_after_each_row_keeps_its_columns():
    table = read("\t1\t2\t3\t4\t5\n" + rows("{site}" + "\t{}" * 5 + "\t450", 6))
    assert table.column("1").numbers.tolist() == VALUES[:6, 0].tolist()


@pytest.mark.parametrize(
    "head",
    [
        "TOA5,Hill,CR1000,1234,Std.32,CPU:a,555,Table1\nsite,volts,air,wet\nTS,V,degC,%\n",
        "site,volts,air,wet\n5s,14n,14n,14n\n",
    ],
)
def test_a_logger_s_lines_around_the_names(head):
    table = read(head + rows("{site},{},{},{}"))
    assert (table.names, table.row_count) == (("site", "volts", "air", "wet"), 30)


def test_official_marks_are_no_typos_and_flags_are_no_classes():
    body = "".join(
        f"G{at},{mark},{'pe'[at % 2] * (at < 9)},{at * at % 17}.5\n"
        for at, mark in enumerate([":", ": c", "..", "***", "7.5\u00a0p", *VALUES[:25, 0]])
    )
    source = select(read("geo,a,,b\n" + body))
    assert source.table.column("a").numbers[4] == 7.5
    assert (source.dataset.warnings, source.dataset.classes) == ((), None)


@pytest.mark.parametrize(
    "form", ["R {}", "RM{}", "S/ {}", "{} euros", "THB {}", "CN¥{}", "US $ {}", "{}[1]", "{}ᵃ"]
)
def test_a_column_in_one_currency_is_numbers(form):
    source = beside_numbers([form.format(f"{value:.2f}") for value in VALUES[:, 2]])
    assert source.dataset.points.values[0].tolist() == VALUES[:, 2].tolist()


def test_a_catalogue_s_prefix_is_no_currency():
    assert beside_numbers([f"NGC {at * 7}" for at in range(60)]).dataset.columns == ("a", "b")


@pytest.mark.parametrize(
    "scale",
    [
        "Disagree strongly|Disagree a little|Neutral|Agree a little|Agree strongly",
        "strongly_disagree|disagree|neutral|agree|strongly_agree",
        "None of the time|A little of the time|Some of the time|All of the time",
        "Not satisfied|Neutral|Satisfied|Very satisfied",
        "Much worse|Somewhat worse|About the same|Somewhat better|Much better",
        "Not at all likely 0|1|2|3|Extremely likely 4",
        "(1) Disagree|(2)|(3)|(4) Agree",
        "1 hate it|2|3|4|5 love it",
        "1-Poor|2-Fair|3-Good|4-Superb",
        "1 star|2 stars|3 stars",
    ],
)
def test_scales_in_their_order(scale):
    steps = tuple(scale.split("|"))
    assert beside_numbers(np.resize(steps[::-1], 60)).dataset.ratings == {"c": steps}


@pytest.mark.parametrize("form", ["{} - site", "{} kg", "Group {}"])
def test_numbered_names_are_no_scale(form):
    assert not beside_numbers([form.format(1 + at % 3) for at in range(60)]).dataset.ratings


@pytest.mark.parametrize(
    "form",
    ["0{}-Jan-2024", "March {}, 2024", "1{}:30", "2024-0{}", "{}:30 PM", "0{}.03.24", "2024010{}"],
)
def test_a_date_or_time_is_neither_fitted_nor_the_classes(form):
    dataset = beside_numbers([form.format(1 + at // 20) for at in range(60)]).dataset
    assert (dataset.columns, dataset.classes) == (("a", "b"), None)


def test_a_year_or_hour_is_a_clock_only_where_it_runs_on():
    assert beside_numbers(1950 + np.arange(60) % 30, "Year").dataset.columns == ("a", "b")
    assert beside_numbers(np.arange(60) % 24, "hour").dataset.columns == ("a", "b")
    assert "year" in beside_numbers(1900 + VALUES[:, 2].round(), "year").dataset.columns


def test_a_date_spread_over_columns_is_not_fitted():
    body = "".join(
        f"2023,{1 + at // 5},{1 + at % 28},{at % 24},{VALUES[at, 0]}\n" for at in range(60)
    )
    assert select(read("YY,MM,DD,hh,wind\n" + body)).dataset.columns == ("wind",)


COUNTS = VALUES[:, 0].round().astype(int)


@pytest.mark.parametrize(
    "beside",
    [
        {"size": 1.1 ** np.arange(60)},
        {"size": np.arange(60) / 2, "percent": COUNTS / 30},
        {f"q{bit}": np.where(np.arange(60) >> bit & 1, "yes", "no") for bit in range(6)},
    ],
    ids=["bins in logarithms", "with shares", "patterns of answers"],
)
def test_counts_are_offered_as_weights(beside):
    text = pd.DataFrame(beside | {"freq": COUNTS}).to_csv(index=False)
    assert likely_weights(select(read(text))) == "freq"


def test_spectra_in_columns_are_offered_turned():
    header = "nm," + ",".join(f"S{at}" for at in range(30))
    assert looks_turned(read(f"{header}\n" + rows("40{at}" + ",{}" * 30, 10)))


def test_a_row_of_classes_below_the_header_is_turned_with_the_rest():
    header = "id," + ",".join(f"S{at}" for at in range(20)) + "\ngroup" + ",ill,well" * 10
    table = read(f"{header}\n" + rows("{site}" + ",{}" * 20, 3), transpose=True)
    assert select(table).dataset.classes.names == ("ill", "well")


def test_counts_are_offered_where_a_side_of_their_cross_table_gives_the_classes():
    sides = {"Class": ["1st", "2nd", "3rd", "Crew"], "Sex": ["Male", "Female"]}
    sides |= {"Age": ["Child", "Adult"], "Survived": ["No", "Yes"]}
    cells = pd.MultiIndex.from_product(sides.values(), names=list(sides))
    source = select(read(pd.DataFrame({"Freq": COUNTS[10:42]}, cells).to_csv()))
    assert source.spec.label_column == "Class"
    assert likely_weights(source) == "Freq"
