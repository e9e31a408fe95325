"""Says what the user should know about the run on screen, each with its remedy."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject

from ...charts.runs.leads import labels_at
from ...charts.scatter.labels import visible_faults
from ...charts.text.answers import answer_title, treatments, verdict
from ...charts.text.wording import number
from ...core.wording import counted, listing
from ...engine.model.covariance import COVARIANCE_MODELS
from ...engine.optimise.degeneracy import dependence, explained, undetermined
from ...engine.results.metrics import dominant_column
from ...engine.results.row_facts import noise_account, noise_rows
from ...engine.select.criteria import winner
from ...engine.select.selection import Selection
from ...tables import offers
from ...tables.source import Source
from .analyses import Analyses
from .display import Display
from .editor import Editor
from .loader import Loader
from .notices import Notice, Notices, Remedy, Topic
from .playback import Playback
from .session import Session

_WELL_BELOW = 5.0  # nats
_MOST_FOR_A_PASS = 200_000  # rows, between two frames
_NAMED_NOISE = 2  # rows; more would not fit beside the verdict, and a link lists them


class Advisor(QObject):
    """Its notices follow from the workspace. One that was dismissed stays away while it holds."""

    def __init__(
        self,
        parent: QObject,
        session: Session,
        display: Display,
        playback: Playback,
        editor: Editor,
        loader: Loader,
        analyses: Analyses,
        notices: Notices,
    ) -> None:
        super().__init__(parent)
        self._session, self._display = session, display
        self._playback, self._editor, self._notices = playback, editor, notices
        self._analyses, self._loader = analyses, loader
        self._offered: tuple[Source | None, Notice | None] = None, None
        self._noise_of: object = None
        self._noise: list[str] = []
        self._undetermined_of: object = None
        self._undetermined = ""
        self._said: dict[Topic, str] = {}
        self._past, self._awaited = session.run.past, False
        session.changed.connect(self._review)
        analyses.ready.connect(self._review)
        self._review()

    def _review(self) -> None:
        session = self._session
        # A bar that came or went in the middle of a drag would move the plot under the pointer.
        if session.snapshot.previewed:
            return
        if session.run.past is not self._past:
            self._past = session.run.past
            if not self._awaited:  # what was said of a stand-in holds for its run
                self._notices.withdraw("model")
        self._awaited = bool(session.entry.plan)
        self._say("data", self._about_data())
        self._say("offer", self._about_shape())
        scenes, staged = session.workspace.scenes, session.workspace.scene
        asked = staged is not None and scenes[staged].is_about(session.entry)
        # The diagnosis of a scene's own run is for its note to give.
        self._say("health", None if asked else _joined(self._about_ending(), self._about_health()))
        self._say("found", _joined(self._about_search(), self._about_noise()))
        self._say("treatment", self._about_treatment())
        self._say("scale", self._about_scale() or self._about_skew())
        self._say("labels", self._about_labels())

    def _say(self, topic: Topic, notice: Notice | None) -> None:
        text = notice.text if notice else ""
        if text != self._said.get(topic, ""):
            self._said[topic] = text
            if notice:
                self._notices.post(topic, notice)
            else:
                self._notices.withdraw(topic)

    def _about_data(self) -> Notice | None:
        """What was left out. The examples come with their columns chosen."""
        dataset, table = self._session.dataset, self._session.study.table
        warnings = [*dataset.warnings, *dependence(dataset.points, dataset.scale_names)]
        text = " ".join([*warnings, *(() if table.bundled else dataset.notes)])
        remedy = Remedy("Show data", partial(self._display.open_tab, "data"))
        if self._session.source.spec.left_out:
            remedy = Remedy("Put the rows back", self._loader.put_back)
        remedies = [remedy]
        if other := offers.next_table(table):
            remedies.append(
                Remedy("Open the next table", partial(self._loader.read_again, table=other))
            )
        return Notice("warning" if warnings else "info", text, tuple(remedies)) if text else None

    def _about_shape(self) -> Notice | None:
        source = self._session.entry.own_source
        if source is not self._offered[0]:
            self._offered = source, self._offer(source)
        return self._offered[1]

    def _offer(self, source: Source) -> Notice | None:
        if name := offers.likely_weights(source):
            weigh = partial(self._loader.reselect, weights_column=name, columns=None)
            return Notice("warning", offers.about_weights(name), (Remedy("Use as weights", weigh),))
        if source.table.rereadable and offers.looks_turned(source.table):
            turn = partial(self._loader.read_again, transpose=True)
            return Notice("warning", offers.TURN, (Remedy("Transpose", turn),))
        if names := offers.likely_gaps(source):
            codes = offers.with_zeros_missing(source, names)
            blank = Remedy("Take 0 as missing", partial(self._loader.reselect, missing_codes=codes))
            return Notice("warning", offers.about_zeros(names), (blank,))
        return None

    def _about_health(self) -> Notice | None:
        dataset, snapshot = self._session.dataset, self._session.snapshot
        mixture, ended = snapshot.mixture, self._session.run.ended_by_chance(snapshot.iteration)
        if not (found := visible_faults(snapshot, ended)):
            return self._about_undetermined()
        text = explained(found[0], mixture, dataset.points, dataset.scale_names)
        first = found[0].cluster
        if found[1:]:
            text += f" Also affected: {listing(other.cluster + 1 for other in found[1:])}."
        remedies = (
            Remedy(f"Re-seed {first + 1}", partial(self._editor.reseed_cluster, first)),
            Remedy(f"Remove {first + 1}", partial(self._editor.remove_cluster, first)),
        )
        return Notice("warning", text, remedies if mixture.clusters > 1 else ())

    def _about_undetermined(self) -> Notice | None:
        dataset, snapshot = self._session.dataset, self._session.snapshot
        if not snapshot.stop_reason or dataset.points.count > _MOST_FOR_A_PASS:
            return None
        if not self._session.run.algorithm.e_step.gaussian:
            return None
        if self._undetermined_of is not snapshot:
            found = undetermined(snapshot.mixture, dataset.points, dataset.scale_names)
            self._undetermined_of, self._undetermined = snapshot, " ".join(found[:2])
        return Notice("warning", self._undetermined) if self._undetermined else None

    def _about_search(self) -> Notice | None:
        entry, selection = self._session.entry, self._session.study.selection
        if not selection:
            return None
        if selection.answers:
            return self._about_answer(selection)
        model = COVARIANCE_MODELS[entry.config.covariance]
        found = counted(entry.snapshot.mixture.clusters, "cluster")
        if entry.points.dimensions > 1:
            found += f" ({model.words})"
        won = winner(selection.scores, selection.scope.criterion)
        if not won or (won.k, won.covariance) != (entry.config.clusters, model.key):
            return None
        text, ks = f"Found {found}.", selection.scope.ks
        remedies = [Remedy("Compare models", partial(self._display.open_tab, "choose_k"))]
        if ks and not ks[1:]:
            text = f"Fitted {found}."
            remedies = [Remedy("Find K instead", self._session.find_clusters)]
        if not entry.is_rough:
            text = " ".join([text, *selection.warnings, selection.near_tie])
        else:
            text = f"This is a rough start: Step or Run leads to the fit. {text}"
            remedies = [Remedy("Show the fit", self._playback.converge)]
        return Notice("info", text.strip(), tuple(remedies))

    def _about_answer(self, selection: Selection) -> Notice:
        session, entry = self._session, self._session.entry
        k, ks, slices = entry.run.start.clusters, selection.scope.ks, selection.answers[1:2]
        held = bool(ks and not ks[1:])
        noisy = entry.run.start.noise_prior * entry.points.total_weight >= 0.5
        text = verdict(k, entry.separation, not held and k == selection.answers[0], noisy)
        remedies = []
        if k == 1 and slices and session.study.answers:
            title = answer_title(slices[0], sliced=selection.answers[0] == 1)
            remedies = [
                Remedy(f"Show {title}", partial(self._show_answer, slices[0], None)),
                Remedy("Step through them", partial(self._show_answer, slices[0], 0)),
            ]
        elif k > 1 and entry.is_rough:
            text += " This is a rough start: Step or Run leads to the fit."
            remedies = [Remedy("Show the fit", self._playback.converge)]
        elif held:
            remedies = [Remedy("Find K instead", session.find_clusters)]
        elif k > 1:
            remedies = [Remedy("Compare models", partial(self._display.open_tab, "choose_k"))]
        return Notice("info", text, tuple(remedies))

    def _show_answer(self, k: int, until: int | None) -> None:
        listed = self._session.study.run_of_answer(k)
        self._session.show_answer(k, until)
        if listed and until is None:
            self._playback.converge()
        elif listed:
            self._playback.seek(0)

    def _about_treatment(self) -> Notice | None:
        session, entry = self._session, self._session.entry
        text, brief, ways = treatments(
            entry.own_source.dataset.treatment, session.dataset.treatment
        )
        remedies = (Remedy(way, partial(session.leave_alone, part)) for part, way in ways.items())
        return Notice("info", text, tuple(remedies), brief) if ways else None

    def _about_noise(self) -> Notice | None:
        dataset, snapshot = self._session.dataset, self._session.snapshot
        if not snapshot.stop_reason or dataset.points.count > _MOST_FOR_A_PASS:
            return None
        if self._noise_of is not snapshot:
            rows = noise_rows(dataset.points, snapshot.classifier)
            self._noise_of, self._noise = snapshot, noise_account(dataset, rows)
            if len(rows) > _NAMED_NOISE:
                self._noise = [f"Noise takes {counted(len(rows), 'row')}."]
        remedy = Remedy("Show the noise", self._show_noise)
        return Notice("info", self._noise[0], (remedy,)) if self._noise else None

    def _show_noise(self) -> None:
        entry = self._session.entry
        labels = labels_at(entry.run, entry.snapshot.grouped(entry.naming))
        self._display.pick_points(labels == entry.run.start.clusters)
        self._display.open_tab("rows")

    def _about_ending(self) -> Notice | None:
        entry, last = self._session.entry, self._session.run.iteration
        if (
            entry.is_answer
            or entry.snapshot.iteration < last
            or not entry.run.ended_by_chance(last)
        ):
            return None
        best, objective = self._analyses.best_cost(entry), entry.run.algorithm.objective
        if best is None or entry.cost - best <= (
            _WELL_BELOW if objective.is_likelihood else 0.02 * best
        ):
            return None
        side = "below" if objective.is_likelihood else "above"
        text = f"This run ended {number(entry.cost - best, 3)} {side} the best fit found."
        search = f"Find {counted(entry.snapshot.mixture.clusters, 'cluster')}"
        return Notice("warning", text, (Remedy(search, self._session.find_best),))

    def _about_labels(self) -> Notice | None:
        source, classes = self._session.source, self._session.dataset.classes
        if not classes or source.spec.hold_labels or source.table.painted:
            return None
        if not source.partly_labelled:
            return None
        labelled = np.count_nonzero(classes.codes >= 0)
        if classes.column in source.unfitted_categories and 2 * labelled > len(classes.codes):
            return None  # one of several columns of words, with some gaps
        known = f"{labelled:,} of {len(classes.codes):,}"
        text = f"{known} rows have a “{classes.column}”. They can be held in their classes."
        remedy = Remedy("Hold labels", partial(self._loader.reselect, hold_labels=True))
        return Notice("info", text, (remedy,))

    def _about_skew(self) -> Notice | None:
        entry = self._session.entry
        # Find clusters keeps the columns' own scales wherever they give the same groups.
        undone = entry.found and "transforms" in entry.found.selection.scope.leaves
        if undone or (entry.plan and entry.plan.scope):
            return None
        if self._session.study.table.bundled or not (skewed := self._session.dataset.skewed):
            return None
        names = listing((f"“{name}”" for name in skewed), 3)
        kinds = " or ".join(sorted({transform.kind for transform in skewed.values()}))
        tail, crowd = ("tails", "crowd") if len(skewed) > 1 else ("tail", "crowds")
        harm = f"{crowd} the rows" if entry.found else "can look like further clusters"
        text = f"The long {tail} of {names} {harm}."
        remedy = Remedy(f"Fit on the {kinds} scale", partial(self._loader.transform, skewed))
        return Notice("info", text, (remedy,))

    def _about_scale(self) -> Notice | None:
        session, algorithm = self._session, self._session.run.algorithm
        by_raw_distance = not (algorithm.objective.is_likelihood or session.run.config.standardize)
        if not (by_raw_distance and (dominant := dominant_column(session.dataset.points))):
            return None
        column, share = dominant
        text = (
            f"“{session.dataset.columns[column]}” has {min(share, 0.999):.1%} of the variance, "
            f"so its scale decides what {algorithm.title} finds."
        )
        remedy = Remedy("Standardize", lambda: session.change(standardize=True))
        return Notice("warning", text, (remedy,))


def _joined(first: Notice | None, second: Notice | None) -> Notice | None:
    """One bar for both, to leave the plots their room."""
    if not (first and second):
        return first or second
    return Notice(first.level, f"{first.text} {second.text}", first.remedies + second.remedies)
