import numpy as np
import pandas as pd
import pytest

import gmm_explorer as gx
from gmm_explorer.charts.base.style import Style
from gmm_explorer.charts.base.viewport import UNIT_SQUARE, Viewport
from gmm_explorer.findings.heat_map import profile_drawing
from gmm_explorer.findings.profiles import Profiles
from tests.findings.fits import fitted


def customers(none=0.3):
    rng, group = np.random.default_rng(0), np.arange(600) % 2
    spend = np.exp(rng.normal(3 + 3 * group, 0.4)) * (rng.random(600) >= none)
    return pd.DataFrame({"age": rng.normal(30 + 30 * group, 3), "spend": spend, "kind": group})


@pytest.mark.parametrize("scales", [{}, {"spend": "sqrt"}])
def test_an_amount_that_is_often_zero_still_describes_those_who_spend(scales):
    options = {"label_column": "kind", "init": "labels", "max_iter": 0, "transform": scales}
    words = Profiles.of(*fitted(customers(), **options)).words
    assert words[1] == "high age, high spend or 0"
    assert "or 0" not in " ".join(Profiles.of(*fitted(customers(0), **options)).words)


@pytest.mark.parametrize("none", [0, 0.3])
def test_the_methods_say_what_the_search_does_with_zeros(tmp_path, none):
    gx.fit(customers(none)[["age", "spend"]]).report(tmp_path / "report.html")
    assert ("cut-off tail or as missing" in (tmp_path / "report.html").read_text()) == bool(none)


@pytest.mark.parametrize("scales", [{}, {"spend": "log"}])
def test_the_heat_map_and_the_reports_profile_name_the_fitted_scale(tmp_path, scales):
    frame = customers(0)[["age", "spend"]]
    drawing = profile_drawing(Profiles.of(*fitted(frame, 2, transform=scales)), Style())
    chart = drawing.chart(Viewport(UNIT_SQUARE, 600, 400))
    assert ("on the fitted scale" in chart.caption) == bool(scales)
    gx.fit(frame, 2, transform=scales).report(path := tmp_path / "report.html")
    assert ("Colour and R² use the scale that was fitted" in path.read_text()) == bool(scales)
