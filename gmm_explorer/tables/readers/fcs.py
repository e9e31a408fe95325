"""Flow cytometry's FCS files, and Coulter's .lmd: one row an event, one column a channel."""

import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.wording import counted, listing
from ..table import Column, ReadOptions, Table, part_note, pick_part
from .fcs_events import read_events
from .matrices import from_columns

_CLOCK = re.compile(r"time([ _-]?(stamp|[lm]sw|\d))?|hdr-t", re.IGNORECASE)
_MOST_DATA_SETS = 1536  # the wells of the largest plate
_WORST_CONDITION = 1e10


class _Spillover(NamedTuple):
    """Row i of the matrix is what the dye of channel i gives in each of the channels."""

    channels: list[int]
    matrix: Floats


def read_fcs(path: Path, options: ReadOptions) -> Table:
    sets = _data_sets(path)
    versions = _versions(sets)
    parts = tuple(versions)
    part = parts[0]
    if options.table is not None and parts[1:]:
        part = pick_part(options.table, parts, "it", "table")
    offset, spillover, said = versions[part]
    data = sets[offset]
    names = [data.channels[n]["pnn"] for n in range(1, data.channel_count + 1)]
    with np.errstate(all="ignore"):
        channels, surplus = read_events(path, offset, data)
        if spillover:
            seen = np.array([channels[at] for at in spillover.channels])
            own = np.linalg.inv(spillover.matrix).T @ seen
            for at, values in zip(spillover.channels, own, strict=True):
                channels[at] = values
    if data.time_index is not None:
        channels[data.time_index] *= float(data.text.get("timestep", "").strip() or 1)
    table = from_columns(names, map(Column, channels), data.event_count, path.name)
    notes = [f"The events are on a linear scale, and {said}."]
    labels = zip(names, data.pns_labels, strict=False)
    if markers := [f"{name} is {m}" for name, m in labels if m.strip() not in ("", name)]:
        notes.append(f"Markers: {listing(markers, len(markers))}.")
    if surplus:
        notes.append(f"Room for {counted(surplus, 'event')} beyond $TOT is ignored as padding.")
    if options.table is None:
        notes += part_note(part, parts, "table")
    clocks = tuple(table.names[at] for at in _clocks(data.text, names))
    table = replace(table, notes=tuple(notes), clocks=clocks)
    return replace(table, parts=parts, part=part) if parts[1:] else table


def _data_sets(path: Path) -> dict[int, Any]:
    """The keywords of each, by its place in the file. A damaged one ends the chain."""
    from flowio import FlowData

    sets: dict[int, Any] = {}
    offset = 0
    while len(sets) < _MOST_DATA_SETS:
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            if not sets and file.read(3) != b"FCS":
                raise InputError("it is no FCS file: it does not begin with “FCS”")
            try:
                sets[offset] = data = FlowData(
                    file, ignore_offset_discrepancy=True, only_text=True, nextdata_offset=offset
                )
            except Exception:  # FlowIO raises many kinds
                if sets:
                    break
                raise
        if (step := int(data.text.get("nextdata", 0))) <= 0:
            break
        offset += step
    return sets


def _versions(sets: Mapping[int, Any]) -> dict[str, tuple[int, _Spillover | None, str]]:
    """The tables on offer: where each begins, what compensates it, and the words for that."""
    versions: dict[str, tuple[int, _Spillover | None, str]] = {}
    for number, (offset, data) in enumerate(sets.items(), 1):
        name, said = f"data set {number}", "no compensation is applied"
        if keyword := _earlier_compensation(data.text):
            said = f"{keyword} is not applied: it records compensation done during acquisition"
        try:
            spillover = _spillover(data.text, data.pnn_labels)
        except InputError as error:
            spillover, said = (
                None,
                f"no compensation is applied: the file's spillover matrix {error}",
            )
        if spillover:
            done = (
                f"{len(spillover.channels)} channels are compensated by the file's spillover matrix"
            )
            versions[name if len(sets) > 1 else "compensated"] = offset, spillover, done
            name = f"{name} uncompensated" if len(sets) > 1 else "uncompensated"
        versions[name] = offset, None, said
    return versions


def _earlier_compensation(text: Mapping[str, str]) -> str | None:
    """FCS 3.0 and 2.0 record what was done during acquisition, so it must not be done again."""
    if text.get("comp", "").strip():
        return "$COMP"
    return "$DFCiTOj" if any(re.fullmatch(r"dfc\d+to\d+", key) for key in text) else None


def _spillover(text: Mapping[str, str], names: Sequence[str]) -> _Spillover | None:
    """None if the file has none, or one that changes nothing."""
    stated = text.get("spillover", "").strip() or text.get("spill", "").strip()
    first, *cells = (cell.strip() for cell in stated.split(","))
    if not cells:
        return None
    try:
        size = int(first)
        matrix = np.array(cells[size:], float).reshape(size, size)
    except ValueError:
        raise InputError("is faulty") from None
    if np.array_equal(matrix, np.eye(size)):
        return None
    # Some instruments give the channels' numbers in place of their names.
    places = {str(at + 1): at for at in range(len(names))}
    places |= {name.strip(): at for at, name in enumerate(names)}
    if absent := [f"“{name}”" for name in cells[:size] if name not in places]:
        raise InputError(f"names channels that it lacks ({listing(absent)})")
    channels = [places[name] for name in cells[:size]]
    sound = len(set(channels)) == size and np.isfinite(matrix).all()
    if not (sound and np.linalg.cond(matrix) < _WORST_CONDITION):
        raise InputError("has no inverse")
    return _Spillover(channels, matrix)


def _clocks(text: Mapping[str, str], names: Sequence[str]) -> list[int]:
    return [
        at
        for at, name in enumerate(names)
        if _CLOCK.fullmatch(name.strip()) or text.get(f"p{at + 1}type", "").lower() == "time"
    ]
