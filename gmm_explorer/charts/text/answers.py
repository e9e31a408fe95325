"""What Find clusters found and did, in words."""

from ...core.wording import counted, listing
from ...engine.data.dataset import Treatment
from ...engine.data.points import Points
from ...engine.model.covariance import COVARIANCE_MODELS
from ...engine.model.mixture import Mixture
from ...engine.optimise.degeneracy import Degeneracy, degeneracies
from ...engine.select.criteria import Score
from ...engine.select.selection import Selection

SEPARATIONS = {
    "clear": "The clusters are clearly apart",
    "overlapping": "Some clusters overlap",
    "none": "These are slices of one cloud",
}
SPIKE = "has a spike, as on tied values, so its likelihood depends on the rounding"


def answer_title(k: int, sliced: bool) -> str:
    return "One group" if k == 1 else counted(k, "slice" if sliced else "cluster")


def verdict(k: int, separation: str, chosen: bool, noisy: bool) -> str:
    """`chosen` is whether K was left to Find clusters."""
    noise = " and noise" * noisy
    if k == 1 and chosen:
        return f"One group{noise}: no sign of separate clusters."
    if k == 1:
        return f"Fitted as one group{noise}."
    if separation == "none":
        return f"{k} slices of one cloud{noise}, not separate groups."
    overlap = "some of which overlap" if k > 2 else "which overlap"
    how = "clearly apart" if separation == "clear" else overlap
    return f"{'Found' if chosen else 'Fitted'} {k} clusters, {how}{noise and f',{noise}'}."


def treatments(given: Treatment, taken: Treatment) -> tuple[str, str, dict[str, str]]:
    """What Find clusters chose, the same without the names, and the way back for each part."""
    scales = [how.label(n) for n, how in taken.transforms.items() if n not in given.transforms]
    aside = [f"“{name}”" for name in taken.unrelated if name not in given.unrelated]
    whole, brief, ways = [], [], {}
    if scales:
        whole.append(f"Fitted as {listing(scales)}.")
        brief.append(f"{counted(len(scales), 'column')} rescaled")
        ways["transforms"] = "Undo scales"
    if aside:
        whole.append(f"Set aside as adding nothing: {listing(aside)}.")
        brief.append(f"{len(aside) if scales else counted(len(aside), 'column')} set aside")
        ways["unrelated"] = "Undo set-aside"
    if taken.rounding and not given.rounding:
        whole.append("Rounded values count as intervals.")
        brief.append("some as intervals" if brief[1:] else "rounded values as intervals")
        ways["rounding"] = "Take as exact"
    reason = " as adding nothing" * (list(ways) == ["unrelated"])
    return " ".join(whole), f"{', '.join(brief).capitalize()}{reason}.", ways


def spikes(mixture: Mixture, points: Points) -> list[Degeneracy]:
    """With rows enough such a fit may win, but it is not thereby a better account of them."""
    return [fault for fault in degeneracies(mixture, points) if fault.kind == "collapsed"]


def bic_remark(won: Score, found: Selection, noisy: bool = False, spiked: bool = False) -> str:
    """Beside the answer of Find clusters, also while one of its alternatives is on screen.
    `noisy` and `spiked` are whether the fit that `won` has noise, and a spike."""
    answer, mixture = found.best
    k, treated = answer.k, found.treatments[answer.k] != found.given
    same_model = won.covariance == answer.covariance or k == 1 or not mixture.dimensions
    if won.k == k and same_model and not treated and noisy == bool(mixture.noise):
        return "BIC agrees with Find clusters."
    model = f"{COVARIANCE_MODELS[won.covariance].title} with " * bool(mixture.dimensions)
    text = f"Of these, BIC prefers {model}K = {won.k}" + " and noise" * noisy
    text += ", on the columns as they are." if treated else "."
    if spiked:
        return f"{text} That fit {SPIKE}."
    if won.k == k:
        return f"{text} Find clusters has the same K."
    if answer.bic < won.bic:  # its K, scales or bystanders are not in the table
        return f"{text} The fit of Find clusters has a lower BIC still: {answer.bic:,.0f}."
    return f"{text} It judges density; Find clusters seeks groups."
