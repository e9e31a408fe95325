import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from gmm_explorer.core import threads
from gmm_explorer.engine.data.points import Points
from gmm_explorer.engine.fit.algorithms import SOFT_EM
from gmm_explorer.engine.fit.problem import Problem


@pytest.fixture(autouse=True)
def _three_cores(monkeypatch):
    monkeypatch.setattr(threads, "thread_count", lambda: 3)


def test_results_keep_their_order_also_from_tasks_within_tasks():
    def inner(task):
        time.sleep(0.002 * (task % 3))
        return sum(threads.ordered_map(lambda part: part * task, range(4)))

    assert list(threads.ordered_map(inner, range(12))) == [6 * task for task in range(12)]


def test_the_first_task_to_fail_in_order_gives_the_error():
    def failing(task):
        time.sleep(0.02 * (task == 2))
        if task >= 2:
            raise IndexError(task)

    with pytest.raises(IndexError, match="2"):
        list(threads.ordered_map(failing, range(6)))


def test_two_threads_can_work_out_the_same_fact_of_two_problems_at_once(monkeypatch):
    """Waiting for each other, they froze the window when one of them held a second fact."""
    meeting, shaped = threading.Barrier(2, timeout=20), Problem.shaped
    monkeypatch.setattr(Problem, "shaped", lambda *given: (meeting.wait(), shaped(*given))[1])
    problems = [Problem.on(Points.from_rows([0.0, width]), SOFT_EM) for width in (2, 4)]
    with ThreadPoolExecutor(2) as pool:
        starts = pool.map(lambda problem: problem.around(np.zeros((1, 1))), problems)
        assert [start.vars.item() for start in starts] == pytest.approx([2, 8])


def test_a_stream_of_tasks_is_taken_only_a_few_ahead():
    taken = []
    stream = (taken.append(task) or task for task in range(50))
    for done, result in enumerate(threads.ordered_map(lambda task: -task, stream)):
        assert result == -done
        assert len(taken) <= done + 6
    assert done == 49
