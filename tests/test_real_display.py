"""The command in a real X server, worked with a real pointer and keyboard."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pytest

import gmm_explorer as gx
from tests.support import ROOT

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def test_open_step_and_export(tmp_path):
    data, model = ROOT / "data" / "penguins.csv", tmp_path / "model.json"
    server = [
        "Xvfb",
        "-displayfd",
        "1",
        "-screen",
        "0",
        "1400x900x24",
        "-nolisten",
        "tcp",
        "-noreset",
    ]
    with running(server, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as xvfb:
        display = {"DISPLAY": f":{xvfb.stdout.readline().strip()}", "QT_QPA_PLATFORM": "xcb"}
        environment = os.environ | display | {"QT_QPA_PLATFORMTHEME": "", "LC_ALL": "C.UTF-8"}

        def xdotool(*words):
            command = ["xdotool", *map(str, words)]
            return subprocess.check_output(command, env=environment, text=True, timeout=90).strip()

        def find(title):
            # The search fails if a dialog closes while it walks the windows.
            for _ in range(5):
                with suppress(subprocess.CalledProcessError):
                    return xdotool("search", "--sync", "--onlyvisible", "--name", title).split()[0]
            pytest.fail(f"No window is called {title}")

        def focus(title):
            window = find(title)
            xdotool("windowfocus", "--sync", window, "sleep", 0.5)
            return window

        def answer(title, path):
            focus(title)
            xdotool("key", "ctrl+a")
            xdotool("type", "--delay", 5, path)
            xdotool("key", "Return")

        with running(
            [sys.executable, "-m", "gmm_explorer", "--init", "heuristic"], env=environment
        ) as app:
            window = focus("allvow.*GMM Explorer")
            xdotool("mousemove", "--window", window, 50, 52, "click", 1)  # Open
            answer("Open data", data)
            focus("penguins.csv.*GMM Explorer")
            xdotool("mousemove", "--window", window, 465, 52, "click", 1)  # Step
            xdotool("key", "--delay", 200, "Right", "Right", "Left", "ctrl+m")
            answer("Export the model", model)
            deadline = time.monotonic() + 60
            while not model.exists() and time.monotonic() < deadline:
                time.sleep(0.1)
            focus("GMM Explorer")
            xdotool("key", "ctrl+q")
            assert app.wait(60) == 0
    expected = gx.fit(data, 3, algorithm="viterbi", init="heuristic", max_iter=2)
    assert json.loads(model.read_text())["means"] == expected.means.tolist()
