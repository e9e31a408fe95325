"""How long a user waits for each feature, the longest wait first.

python -m benchmarks everything [--growth]   the command line, Python and the window
python -m benchmarks.everything [--growth] [WORD…]   only some features, and no window
"""

import argparse
import compileall
import ctypes
import gc
import inspect
import re
import subprocess
import sys
import tempfile
import time
import warnings
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from threadpoolctl import threadpool_limits

import gmm_explorer as gx

from .cases import CASES, Process
from .inputs import Inputs
from .measure import ms, print_table

SMALL, GROWTH = 1000, 10
_REPEATS, _ENOUGH_SECONDS = 3, 0.5


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # at the peak: beyond what was in use before, or all of a new process's


def _megabytes(process, figure):
    """Only Linux tells."""
    with suppress(OSError):
        if found := re.search(rf"{figure}:\s*(\d+)", Path(f"/proc/{process}/status").read_text()):
            return int(found[1]) / 1000
    return 0.0


def _forget_the_peak():
    gc.collect()
    with suppress(OSError, AttributeError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)  # or freed memory would be used again unseen
        Path("/proc/self/clear_refs").write_text("5")


def _cost_of_process(words):
    began, peak = time.perf_counter(), 0.0
    with tempfile.TemporaryFile("w+") as said:
        child = subprocess.Popen([sys.executable, *words], stdout=subprocess.DEVNULL, stderr=said)
        while child.poll() is None:
            peak = max(peak, _megabytes(child.pid, "VmHWM"))
            time.sleep(0.005)
        if child.returncode:
            said.seek(0)
            raise RuntimeError(said.read())
    return Cost(time.perf_counter() - began, peak)


def _cost_once(work, given):
    _forget_the_peak()
    before, began = _megabytes("self", "VmRSS"), time.perf_counter()
    made = work(*given)
    cost = Cost(time.perf_counter() - began, _megabytes("self", "VmHWM") - before)
    return _cost_of_process(made) if isinstance(made, Process) else cost


def cost_of(work, inputs):
    """The quickest of a few runs. Slow work runs once."""
    given, costs = [getattr(inputs, name) for name in inspect.signature(work).parameters], []
    while len(costs) < _REPEATS and sum(cost.seconds for cost in costs) < _ENOUGH_SECONDS:
        costs.append(_cost_once(work, given))
    return min(costs)


def measured(cases, growth):
    """For each feature and size, our cost and the peer's. One size is in memory at a time."""
    plan, found = defaultdict(list), defaultdict(dict)
    for case in cases:
        for count in (SMALL, case.large, GROWTH * case.large)[: 3 if growth else 2]:
            plan[count].append(case)
    for count in sorted(plan):
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            inputs = Inputs(count, folder)
            for case in plan[count]:
                ours = cost_of(case.ours, inputs)
                # On tables this narrow, the threads of BLAS only slow scikit-learn down.
                with threadpool_limits(1, "blas"):
                    peer = cost_of(case.peer, inputs) if case.peer and count <= case.large else None
                found[case.feature][count] = ours, peer
                print(f"{case.feature}, {count:,} rows: {ms(ours.seconds)}", file=sys.stderr)
    return found


def _beside(ours, peer):
    ratio = f" ({ours.seconds / peer.seconds:.2f}× {ms(peer.seconds)})" if peer else ""
    return ms(ours.seconds) + ratio


def _row(case, costs):
    large = costs[case.large][0]
    cells = [case.feature, case.peer_name, _beside(*costs[SMALL]), f"{case.large:,}"]
    cells += [_beside(*costs[case.large]), f"{large.megabytes:,.0f} MB"]
    if GROWTH * case.large in costs:
        huge = costs[GROWTH * case.large][0]
        cells += [f"{ms(huge.seconds)} ({huge.seconds / large.seconds:.1f}×)"]
        cells += [f"{huge.megabytes:,.0f} MB"]
    return cells


def _time_features(words, growth):
    cases = [c for c in CASES if not words or any(w.lower() in c.feature.lower() for w in words)]
    compileall.compile_dir(Path(gx.__file__).parent, quiet=1)  # as an installation does
    gx.fit("penguins")  # load the engine before timing it
    found = measured(cases, growth)
    cases.sort(key=lambda case: found[case.feature][case.large][0], reverse=True)
    headings = ["Feature", "Peer", f"{SMALL:,} rows", "Large", "Time", "Peak memory"]
    headings += [f"{GROWTH} times the rows", "Peak memory"] if growth else []
    print_table(headings, (_row(case, found[case.feature]) for case in cases))


def main(words=(), growth=False):
    _time_features(words, growth)
    for name in () if words else ("window", "pages"):
        # In a process of its own, where the first use of a page still has to import what it needs.
        command = [sys.executable, "-m", "benchmarks", name, *(["--growth"] if growth else [])]
        subprocess.run(command, check=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only the features whose names hold one of these")
    parser.add_argument("--growth", action="store_true", help="also ten times the large input")
    main(**vars(parser.parse_args()))
