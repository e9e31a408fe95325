"""Ticks along a transformed column."""

import numpy as np
import pytest

from gmm_explorer.charts.base.scale_ticks import own_tick_text, own_ticks
from gmm_explorer.engine.data.transforms import Transform


@pytest.mark.parametrize(
    ("kind", "ends", "labels"),
    [
        ("log", (8500, 36_000), "10,000 15,000 20,000 25,000 30,000 35,000"),
        ("log", (0.008, 200_000), "0.01 0.1 1 10 100 1,000 10,000 100,000"),
        ("log", (8, 140), "10 20 50 100"),
        ("sqrt", (35, 690), "100 200 300 400 500 600"),
    ],
)
def test_ticks_form_a_regular_series(kind, ends, labels):
    scale = Transform(kind)
    places = own_ticks(scale, *scale.forward(np.array(ends, float)), 7)
    assert " ".join(own_tick_text(scale, place) for place in places) == labels


def test_a_shifted_scale_has_a_plain_zero():
    for origin in np.linspace(-3, 3, 40):
        scale = Transform("asinh", 0.00795, origin)
        assert own_tick_text(scale, scale.forward(np.zeros(1))[0]) == "0"


@pytest.mark.parametrize("kind", ["log", "sqrt", "asinh"])
@pytest.mark.parametrize("ends", [(-3, 9), (5, 5 + 1e-9), (-900, 900), (-9, -3), (0, 200)])
def test_any_view_has_its_ticks_in_order_and_inside(kind, ends):
    places = own_ticks(Transform(kind), *ends, 7)
    assert len(places) <= 12
    assert np.all(np.diff(places) > 0)
    assert all(ends[0] <= place <= ends[1] for place in places)
