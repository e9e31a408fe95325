"""The comparison with known classes, and of optima."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import accuracy_score, adjusted_rand_score, confusion_matrix

import gmm_explorer as gx
from gmm_explorer.engine.results.metrics import number_optima
from tests.support import log_joint


@pytest.mark.parametrize("clusters", [2, 3, 5])
def test_agreement_equals_scikit_learn(iris, clusters):
    truth = np.repeat([0, 1, 2], 50)
    table = pd.DataFrame(iris, columns=list("abcd")).assign(kind=truth)
    result = gx.fit(table, clusters, init="kmeans", label_column="kind")
    found = log_joint(iris, result).argmax(axis=1)
    classes, matched = linear_sum_assignment(confusion_matrix(truth, found), maximize=True)
    assert result.adjusted_rand_index == pytest.approx(adjusted_rand_score(truth, found))
    assert result.accuracy == pytest.approx(
        accuracy_score(truth, classes[np.argsort(matched)][found])
    )


def test_optima_are_numbered_from_the_best():
    assert number_optima([120.0, 100.0, 100.00001, 110.0]) == [3, 1, 1, 2]
