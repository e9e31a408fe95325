"""Files are written whole, leave nothing behind, and name no folder outside their own."""

import json
import pickle
import shutil
import subprocess
import sys
import zipfile

import pytest

import gmm_explorer as gx
from gmm_explorer.api.request import own_data
from gmm_explorer.cli import main
from gmm_explorer.exports.model_files.saved_model import read_model
from gmm_explorer.exports.writing import replacing
from tests.support import ROOT

WRITER = """
import sys, pathlib
from gmm_explorer.exports.writing import replacing
with replacing(pathlib.Path(sys.argv[1])) as file:
    file.write(b"half")
    file.flush()
    print(flush=True)
    input()
"""


def write(path):
    with replacing(path) as file:
        file.write(b"new")


@pytest.mark.skipif(sys.platform == "win32", reason="has no such modes")
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_mode_from_the_first_byte(tmp_path, mode):
    write(path := tmp_path / "rows.csv")
    path.chmod(mode)
    with replacing(path):
        assert [file.stat().st_mode & 0o777 for file in tmp_path.iterdir()] == [mode, mode]
    assert path.stat().st_mode & 0o777 == mode


def test_what_a_kill_left_is_cleared_but_not_a_save_under_way(tmp_path):
    write(path := tmp_path / "work.gmmw")
    command, pipe = [sys.executable, "-c", WRITER, path], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe) as writer:
        writer.stdout.readline()
        write(tmp_path / "other.csv")
        writer.kill()
    (draft,) = tmp_path.glob("*.part")
    assert draft.name.startswith("work.gmmw")
    assert path.read_bytes() == b"new"
    for name in (".0123456789abcdef.part", "film.part"):
        (tmp_path / name).write_text("x")
    write(path)
    assert {file.name for file in tmp_path.iterdir()} == {"work.gmmw", "other.csv", "film.part"}


def test_the_longest_name_can_be_written(tmp_path):
    write(path := tmp_path / ("n" * (100 if sys.platform == "win32" else 255)))
    assert list(tmp_path.iterdir()) == [path]


@pytest.fixture
def data(tmp_path):
    (folder := tmp_path / "alice" / "layoffs").mkdir(parents=True)
    (tmp_path / "out").mkdir()
    return shutil.copy(ROOT / "data" / "iris.csv", folder / "visits.csv")


@pytest.mark.parametrize("name", ["m.json", "m.csv", "m.npz", "m.mat", "report.html"])
def test_no_export_names_a_folder_outside_its_own(data, tmp_path, name):
    result, path = gx.fit(data, 2, init="points"), tmp_path / "out" / name
    (result.report if name.endswith("html") else result.save)(path)
    written = path.read_bytes()
    if name.endswith("npz"):
        with zipfile.ZipFile(path) as parts:
            written = b"".join(map(parts.read, parts.namelist()))
    assert b"layoffs" not in written.replace(b"\0", b"")
    if name in ("m.json", "m.npz", "m.mat"):
        model = read_model(path)
        assert model.data_file == "visits.csv"
        assert own_data(model, [data]).path == data


def test_a_pickled_result_names_no_folder(data):
    result = gx.fit(data, 2, init="points")
    assert b"layoffs" not in (pickled := pickle.dumps(result))
    assert pickle.loads(pickled).data_file == "visits.csv"


def test_a_printed_model_names_no_folder_outside_the_present_one(data, monkeypatch, capsys):
    monkeypatch.chdir(data.parents[2] / "out")
    main(["fit", str(data), "-k", "2", "--init", "points"])
    assert json.loads(capsys.readouterr().out)["data_file"] == "visits.csv"


def test_data_below_the_model_is_found_after_both_have_moved(data, tmp_path):
    gx.fit(data, 2, init="points").save(tmp_path / "alice" / "m.json")
    moved = (tmp_path / "alice").rename(tmp_path / "bob")
    assert own_data(read_model(moved / "m.json")).path == moved / "layoffs" / "visits.csv"
