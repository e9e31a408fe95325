import json
import os
import subprocess
import sys
import time

import numpy as np
import pytest

import gmm_explorer as gx
from gmm_explorer.cli import commands, main, terminal
from gmm_explorer.core.progress import checkpoint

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
        ("iris --columns species --categories none", "holds no numbers"),
        ("iris --tol -1", "tolerance"),
        ("iris --seed -1", "seed"),
        (f"iris --seed {10**22} -o model.npz", "cannot hold a seed"),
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


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs a device that is full")
@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full"])
def test_a_useless_standard_error_costs_nothing(redirection):
    command = f'"$0" -m gmm_explorer fit penguins -k 1 {redirection}'
    done = subprocess.run(["sh", "-c", command, sys.executable], capture_output=True)
    assert done.returncode == 0
    assert json.loads(done.stdout)["warnings"]


@pytest.mark.parametrize(
    "name", ["loop.csv", "loop.csv/a.csv", "x" * 300 + ".csv", "~no-one/a.csv"]
)
def test_an_unwritable_output_is_refused_before_any_work(tmp_path, monkeypatch, capsys, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "loop.csv").symlink_to("loop.csv")
    monkeypatch.setattr(commands.Request, "source", pytest.fail)
    assert main(["fit", "iris", "--assignments", name]) == 1
    assert "Cannot write" in capsys.readouterr().err


def test_a_read_only_folder_is_refused_before_any_work(tmp_path, monkeypatch, capsys):
    def refuse(*_, **__):  # permissions would not stop the administrator
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(commands.Path, "touch", refuse)
    monkeypatch.setattr(commands.Request, "source", pytest.fail)
    assert main(["fit", "iris", "-o", str(tmp_path / "model.json")]) == 1
    assert "Permission denied" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
@pytest.mark.parametrize("output", ["--figure=a.pdf", "--assignments=a.xlsx", "--output=a.npz"])
def test_a_full_disk_gives_one_line(tmp_path, output):
    code = """
import os, resource, sys
import gmm_explorer.exports.figures
from gmm_explorer.cli import main
gmm_explorer.fit("old_faithful", 1)
os.chdir(sys.argv[1])
resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
sys.exit(main(["fit", "old_faithful", "-k", "1", sys.argv[2]]))
"""
    done = python("-c", code, str(tmp_path), output)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", [".json", ".mat"])
def test_a_seed_of_any_size(tmp_path, suffix):
    path = tmp_path / f"model{suffix}"
    assert main(["fit", "iris", "-k", "2", "--seed", str(10**22), "-o", str(path)]) == 0


@pytest.mark.parametrize("module", ["numpy", "pandas", "numba"])
def test_ctrl_c_during_start_up_is_quiet(module):
    code = f"""
import signal, sys
sys.addaudithook(
    lambda event, about: event == "import" and about[0] == "{module}"
    and signal.raise_signal(signal.SIGINT)
)
from gmm_explorer.cli import main
sys.exit(main())
"""
    done = python("-c", code, "fit", "penguins", "-k", "2")
    assert (done.returncode, done.stdout, done.stderr) == (130, "", "")
