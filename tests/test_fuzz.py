"""Damaged input gives a result or a plain message. FUZZ_INPUTS=5000 tries so many of each kind."""

import os
import subprocess
import sys

import pytest

from tests.support import ROOT


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
def test_damaged_input_gives_a_result_or_a_plain_message(tmp_path):
    count = os.environ.get("FUZZ_INPUTS", "60")
    command = [sys.executable, "-m", "tests.fuzzing", tmp_path, "0", count]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{(tmp_path / 'last.txt').read_text()}: {done.stderr[-3000:]}"
    assert not done.stdout
