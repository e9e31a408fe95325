"""The probabilities of the levels as bars: a column for each cluster, a line for each level."""

import numpy as np

from ...core.errors import InputError
from ...engine.data.dataset import Dataset
from ...engine.run.snapshot import Snapshot
from ..base.drawing import Drawing
from ..base.marks import Area, Chart, Mark, Text, badge
from ..base.placing import LETTER_WIDTH, LINE_HEIGHT
from ..base.style import Style
from ..base.viewport import UNIT_SQUARE, Viewport
from ..text.wording import percent, shortened
from .parameters import listed_levels

_HEAD, _GAP, _TALLEST = 28, 8, 34  # pixels
_CORNERS = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])


def probabilities_drawing(dataset: Dataset, snapshot: Snapshot, style: Style) -> Drawing:
    if not dataset.categories:
        raise InputError(f"No categories of {dataset.name} are fitted, so it has no probabilities.")
    levels, mixture, theme = listed_levels(dataset.categories), snapshot.mixture, style.theme
    names = [f"{shortened(level.column, 26)}: {shortened(level.name, 18)}" for level in levels]

    def chart(viewport: Viewport) -> Chart:
        shown = min(len(levels), max(1, int((viewport.height - _HEAD) / LINE_HEIGHT)))
        left = min(LETTER_WIDTH * max(map(len, names[:shown])) + _GAP, viewport.width / 2)
        width = (viewport.width - left) / mixture.clusters
        height = min(_TALLEST, (viewport.height - _HEAD) / shown)
        bar, place = np.array([max(1, width - _GAP), 0.76 * height]), viewport.to_data
        marks: list[Mark] = []
        for k in range(mixture.clusters):
            ink, head = theme.cluster(k), place(np.array([left + k * width + 10, _HEAD / 2]))
            marks += badge(head, k, ink, theme.paper)
            own, prior = style.naming.name(k), f"prior {percent(mixture.shares[k])}"
            titles = (f"{own}, {prior}", own) if own else (prior,)
            if title := next((t for t in titles if LETTER_WIDTH * len(t) < width - 26), ""):
                marks.append(Text(head, title, theme.text, (0, 0.5), (14, 0)))
            for line, level in enumerate(levels[:shown]):
                corner = np.array([left + k * width, _HEAD + line * height])
                share = mixture.probabilities[k, level.place]
                marks.append(Area(place(corner + _CORNERS * bar), ink, 0.12))
                marks.append(Area(place(corner + _CORNERS * bar * (share, 1)), ink, 0.85))
        for line, name in enumerate(names[:shown]):
            end = place(np.array([left - _GAP, _HEAD + line * height + bar[1] / 2]))
            marks.append(Text(end, name, theme.text, (1, 0.5)))
        some = f"the first {shown} of {len(levels)}; " if shown < len(levels) else ""
        return Chart("Probabilities", f"{some}a full bar is 1", marks)

    return Drawing(chart, UNIT_SQUARE, theme, words=(*names, *style.naming.names))
