"""A model gets a cytometer's events as it was fitted on them."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gmm_explorer as gx
from gmm_explorer.api.request import Request, own_data
from gmm_explorer.cli import main
from gmm_explorer.exports.model_files.saved_model import read_model
from tests.tables.readers.test_fcs import EVENTS, data_set


@pytest.fixture
def events(tmp_path):
    (path := tmp_path / "a.fcs").write_bytes(data_set(SPILLOVER="2,FL1,FL2,1,0.6,0.4,1"))
    return path


@pytest.mark.parametrize("suffix", ["json", "csv", "npz", "mat"])
@pytest.mark.parametrize("table", [None, "uncompensated"])
def test_a_saved_model_reads_events_as_its_own_were(events, table, suffix):
    result = gx.fit(events, 2, table=table)
    result.save(path := events.with_name(f"model.{suffix}"))
    model = gx.load(path)
    assert model.compensated is (table is None)
    assert model.score_samples(events).sum() == pytest.approx(result.log_likelihood)


def test_a_model_of_the_first_release_gets_uncompensated_events(events, capfd):
    result = gx.fit(events, 2, table="uncompensated")
    result.save(path := events.with_name("model.json"))
    entries = json.loads(path.read_text())
    del entries["compensated"], entries["read_options"]
    path.write_text(json.dumps(entries))
    with pytest.warns(UserWarning, match="These events are uncompensated"):
        assert_allclose(gx.load(path).score_samples(events), result.score_samples(EVENTS))
    main(["predict", str(path), str(events)])
    first = capfd.readouterr().out.splitlines()[1].split(",")
    assert_allclose(np.array(first[:3], float), EVENTS[0])
    assert_allclose(own_data(read_model(path)).source().numbers(1), EVENTS[:, 1])


def test_the_user_may_choose_the_other_events_and_is_warned(events):
    result = gx.fit(events, 2, table="uncompensated")
    with pytest.warns(UserWarning, match="These events are compensated"):
        scores = result.score_samples(events, table="compensated")
    assert scores.sum() < result.log_likelihood
    assert Request(events).table().compensated
