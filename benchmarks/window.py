"""How quickly the window answers. Needs a display, such as that of xvfb-run."""

import compileall
import os
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from PIL import Image
from PySide6.QtCore import QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import gmm_explorer as gx
from gmm_explorer.gui import remove_import_hook
from gmm_explorer.gui.app import application
from gmm_explorer.gui.loop import window_first

from .measure import in_new_process, mixture_rows, ms, print_table, seconds, side_by_side

LEFT = Qt.MouseButton.LeftButton


def until(condition):
    """Run the event loop as the app does, and return the longest stall in it."""
    loop, timer, stamps = QEventLoop(), QTimer(interval=1), [time.perf_counter()]

    def style():
        stamps.append(time.perf_counter())
        if condition():
            loop.quit()

    timer.setTimerType(Qt.TimerType.PreciseTimer)
    timer.timeout.connect(style)
    timer.start()
    loop.exec()
    timer.stop()
    return max(np.diff(stamps))


def wait(duration):
    end = time.perf_counter() + duration
    return until(lambda: time.perf_counter() > end)


def keeps_waiting(window):
    """The advisor's search for a better fit goes on behind the user's back, and does not count."""
    unseen = window.explorer.analyses._best._worker
    return any(worker.busy for worker in window.explorer._workers if worker is not unseen)


def repainted(window):
    """Until every view shows the current state, with all points drawn."""
    while True:
        for _ in range(2):  # a paint may change a caption, which is painted in the next turn
            QApplication.processEvents()
        if not keeps_waiting(window):
            return
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


def opened(data, clusters, **options):
    window = gx.explore(data, clusters, block=False, **options)
    wait(0.5)
    repainted(window)
    return window


def after(window, act, times=15):
    """The median time from an action to the finished repaint, starting from rest."""

    def once(turn):
        wait(0.3)
        return seconds(lambda: (act(turn), repainted(window)))

    return median(map(once, range(times)))


def step_time(data, clusters, **options):
    window = opened(data, clusters, **options)
    taken = after(window, lambda _: window.explorer.playback.step())
    window.close()
    return ms(taken)


def picture_rates(folder):
    """Steps a second, each with its repaint, on smooth colours under a camera's noise."""
    rng, rates = np.random.default_rng(0), []
    patches = Image.fromarray(rng.integers(256, size=(8, 8, 3), dtype=np.uint8))
    smooth = np.asarray(patches.resize((1000, 1000), Image.Resampling.BICUBIC))
    noisy = (smooth + rng.normal(0, 6, smooth.shape)).clip(0, 255).astype(np.uint8)
    Image.fromarray(noisy).save(path := folder / "picture.png")
    for algorithm in ("kmeans", "em"):
        window = opened(path, 6, algorithm=algorithm, tol=0)

        def steps(window=window):
            for _ in range(20):
                window.explorer.playback.step()
                repainted(window)

        taken = seconds(steps)
        rates.append(f"{window.explorer.session.snapshot.iteration / taken:.0f}")
        window.close()
    return f"{', '.join(rates)} steps a second"


def gesture_rows():
    window = opened(mixture_rows(1_000_000, 2, 5), 5, algorithm="em", init="kmeans")
    scatter, view = window.scatter, window.scatter.viewport()

    def rate(move):
        """Repaints a second, and how many of them had a newly drawn picture of the points."""
        frames, pictures, start = 0, [], time.perf_counter()
        while (elapsed := time.perf_counter() - start) < 2:
            move(frames)
            wait(max(0.0, (frames + 1) / 60 - elapsed - 0.002))  # as a 60 Hz pointer
            frames += 1
            pictures += [scatter.picture] * (scatter.picture not in pictures[-1:])
        return f"{frames / elapsed:.0f} a second ({len(pictures) / elapsed:.0f} with new pixels)"

    def drag_from(spot):
        QTest.mousePress(view, LEFT, pos=spot)
        circle = [QPoint(int(60 * np.sin(i / 9)), int(60 - 60 * np.cos(i / 9))) for i in range(500)]
        measured = rate(lambda frame: QTest.mouseMove(view, spot + circle[frame]))
        QTest.mouseRelease(view, LEFT, pos=spot)
        repainted(window)
        return measured

    def wheel(frame):
        spot, turn = QPointF(300, 200), QPoint(0, 20 if frame // 20 % 2 else -20)
        buttons = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
        event = QWheelEvent(
            spot,
            view.mapToGlobal(spot),
            QPoint(),
            turn,
            *buttons,
            Qt.ScrollPhase.NoScrollPhase,
            False,
        )
        QApplication.sendEvent(view, event)

    mean = scatter.pointer.hit_tester(scatter.area()).centres()[0] + scatter.corner()
    yield "Drag a mean, 1,000,000 points", drag_from(QPoint(*mean.astype(int)))
    yield "Pan, 1,000,000 points", drag_from(QPoint(90, 20))
    yield "Zoom, 1,000,000 points", rate(wheel)
    window.close()


def drag_on_convergence(data, limit):
    """How much longer a run to its end takes in the window than in the engine alone."""
    window = opened(data, 5, algorithm="em", init="heuristic", tol=0, max_iter=limit)
    session, playback = window.explorer.session, window.explorer.playback

    def watched():
        session.new_start()
        window.explorer.editor.delete_other_runs()
        repainted(window)
        return seconds(lambda: (playback.converge(), repainted(window)))

    def alone():
        return seconds(
            gx.Run(session.dataset.points, session.run.start, tol=0, max_iter=limit).converge
        )

    shown, bare = side_by_side(5, watched, alone)
    window.close()
    return f"{shown / bare - 1:+.0%}"


def long_run_rows():
    window = opened("allvow", 5, algorithm="em", tol=0)
    window.explorer.playback.converge()
    repainted(window)
    seek = after(window, lambda turn: window.timeline.slider.setValue(9000 - 555 * turn))
    window.close()
    yield "Slider to repaint in a run of 10,000 iterations", ms(seek)
    yield "Step to repaint, `allvow`, K = 256", step_time("allvow", 256)


def workspace_rows(folder):
    names = np.char.add("id", np.arange(1_000_000).astype(str))
    table = pd.DataFrame(mixture_rows(1_000_000, 2, 5), columns=["a", "b"]).assign(name=names)
    window = opened(table, 5, algorithm="em", init="points", max_iter=30)
    window.explorer.playback.step()
    stall = wait(3)  # the first autosave, which writes the data
    window.explorer.batch_fits.try_starts()
    repainted(window)
    saving = seconds(lambda: window.save(folder / "work.gmmw"))
    opening = seconds(
        lambda: (window.explorer.filing.open(folder / "work.gmmw"), repainted(window))
    )
    window.close()
    yield (
        "Save, open a workspace of 1,000,000 named points and 21 runs",
        f"{ms(saving)}, {ms(opening)}",
    )
    yield "Longest stall during its first autosave", ms(stall)


def huge_rows(folder):
    pd.DataFrame(mixture_rows(10_000_000, 2, 5)).round(5).to_csv(
        path := folder / "rows.csv", index=False
    )
    window = opened("allvow", 5, algorithm="em")
    explorer = window.explorer

    def stall(begin, duration=np.inf):
        start = time.perf_counter()
        own = seconds(begin)
        return max(own, until(lambda: not explorer.busy or time.perf_counter() - start > duration))

    def stopping(begin, stop, worker):
        """From the request until the worker has really stopped."""

        def once(delay):
            begin()
            wait(delay)
            return seconds(lambda: (stop(), worker._latest.result()))

        return max(map(once, (0.3, 0.7, 1.3, 2.1)))

    def load():
        explorer.loader.open_path(path)

    def search():
        explorer.session.change(init="best", clusters=5)

    stalls = [max(stall(load), wait(1))]
    explorer.session.change(clusters=5, init="heuristic", tol=0)
    repainted(window)
    stalls.append(stall(explorer.playback.converge, 5))
    stops = [
        stopping(explorer.playback.converge, explorer.playback.pause, explorer.playback._worker)
    ]
    explorer.session.change(tol=1e-8)
    stalls.append(stall(search))
    stops.append(stopping(search, explorer.cancel_job, explorer.session._worker))
    stops.append(stopping(load, explorer.cancel_job, explorer.loader._worker))
    window.close()
    yield (
        "Longest stall at 10,000,000 points: load, run, search",
        ", ".join(map(ms, stalls)),
    )
    yield (
        "Slowest stop at 10,000,000 points: run, search, load",
        ", ".join(map(ms, stops)),
    )


# Neither program gets Qt before it asks for it, since Qt slows all imports after its own.
LAUNCH = """
import os, sys, time
def report(*_):
    from PySide6.QtWidgets import QApplication
    window = next(w for w in QApplication.topLevelWidgets() if w.isVisible())
    while not window.windowHandle().isExposed():
        QApplication.processEvents()
    QApplication.processEvents()
    print(time.time(), flush=True)
    os._exit(0)
{}
"""
OURS = """
class ReportInPlaceOfTheLoop:
    def find_spec(name, *_):
        if name == "gmm_explorer.gui.loop":
            sys.modules["PySide6.QtCore"].QEventLoop.exec = report
sys.meta_path.insert(0, ReportInPlaceOfTheLoop)
from gmm_explorer.cli import main
main()
"""
BARE = """
os.environ["PYQTGRAPH_QT_LIB"] = "PySide6"
import pyqtgraph as pg
app = pg.mkQApp()
plot = pg.PlotWidget()
plot.show()
report()
"""


def launch_time(code):
    start = time.time()
    return in_new_process(LAUNCH.format(code))[0] - start


def all_rows(folder, growth):
    compileall.compile_dir(Path(gx.__file__).parent, quiet=1)  # as an install does
    mine, bare = side_by_side(9, lambda: launch_time(OURS), lambda: launch_time(BARE))
    yield "Launch to first paint", f"{ms(mine)}, {mine / bare:.2f}× a bare pyqtgraph window"
    both = ", ".join(step_time("allvow", 5, algorithm=key) for key in ("viterbi", "em"))
    yield "Step to repaint of all views, `allvow`: Viterbi-EM, soft EM", both
    million = mixture_rows(1_000_000, 2, 5)
    yield (
        "The same at 1,000,000 points, soft EM",
        step_time(million, 5, algorithm="em", init="heuristic"),
    )
    yield "A picture of 1,000 × 1,000 pixels, K = 6: K-means, soft EM", picture_rates(folder)
    yield from gesture_rows()
    drags = f"{drag_on_convergence('allvow', 3000)}, {drag_on_convergence(million, 100)}"
    yield "To convergence against the bare engine: `allvow`, 1,000,000 points", drags
    yield from long_run_rows()
    yield from workspace_rows(folder)
    if growth:
        yield from huge_rows(folder)


@contextmanager
def as_the_app():
    """With its settings of the interpreter, in a home of its own. Gives that folder."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_DATA_HOME"] = folder
        remove_import_hook()
        application()
        with window_first():
            yield Path(folder)


def main(growth=False):
    with as_the_app() as folder:
        print_table(["Work", "Measured"], all_rows(folder, growth))
