import numpy as np
import pytest
from scipy.stats import multivariate_normal

from gmm_explorer.api.request import Request
from gmm_explorer.charts.base.style import Style
from gmm_explorer.charts.text.formulas import formulas, point_numbers
from gmm_explorer.charts.text.typesetting import typeset
from gmm_explorer.engine.fit.algorithms import ALGORITHMS
from gmm_explorer.engine.run.run import build_run
from gmm_explorer.engine.run.snapshot import take_snapshot


def stepped(algorithm, **options):
    request = Request("old_faithful", 3, algorithm=algorithm, init="points", **options)
    dataset = request.source().dataset
    run = build_run(dataset, request.config())
    run.converge(2)
    return dataset, run


def read(cell):
    return float(cell.replace("\N{MINUS SIGN}", "-").replace(",", ""))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_formula_typesets(algorithm):
    _, run = stepped(algorithm, covariance="EII", noise="on")
    for lines in formulas(take_snapshot(run, 1)).values():
        assert all(2 < typeset(line).width < 22 for line in lines)


@pytest.mark.parametrize("attributed", [True, False])
@pytest.mark.parametrize("algorithm", ["em", "fixed", "variational"])
def test_a_points_numbers_lead_to_the_attribution_on_screen(faithful, algorithm, attributed):
    dataset, run = stepped(algorithm)
    rows = point_numbers(dataset, take_snapshot(run, 2, attributed), Style(), 2).rows
    priors, densities, third, shares = (
        np.array([read(r[at]) for r in rows]) for at in (1, 3, 5, 7)
    )
    model = run.mixture_at(2 if attributed else 1)
    parts = zip(model.means, model.vars, strict=True)
    assert densities == pytest.approx(
        [multivariate_normal(*p).pdf(faithful[2]) for p in parts], 0.05
    )
    assert priors == pytest.approx(model.priors, 0.01)
    products = priors * densities * third if algorithm == "variational" else third
    assert shares == pytest.approx(products / products.sum(), abs=0.01)


def test_under_kmeans_they_are_squared_distances(faithful):
    dataset, run = stepped("kmeans")
    rows = point_numbers(dataset, take_snapshot(run, 2), Style(), 0).rows
    squares = ((faithful[0] - run.mixture_at(2).means) ** 2).sum(axis=1)
    assert [read(row[1]) for row in rows] == pytest.approx(squares, 1e-3)
    assert [row[-1] for row in rows].index("1") == squares.argmin()
