"""Write data/survey.csv: made-up answers from four kinds of traveller."""

from pathlib import Path

import numpy as np

from gmm_explorer.exports.writing import csv_bytes

KINDS = {"backpacker": 0.3, "sunseeker": 0.3, "sightseer": 0.22, "hiker": 0.18}
YES = {  # each kind's chance of a yes
    "books_ahead": (0.1, 0.9, 0.9, 0.5),
    "packs_light": (0.9, 0.1, 0.3, 0.85),
    "goes_out_late": (0.9, 0.6, 0.15, 0.05),
    "visits_museums": (0.5, 0.08, 0.95, 0.15),
    "swims": (0.7, 0.95, 0.1, 0.3),
    "walks_all_day": (0.4, 0.05, 0.8, 0.95),
    "tries_street_food": (0.95, 0.15, 0.6, 0.15),
    "gets_up_early": (0.1, 0.1, 0.75, 0.95),
}
CHOICES = {
    "sleeps_in": {
        "hostel": (0.75, 0.05, 0.1, 0.15),
        "hotel": (0.05, 0.9, 0.85, 0.1),
        "tent": (0.2, 0.05, 0.05, 0.75),
    },
    "travels_by": {
        "car": (0.1, 0.15, 0.1, 0.7),
        "plane": (0.2, 0.8, 0.3, 0.05),
        "train": (0.7, 0.05, 0.6, 0.25),
    },
}
PEOPLE, UNANSWERED = 600, 0.01

rng = np.random.RandomState(0)  # its stream is the same in every release of NumPy
questions = {name: {"no": 1 - np.array(yes), "yes": yes} for name, yes in YES.items()} | CHOICES
rows = [[*questions, "class"]]
for kind in rng.choice(len(KINDS), PEOPLE, p=list(KINDS.values())):
    answers = [
        str(rng.choice(list(levels), p=[chances[kind] for chances in levels.values()]))
        for levels in questions.values()
    ]
    rows.append([*("" if rng.rand() < UNANSWERED else one for one in answers), list(KINDS)[kind]])
(Path(__file__).parents[1] / "data" / "survey.csv").write_bytes(csv_bytes(rows))
