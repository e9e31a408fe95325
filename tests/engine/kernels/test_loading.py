import subprocess
import sys

import numpy as np
from numpy.testing import assert_allclose

import gmm_explorer as gx
from gmm_explorer.engine.fit.algorithms import SOFT_EM
from tests.support import blobs, log_joint, responsibilities, start_on


def test_importing_and_help_do_not_load_numba():
    code = """
import contextlib, sys
from gmm_explorer.cli import main
with contextlib.suppress(SystemExit):
    main(["fit", "--help"])
sys.exit("numba" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


def test_the_points_are_drawn_before_numba_is_loaded():
    code = """
import sys
from gmm_explorer.gui.app import open_window
from gmm_explorer.api.request import Request
window = open_window(Request("iris"))
window.grab()
assert window.scatter.picture.image.any() and "numba" not in sys.modules
assert window.result().priors.shape == (3,)
window.close()
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_plain_launch_imports_only_what_its_first_picture_needs():
    code = """
import sys
import gmm_explorer.cli.commands
from gmm_explorer.gui.app import open_window
from gmm_explorer.api.request import Request
window = open_window(Request(None))
window.grab()
ours = ["tables.readers.text.parser", "findings", "api.fitted_model"]
ours += ["workspace.decoding", "gui.panels.rows"]
unwanted = {"numpy.ma", "pandas", "scipy", "orjson", *(f"gmm_explorer.{name}" for name in ours)}
assert not unwanted & sys.modules.keys(), unwanted & sys.modules.keys()
window.close()
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_pass_at_every_width_and_remainder():
    """Columns go in pairs and fours, points in tiles, and sparse clusters are gathered."""
    for dimensions in (1, 2, 3, 4, 5, 6, 7, 9, 12, 15):
        for count, gap in ((257, 0.5), (1001, 9)):
            rows = blobs(count, dimensions, 7, gap=gap)
            model = gx.fit(rows, init=start_on(rows, 7), max_iter=2).mixture
            classifier, shares = (
                SOFT_EM.classifier(model, np.ones(dimensions)),
                responsibilities(rows, model),
            )
            assert_allclose(classifier.costs(rows.T).T, -log_joint(rows, model), rtol=1e-7)
            assert_allclose(classifier.attribute(rows.T).responsibilities.T, shares, atol=1e-8)
            stepped = gx.fit(rows, init=model, max_iter=1)
            for k in np.flatnonzero(stepped.regularized == 0):
                expected = np.cov(rows.T, aweights=shares[:, k], bias=True)
                assert_allclose(stepped.vars[k], np.atleast_2d(expected), rtol=1e-7, atol=1e-9)
