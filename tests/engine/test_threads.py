import time

import pytest

from gmm_explorer.core import threads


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
