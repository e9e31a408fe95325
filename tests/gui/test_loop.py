import gc
import sys
import weakref

from gmm_explorer.gui import loop


class Knot:
    def __init__(self):
        self.itself = self


def test_old_garbage_is_collected_in_a_lull_and_not_during_work(qapp, monkeypatch):
    monkeypatch.setattr(loop, "_FULL_ONE_DUE", 0)
    settings = gc.isenabled(), sys.getswitchinterval()
    with loop.window_first():
        gc.collect()
        sweep, knot, work = loop.Sweeper(), Knot(), []
        gc.collect(1)  # the knot grows old
        knot = weakref.ref(knot)
        for _ in range(50):
            work += [[] for _ in range(300)]
            sweep()
        assert knot()
        for _ in range(50):
            sweep()
        assert not knot()
    assert (gc.isenabled(), sys.getswitchinterval()) == settings
