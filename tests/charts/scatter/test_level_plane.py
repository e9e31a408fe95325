import numpy as np
import pandas as pd
import pytest

from gmm_explorer.api.request import Request
from gmm_explorer.charts.scatter.projection import PRINCIPAL, Projection


def plane(frame, **options):
    categories = [name for name in frame if name != "age"]
    dataset = Request(frame, 2, categories=categories, **options).source().dataset
    shown = Projection.of(dataset, dataset.points.deviations, PRINCIPAL)
    return shown, np.array(shown.coordinates(dataset.points, slice(None)))


@pytest.mark.parametrize("kept", [["q0", "q1", "q2"], ["age", "q0"], ["age"]])
def test_categories_that_are_set_aside_move_no_row(kept):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({f"q{at}": rng.choice(list("abc"), 300) for at in range(9)})
    if "age" in kept:
        frame["age"] = rng.normal(size=300)
    aside = [name for name in frame if name not in kept]
    shown, places = plane(frame, unrelated=aside)
    shuffled = frame.assign(**{name: frame[name][::-1].to_numpy() for name in aside})
    np.testing.assert_allclose(plane(shuffled, unrelated=aside)[1], places, atol=1e-9)
    assert {name.partition(":")[0] for name, _ in shown.directions} == set(kept)
    assert places.std(axis=1).all()
    if kept[1:]:
        assert shown.names == plane(frame[kept])[0].names
