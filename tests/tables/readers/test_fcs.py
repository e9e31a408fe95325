"""FCS files in the forms that the standard allows, written byte by byte."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from gmm_explorer.core.errors import InputError
from gmm_explorer.tables.readers.formats import read_table
from gmm_explorer.tables.source import select
from gmm_explorer.tables.table import ReadOptions

EVENTS = np.random.default_rng(0).integers(1, 1000, (50, 3))
FLOATS = EVENTS.astype("<f4").tobytes()
SPILL = np.array([[1, 0.3], [0.05, 1]])


def data_set(data=FLOATS, version="3.1", **keywords):
    text = {"BYTEORD": "1,2,3,4", "DATATYPE": "F", "NEXTDATA": 0, "PAR": 3, "TOT": len(EVENTS)}
    text |= {"BEGINDATA": 1024, "ENDDATA": 1023 + len(data)}
    for n, name in enumerate(["FSC", "FL1", "FL2"], 1):
        text |= {f"P{n}N": name, f"P{n}B": 32, f"P{n}E": "0,0", f"P{n}R": 1024}
    words = "/" + "".join(f"${key}/{value}/" for key, value in (text | keywords).items())
    places = 58, 57 + len(words), 1024, 1023 + len(data), 0, 0
    header = f"FCS{version}    " + "".join(f"{place:8}" for place in places)
    return (header + words).encode().ljust(1024) + data


@pytest.fixture
def read(tmp_path):
    def read(content, name="a.fcs", **options):
        (tmp_path / name).write_bytes(content)
        return read_table(tmp_path / name, ReadOptions(**options))

    return read


def numbers(table):
    return np.transpose([column.numbers for column in table.columns])


def records(*types, events=EVENTS):
    return np.rec.fromarrays(events.T, formats=list(types)).tobytes()


FORMS = {
    "big-endian, with a space": data_set(records(">f4", ">f4", ">f4"), BYTEORD="4,3,2,1 "),
    "a type for each channel": data_set(
        records("<u4", "<f4", "<f8"), "3.2", P1DATATYPE="I", P3DATATYPE="D", P3B=64
    ),
    "flags above the range": data_set(
        records(">u2", ">u4", ">u2", events=EVENTS + 2**14),
        BYTEORD="2,1",
        DATATYPE="I",
        P1B=16,
        P3B=16,
    ),
    "24 bits": data_set(
        b"".join(int(value).to_bytes(3, "little") for value in EVENTS.flat),
        DATATYPE="I",
        P1B=24,
        P2B=24,
        P3B=24,
    ),
    **{f"{size} bytes of padding": data_set(FLOATS + bytes(size)) for size in (1, 7, 120)},
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_events(read, form):
    assert_array_equal(numbers(read(FORMS[form])), EVENTS)


def test_logarithmic_amplifiers_and_gains_are_undone(read):
    table = read(data_set(records("<u4", "<u4", "<u4"), DATATYPE="I", P1G=2, P2E="4,0"))
    expected = EVENTS[:, 0] / 2, 10 ** (EVENTS[:, 1] / 256), EVENTS[:, 2]
    assert_allclose(numbers(table).T, expected)


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"BYTEORD": "3,4,1,2"}, "BYTEORD. is 3,4,1,2"),
        ({"DATATYPE": "A"}, "DATATYPE is A"),
        ({"DATATYPE": "I", "P2B": 10}, "10 bits"),
        ({"MODE": "U"}, "histograms"),
        ({"TOT": 60}, "states 60 events, but it holds 50"),
        ({"TOT": 0}, "no events"),
        ({"BEGINDATA": 1000}, "BEGINDATA at 1,000"),
    ],
)
def test_other_forms_are_refused_by_name(read, keywords, cause):
    with pytest.raises(InputError, match=cause):
        read(data_set(**keywords))


@pytest.mark.parametrize(("key", "names"), [("SPILLOVER", "FL2,FL1"), ("SPILL", "3,2")])
def test_the_spillover_matrix_is_applied(read, key, names):
    seen = EVENTS.astype(float)
    seen[:, [2, 1]] = EVENTS[:, [2, 1]] @ SPILL
    content = data_set(seen.astype("<f4").tobytes(), **{key: f"2,{names},1,0.3,0.05,1"})
    table = read(content)
    assert_allclose(numbers(table), EVENTS, atol=1e-3)
    assert "2 channels are compensated" in table.notes[0]
    assert_allclose(numbers(read(content, table="uncompensated")), seen, atol=1e-3)


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [("2,FL1,FL9,1,.3,0,1", "FL9"), ("2,FL1,FL2,1,1,1,1", "no inverse"), ("2,FL1,1", "faulty")],
)
def test_an_unfit_matrix_is_named_and_not_applied(read, matrix, cause):
    table = read(data_set(SPILLOVER=matrix))
    assert_array_equal(numbers(table), EVENTS)
    assert "no compensation" in table.notes[0]
    assert cause in table.notes[0]


def test_an_lmd_file_offers_both_data_sets(read):
    first = data_set(version="2.0", NEXTDATA=2048).ljust(2048)
    content = first + data_set((EVENTS * 16).astype("<f4").tobytes(), "3.0")
    assert_array_equal(numbers(read(content, "a.LMD")), EVENTS)
    assert_array_equal(numbers(read(content, "a.LMD", table="data set 2")), EVENTS * 16)
    assert_array_equal(numbers(read(first, "a.LMD")), EVENTS)


@pytest.mark.parametrize("clock", [{"P3N": "Time"}, {"P3N": "HDR-T"}, {"P3TYPE": "Time"}])
def test_the_clock_is_not_fitted(read, clock):
    dataset = select(read(data_set(**clock))).dataset
    assert dataset.columns == ("FSC", "FL1")
    assert "is not fitted (a date or time)" in " ".join(dataset.notes)


@pytest.mark.parametrize(("keyword", "named"), [("COMP", "$COMP"), ("DFC1TO2", "$DFCiTOj")])
def test_compensation_done_during_acquisition_is_named_and_not_repeated(read, keyword, named):
    table = read(data_set(version="3.0", **{keyword: "2,1,-0.1,-0.05,1"}))
    assert_array_equal(numbers(table), EVENTS)
    assert f"{named} is not applied" in table.notes[0]
