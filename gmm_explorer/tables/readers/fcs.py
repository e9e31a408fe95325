"""Flow cytometry's FCS files: one row an event, one column a channel."""

import warnings
from dataclasses import replace
from pathlib import Path

from ...core.wording import listing
from ..table import Column, ReadOptions, Table
from .matrices import check_shape, from_columns


def read_fcs(path: Path, options: ReadOptions) -> Table:
    from flowio import FlowData

    with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
        # Many cytometers state the end of their data one byte late.
        data = FlowData(file, ignore_offset_error=True, nextdata_offset=0)
    check_shape(data.event_count, data.channel_count)
    events = data.as_array()
    table = from_columns(data.pnn_labels, map(Column, events.T), len(events), path.name)
    notes = ["The events are on a linear scale, and no compensation is applied."]
    labels = zip(data.pnn_labels, data.pns_labels, strict=True)
    if markers := [f"{name} is {marker}" for name, marker in labels if marker not in ("", name)]:
        notes.append(f"Markers: {listing(markers, len(markers))}.")
    if int(data.text.get("nextdata", 0)):
        notes.append("Only the first of the file's data sets is read.")
    return replace(table, notes=tuple(notes))
