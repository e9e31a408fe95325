import numpy as np
import pytest

from gmm_explorer.engine.data.points import Points


@pytest.mark.parametrize("step", [0.1, 1, 5])
def test_the_step_is_found_though_few_values_are_neighbours(step):
    values = np.random.default_rng(0).integers(400, size=40) * step
    column = np.r_[values, values[:6]].astype(float)
    assert Points(column[None]).rounding_steps.tolist() == [step]
