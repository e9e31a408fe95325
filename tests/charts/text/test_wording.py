"""Numbers as text."""

from gmm_explorer.charts.text.wording import tick


def test_close_ticks_differ():
    assert [tick(value, 0.2) for value in (-123456.2, -123456.0)] == ["−123,456.2", "−123,456.0"]
