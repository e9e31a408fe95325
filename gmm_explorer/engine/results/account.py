"""What a fit found, and what Find clusters chose for it, in sentences."""

from typing import TYPE_CHECKING

from ...core.wording import counted, listing

if TYPE_CHECKING:
    from .result import Outcome

_FEW = 5  # names; the result has them all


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
        noise = _on_noise(outcome)
        rows = "Apart from the noise, the rows" if noise else "The rows"
        return [f"{rows} form one group: no separate clusters were found.", *noise]
    words = {
        "clear": "are clearly separate",
        "overlapping": "are not all clearly separate: some overlap" if count > 2 else "overlap",
        "none": "are slices of one cloud: no separate groups were found",
    }
    return [f"The {count} clusters {words[outcome.separation]}.", *_on_noise(outcome)]


def _on_noise(outcome: "Outcome") -> list[str]:
    points, rows = outcome.dataset.points, outcome.noise_rows
    if not rows.size:
        return []
    share = (
        len(rows) if points.weights is None else points.weights[rows].sum()
    ) / points.total_weight
    amount = "Under 1%" if share < 0.01 else f"{share:.0%}"
    return [f"{amount} of the rows are noise, and in no cluster."]


def _reported(outcome: "Outcome") -> int:
    """Clusters that share a name count as one."""
    return len(outcome.naming.segments(outcome.run.start.clusters))


def on_alternatives(outcome: "Outcome") -> list[str]:
    if not (ks := [score.k for score in outcome.alternatives if score.k > 1]):
        return []
    sizes = " or ".join(map(str, sorted(ks)))
    if is_one_group(outcome) and outcome.run.start.clusters > 1:
        return [f"Other slices have K = {sizes}."]
    if is_one_group(outcome):
        return [f"If you need segments anyway, there are slices with K = {sizes}."]
    # They need not be good: beside plain groups, the runners-up only cut those up.
    return [f"{'Other answers have' if ks[1:] else 'Another answer has'} K = {sizes}."]


def on_treatment(outcome: "Outcome") -> list[str]:
    """Only what Find clusters added to the user's own choices."""
    if not (found := outcome.selection) or not found.answers:
        return []
    dataset, given, sentences = outcome.dataset, found.given, []
    if scales := [t.label(c) for c, t in dataset.transforms.items() if c not in given.transforms]:
        sentences.append(
            f"Find clusters fitted {listing(scales, _FEW)}. The model's means and vars are on "
            f"{'these scales' if scales[1:] else 'this scale'}."
        )
    if dataset.rounding_steps and not given.rounding:
        rounded = listing(dataset.rounding_steps, _FEW)
        sentences.append(f"Find clusters took the rounded values of {rounded} as intervals.")
    if alike := [name for name in dataset.unrelated_columns if name not in given.unrelated]:
        sentences.append(
            f"Find clusters set aside {counted(len(alike), 'column')} for showing no groups or "
            f"restating another, and fitted {'them' if alike[1:] else 'it'} alike in every "
            f"cluster: {listing(alike)}."
        )
    return sentences
