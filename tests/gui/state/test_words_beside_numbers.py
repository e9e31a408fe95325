"""A table with a few columns of words, which are left out until the user asks for them."""

import numpy as np
import pandas as pd
import pytest

from gmm_explorer.cli import main


@pytest.fixture
def customers(tmp_path):
    rng, group = np.random.default_rng(0), np.arange(400) % 2
    table = pd.DataFrame(rng.normal(6 * group, 1, (3, 400)).T, columns=["age", "spend", "visits"])
    table["region"] = rng.choice(["north", "south"], 400)
    table["plan"] = np.where(rng.random(400) < 0.1 + 0.8 * group, "paid", "free")
    table.to_csv(tmp_path / "customers.csv", index=False)
    return tmp_path / "customers.csv"


def test_the_first_screen_names_them_and_one_click_fits_them(launch, customers):
    user = launch(customers).click("Find clusters")
    offer = user.window.sidebar.fit_categories
    assert (offer.isVisible(), offer.text()) == (True, "Also fit region, plan")
    assert list(user.click("Fit the categories too").session.dataset.categories) == [
        "region",
        "plan",
    ]
    assert not offer.isVisible()
    assert "rough start" not in user.messages
    assert user.window.result().converged
    assert user.press("Ctrl+Z").session.dataset.classes.column == "plan"


def test_an_algorithm_that_cannot_fit_them_does_not_offer_to(launch, customers):
    user = launch(customers)
    assert not user.choose(
        user.window.sidebar.algorithm, "K-means"
    ).window.sidebar.fit_categories.isVisible()


def test_the_command_names_the_options_for_them_and_for_slices(customers, tmp_path, capsys):
    def notes(*options):
        assert main(["fit", str(customers), "-o", str(tmp_path / "m.json"), *options]) == 0
        return capsys.readouterr().err

    pd.read_csv(customers)[::2].to_csv(customers, index=False)
    said = notes()
    assert "add --categories all." in said
    assert "--categories" not in notes("--categories", "all") + notes("--categories", "none")
    assert "use -k 2 --covariance auto." in said
    assert "slices of one cloud" in notes("-k", "2", "--covariance", "auto")


def test_a_few_gaps_in_one_of_them_are_not_taken_for_labels_to_hold(launch, customers):
    table = pd.read_csv(customers)
    table.loc[::20, ["region", "plan"]] = None
    assert "can be held" not in launch(table).messages
    assert "can be held" in launch(table.rename(columns={"plan": "class"})).messages


def test_fitting_them_keeps_the_view_that_shows_the_clusters(launch):
    rng, group = np.random.default_rng(0), np.arange(600) % 3
    common = 8 * rng.normal(size=(600, 2)) @ [[1, 1, 1, 1, 1, 1], [1, -1, 1, -1, 1, -1]]
    across = np.array([[1, 1, -1, -1, 0, 0], [-1, -1, 0, 0, 1, 1], [0, 0, 1, 1, -1, -1]])
    table = pd.DataFrame(common + 2 * across[group] + rng.normal(size=(600, 6))).add_prefix("size ")
    table["region"] = rng.choice(["north", "south"], 600)
    user = launch(table, categories="all")
    assert "3 clusters" in user.messages
    assert user.window.sidebar.x_axis.currentText() == "Best separation 1"
