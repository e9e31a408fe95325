from dataclasses import fields

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import gmm_explorer as gx
from gmm_explorer.engine.data.points import Points
from gmm_explorer.engine.model.mixture import PARTS, Noise
from gmm_explorer.engine.model.schema import ARRAYS, FILED
from gmm_explorer.engine.results.predictor import FACTS, Predictor
from gmm_explorer.workspace.flat_models import packed, unpacked

MODEL = gx.Mixture([[1, 2], [3, 4]], [5, 6], [0.25, 0.75], [0, 1], Noise(0.5, np.array([7.0, 8])))


def test_the_classes_have_a_field_for_all_that_is_declared():
    def names(kind):
        return {field.name for field in fields(kind)}

    assert names(gx.Mixture) >= set(PARTS)
    assert names(Predictor) >= FACTS.keys()
    assert names(type(gx.fit("iris", 1, init="points"))) >= {*FILED, *FACTS}


def test_the_order_in_a_workspace_is_the_released_one():
    arrays = [0.25, 0.75, 0, 1, 1, 2, 3, 4, 5, 0, 0, 5, 6, 0, 0, 6]
    assert packed([MODEL]).tolist() == [*arrays, 0.5, 7, 8]


@pytest.mark.parametrize("array", ARRAYS, ids=PARTS)
def test_each_array_comes_back_from_a_workspace(array):
    models = [MODEL, MODEL.keeping(np.array([False, True])).replace(noise=None)]
    points = Points(np.eye(2))
    for model, back in zip(models, unpacked(packed(models), "m", [2, 1], points), strict=True):
        assert model.arrays[array.name].shape == array.shape(model.clusters, column=2)
        assert_array_equal(back.arrays[array.name], model.arrays[array.name], strict=True)
        assert back.noise_prior == model.noise_prior
