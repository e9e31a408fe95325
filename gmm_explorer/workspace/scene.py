"""A scene of a lesson: a state to come back to, with a question and its answer."""

import re
from dataclasses import dataclass, replace

import numpy as np

from ..core.errors import InputError
from .runs import RunEntry
from .study import Study


@dataclass(frozen=True)
class Scene:
    study: Study
    title: str = ""
    question: str = ""
    answer: str = ""
    tab: str = "fit"
    filled: str = ""
    bundled: bool = False  # as it came, so another bundled lesson may take its place
    # Where a presenter's press rests before the run's end, in iterations. 2.5 is after M step 3.
    stops: tuple[float, ...] = ()
    written: bool = False  # though bundled, it asks for an answer in writing

    @property
    def takes_reply(self) -> bool:
        return bool(self.question) and (self.written or not self.bundled)

    @classmethod
    def of(cls, study: Study, tab: str, filled: str, compares: bool) -> "Scene":
        """It keeps the other runs only if it `compares` them, and none of the steps to come."""
        runs = [e.rewound() for e in study.runs if compares or e is study.entry]
        comparisons = study.comparisons if compares else ()
        view = study.view if compares else study.view.with_overlays(other_runs=False)
        return cls(Study(tuple(runs), study.shown, comparisons, view), tab=tab, filled=filled)

    def is_about(self, entry: RunEntry) -> bool:
        """Whether the note speaks of this run."""
        return _same_start(entry, self.study.entry)

    def keeps_still(self, rival: RunEntry) -> bool:
        """Whether it shows this run at its end, as the mark for one that has yet to get there."""
        ended = (entry for entry in self.study.runs if entry.snapshot.stop_reason)
        waits = rival.snapshot.stop_reason and not self.study.entry.snapshot.stop_reason
        return bool(waits) and any(_same_start(entry, rival) for entry in ended)

    def staged_on(self, present: Study | None) -> Study:
        """The runs that were made on its table stay."""
        runs = (replace(e.rewound(), given=e.snapshot.iteration) for e in self.study.runs)
        own = replace(self.study, runs=tuple(runs))
        if not present:
            return own
        shown = own.entry
        study, numbers = _tidied(present), {}
        for entry in (entry for entry in own.runs if entry is not own.entry):
            if twin := next((e for e in study.runs if _alike(e, entry)), None):
                study = study.with_entry(replace(twin, snapshot=entry.snapshot))
            else:
                study = study.adding(entry)
            numbers[entry.number] = (twin or study.runs[-1]).number
        for comparison in own.comparisons:
            study = study.with_comparison(comparison)
        if twin := next((e for e in study.runs if _alike(e, shown)), None):
            study = study.with_entry(
                replace(twin, snapshot=shown.snapshot, bootstrap=shown.bootstrap or twin.bootstrap)
            ).showing(twin.number)
        else:
            study = study.introducing(shown)
        return replace(study, view=replace(own.view, rival=numbers.get(own.view.rival or 0)))


def typed_stops(text: str) -> tuple[float, ...]:
    stops = set()
    for word in text.replace(",", " ").split():
        if not re.fullmatch(r"[0-9]{0,6}(\.[05]?)?", word) or not float(f"0{word}"):
            raise InputError(
                f"“{word}” is no stop. Give iterations from 1 up, or 2.5 for after M step 3."
            )
        stops.add(float(word))
    return tuple(sorted(stops))


def _tidied(study: Study) -> Study:
    """Without the starts of scenes that were only passed through, and the repeats of a run."""

    def spare(entry: RunEntry) -> bool:
        longer = (
            e
            for e in study.runs
            if (e.run.iteration, -e.number) > (entry.run.iteration, -entry.number)
            and e.is_users >= entry.is_users
        )
        own = entry.name or entry.edited or entry.bootstrap or entry.has_names
        return not own and (not entry.run.iteration or any(_same_start(e, entry) for e in longer))

    for entry in [entry for entry in study.runs if spare(entry)]:
        study = study.without(entry.number) if study.runs[1:] else study
    return study


def _same_start(one: RunEntry, other: RunEntry) -> bool:
    starts = [
        (m.means, m.vars, m.shares, m.probabilities) for m in (one.run.start, other.run.start)
    ]
    return one.task == other.task and all(map(np.array_equal, *starts))


def _alike(one: RunEntry, other: RunEntry) -> bool:
    facts = [(entry.run.iteration, entry.naming) for entry in (one, other)]
    return facts[0] == facts[1] and _same_start(one, other)
