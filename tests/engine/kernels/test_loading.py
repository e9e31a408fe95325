import numpy as np
import pytest

import gmm_explorer as gx
from gmm_explorer.engine.kernels import compiler


@pytest.fixture
def unbuilt():
    address = compiler._kernels["attribute"].address
    before, address.value = address.value, None
    yield address
    address.value = before


ROWS = np.random.default_rng(0).normal(size=(50, 2))


def test_a_kernel_is_built_when_another_first_calls_it(request):
    expected = gx.fit(ROWS, 2).log_likelihood
    address = request.getfixturevalue("unbuilt")
    assert gx.fit(ROWS, 2).log_likelihood == expected
    assert address.value


def test_an_interruption_of_that_reaches_the_caller(unbuilt, monkeypatch):
    def interrupted(name):
        raise KeyboardInterrupt

    monkeypatch.setattr(compiler, "build", interrupted)
    with pytest.raises(KeyboardInterrupt):
        gx.fit(ROWS, 2)
