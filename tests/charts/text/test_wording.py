"""Numbers as text."""

from gmm_explorer.charts.text.wording import size, tick, ticks


def test_close_ticks_differ():
    assert [tick(value, 0.2) for value in (-123456.2, -123456.0)] == ["−123,456.2", "−123,456.0"]


def test_an_axis_groups_the_thousands_of_all_its_labels_or_of_none():
    assert ticks([8000, 9000, 10_000], 1000) == ["8,000", "9,000", "10,000"]
    assert ticks([1990, 2000], 10) == ["1990", "2000"]


def test_a_soft_size_has_a_decimal_only_below_a_hundred():
    assert [size(points) for points in (99.94, 99.96, 100.04)] == ["99.9", "100", "100"]
