"""0 for “not measured”: offered, never guessed, and named column by column."""

import shlex

import numpy as np
import pandas as pd
import pytest

import gmm_explorer as gx
from gmm_explorer.api.request import Request
from gmm_explorer.cli import main
from gmm_explorer.core.errors import InputError
from gmm_explorer.tables.missing_codes import codes_text
from gmm_explorer.tables.offers import hints, likely_gaps


def checkups(pulse="pulse"):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            pulse: rng.normal(72, 9, 400).round() * (rng.random(400) > 0.1),
            "insulin": rng.lognormal(4.8, 0.7, 400).round() * (rng.random(400) > 0.3),
            "visits": rng.poisson(4, 400),
            "weight": rng.normal(75, 11, 400).round(1),
        }
    )
    return table.astype(float)


def source(table, **options):
    return Request(table, None, **options).source()


def test_a_far_zero_is_offered_with_the_other_measurements_but_not_with_counts():
    assert likely_gaps(source(checkups())) == ["pulse", "insulin"]


def test_zeros_that_lie_near_their_column_or_are_most_of_it_are_not_offered():
    table = checkups()
    assert not likely_gaps(source(table.drop(columns="pulse")))
    table.loc[:250, "pulse"] = 0
    assert not likely_gaps(source(table))


@pytest.mark.parametrize("name", ["pulse", "pulse, at rest", "p = 1; $(x) 'a' \"b\""])
def test_the_hint_can_be_pasted(tmp_path, capsys, name):
    table = checkups(name)
    table.loc[:2, "weight"] = -999
    table.to_csv(path := tmp_path / "a.csv", index=False)
    (hint,) = hints(source(path))
    option = shlex.split(hint.partition(", add ")[2])
    assert main(["fit", str(path), *option, "-o", str(tmp_path / "m.json")]) == 0
    assert "may mean" not in capsys.readouterr().err
    blanked = table.replace({name: 0, "insulin": 0, "weight": -999}, np.nan)
    (means,) = gx.load(tmp_path / "m.json").means
    np.testing.assert_allclose(means, blanked.mean(), rtol=0.02)


def test_a_code_names_its_columns_only_if_it_is_a_value_elsewhere():
    chosen = source(checkups(), missing_codes="-1; -2, Pulse = 0")
    assert codes_text(chosen.table, chosen.spec.missing_codes) == "-2,-1,pulse=0"


@pytest.mark.parametrize(("typed", "cause"), [("puls=0", "puls"), ("pulse=", "must be numbers")])
def test_a_mistyped_code_is_refused(typed, cause):
    with pytest.raises(InputError, match=cause):
        gx.fit(checkups(), 1, missing_codes=typed)
