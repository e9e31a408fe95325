"""What a fit found, and what Find clusters chose for it, in sentences."""

from typing import TYPE_CHECKING

from ...core.wording import counted, listing

if TYPE_CHECKING:
    from .result import Outcome


def account(outcome: "Outcome") -> list[str]:
    return [*on_separation(outcome), *on_alternatives(outcome), *on_treatment(outcome)]


def is_one_group(outcome: "Outcome") -> bool:
    """One cluster that the user asked for says nothing about the data."""
    found = outcome.selection
    return found is not None and found.answers[:1] == (1,) and found.scope.ks != (1,)


def are_slices(outcome: "Outcome") -> bool:
    return _reported(outcome) > 1 and outcome.separation == "none"


def on_separation(outcome: "Outcome") -> list[str]:
    if not outcome.run.converged_at(outcome.iteration):
        return []
    if (count := _reported(outcome)) == 1:
        if outcome.run.start.clusters > 1 or not is_one_group(outcome):
            return []
        rows = "Apart from any noise, the rows" if outcome.run.start.noise else "The rows"
        return [f"{rows} form one group: no separate clusters were found."]
    words = {
        "clear": "are clearly separate",
        "overlapping": "are not all clearly separate: some overlap",
        "none": "are slices of one cloud: no separate groups were found",
    }
    return [f"The {count} clusters {words[outcome.separation]}."]


def _reported(outcome: "Outcome") -> int:
    """Clusters that share a name count as one."""
    return len(outcome.naming.segments(outcome.run.start.clusters))


def on_alternatives(outcome: "Outcome") -> list[str]:
    ks = [score.k for score, _ in outcome.alternatives]
    if not (ks := [k for k in ks if k > 1]):
        return []
    sizes = " or ".join(map(str, ks))
    if is_one_group(outcome):
        return [f"If you need segments anyway, good slices have K = {sizes}."]
    return [f"{'Other good answers have' if ks[1:] else 'Another good answer has'} K = {sizes}."]


def on_treatment(outcome: "Outcome") -> list[str]:
    """Only what Find clusters added to the user's own choices."""
    if not (found := outcome.selection) or not found.answers:
        return []
    dataset, given, sentences = outcome.dataset, found.given, []
    if scales := [t.label(c) for c, t in dataset.transforms.items() if c not in given.transforms]:
        sentences.append(
            f"Find clusters fitted {listing(scales)}. The model's means and vars are on "
            f"{'these scales' if scales[1:] else 'this scale'}."
        )
    if dataset.rounding_steps and not given.rounding:
        rounded = listing(dataset.rounding_steps)
        sentences.append(f"Find clusters took the rounded values of {rounded} as intervals.")
    if alike := [name for name in dataset.unrelated_columns if name not in given.unrelated]:
        sentences.append(
            f"Find clusters saw no groups in {counted(len(alike), 'column')}, and fitted "
            f"{'them' if alike[1:] else 'it'} alike in every cluster: {listing(alike)}."
        )
    return sentences
