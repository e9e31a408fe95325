import pytest

import gmm_explorer as gx


@pytest.mark.parametrize("first", ["survey", "iris"])
def test_the_survey_opens_on_a_start_that_leads_to_its_best_fit(launch, first):
    user = launch(first)
    if first != "survey":
        user.trigger("survey")
    config = user.session.config
    end = gx.fit("survey", 4, algorithm=config.algorithm, init=config.init, seed=config.seed)
    searches = (gx.fit("survey", 4, algorithm="viterbi", seed=seed) for seed in range(4))
    assert end.history[-1] == pytest.approx(max(found.history[-1] for found in searches))
