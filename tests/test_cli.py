import json
import os
import subprocess
import sys
import time

import numpy as np
import pytest

import gmm_explorer as gx
from gmm_explorer import terminal
from gmm_explorer.cli import main
from gmm_explorer.engine.progress import checkpoint

KEYS = """format_version means vars priors columns rows_used rows_skipped algorithm covariance seed
start log_likelihood history iterations converged warnings bic aic"""


def python(*words, **environment):
    inherited = {k: v for k, v in os.environ.items() if "DISPLAY" not in k and "QT_" not in k}
    command = [sys.executable, *words]
    return subprocess.run(command, capture_output=True, text=True, env=inherited | environment)


def test_fit_prints_strict_json_equal_to_the_api(capsys):
    assert main(["fit", "penguins", "-k", "3", "--init", "kmeans", "--seed", "4"]) == 0
    out, err = capsys.readouterr()
    printed, result = (
        json.loads(out, parse_constant=pytest.fail),
        gx.fit("penguins", 3, init="kmeans", seed=4),
    )
    assert set(KEYS.split()) <= printed.keys()
    for key in set(KEYS.split()) - {"start"}:
        assert np.array_equal(printed[key], getattr(result, key)), key
    assert (printed["rows_used"], printed["rows_skipped"]) == (342, 2)
    assert "Skipped 2 rows" in err


def test_a_range_reports_the_selection(capsys):
    main(["fit", "old_faithful", "-k", "1-2", "--covariance", "all"])
    printed = json.loads(capsys.readouterr().out)
    assert len(printed["selection"]) == 28
    assert printed["bic"] == min(score["bic"] for score in printed["selection"])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("iris -k 0", "from 1 up"),
        ("iris -k two", "like 3, 1-9 or auto"),
        ("iris -k 5-2", "low to high"),
        ("iris --columns nope", "has no column “nope”"),
        ("iris --columns species", "holds no numbers"),
        ("iris --tol -1", "tolerance"),
        ("iris --seed -1", "seed"),
        ("iris -o model.txt", "must end in .json"),
        ("iris -o nowhere/model.json", "there is no folder"),
        ("iris --figure plot.png --dpi 9000", "from 50 to 600"),
        ("iris --init labels -k 2", "the start has 3"),
        ("old_faithful --init labels", "needs a label column"),
        ("iris --init-file absent.json", "no such file"),
    ],
)
def test_bad_input_gives_one_line(capsys, words, message):
    assert main(["fit", *words.split()]) == 1
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert message in err


def test_fit_never_imports_qt(tmp_path):
    code = (
        "import sys; from gmm_explorer.cli import main; main(sys.argv[1:]); "
        "sys.exit(any('PySide' in name or 'pyqtgraph' in name for name in sys.modules))"
    )
    done = python("-c", code, "fit", "iris", "--figure", str(tmp_path / "plot.svg"))
    assert done.returncode == 0
    assert (tmp_path / "plot.svg").stat().st_size


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("environment", [{}, {"QT_QPA_PLATFORM": "no-such-platform"}])
def test_without_a_display_the_window_points_to_fit(environment):
    done = python("-m", "gmm_explorer", **environment)
    assert done.returncode == 1
    assert "gmm-explorer fit" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_terminal_sees_the_progress_and_is_left_clean(capsys, monkeypatch):
    monkeypatch.setattr(terminal, "_SECONDS", 0.001)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with terminal.progress_line("Fitting"):
        checkpoint(0.4)
        while "Fitting… 40%".encode() not in sys.stderr.buffer.getvalue():
            time.sleep(0.001)
    assert capsys.readouterr().err.endswith(" \r")
