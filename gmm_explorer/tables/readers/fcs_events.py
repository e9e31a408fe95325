"""The DATA segment of an FCS file. FlowIO's own decoding gives garbage for several lawful forms."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ...core.arrays import Floats, Integers
from ...core.errors import InputError
from ...core.progress import checkpoint
from .matrices import check_shape

_BITS = {"I": range(8, 65, 8), "F": (32,), "D": (64,)}


def read_events(path: Path, offset: int, data: Any) -> tuple[list[Floats], int]:
    """Each channel on a linear scale, and the number of whole events that $TOT leaves over.

    `data` is FlowIO's reading of the keywords of the data set that begins at `offset`.
    """
    text, count = data.text, data.event_count
    if (mode := text.get("mode", "L").strip().upper()) != "L":
        raise InputError(f"it holds histograms ($MODE is {mode}), not a list of events")
    if count < 1:
        raise InputError("it holds no events")
    check_shape(count, data.channel_count)
    order = _byte_order(text["byteord"])
    layout = [_layout(text, number) for number in range(1, data.channel_count + 1)]
    width = sum(size for _, size in layout)
    first, last = _segment(data)
    # Many cytometers state the end of their data one byte off.
    room = min(last - first + 2, path.stat().st_size - offset - first)
    if room < count * width:
        held = max(0, room // width)
        raise InputError(f"it is cut off: $TOT states {count:,} events, but it holds {held:,}")
    events = np.fromfile(path, np.uint8, count * width, offset=offset + first).reshape(count, -1)
    channels, at = [], 0
    for number, (kind, size) in enumerate(layout, 1):
        checkpoint(number / len(layout))
        facts = data.channels[number]
        values = _decoded(events[:, at : at + size], kind, order, facts["pnr"])
        channels.append(_linear(values, facts))
        at += size
    return channels, room // width - count


def _byte_order(stated: str) -> str:
    places = "".join(stated.split()).split(",")
    rising = [str(place) for place in range(1, len(places) + 1)]
    if places not in (rising, rising[::-1]):
        raise InputError(
            f"its byte order ($BYTEORD) is {stated.strip()}; only 1,2,3,4 and 4,3,2,1 are read"
        )
    return "<" if places == rising else ">"


def _layout(text: Mapping[str, str], number: int) -> tuple[str, int]:
    """A channel's type, and its width in bytes."""
    key = f"p{number}datatype" if f"p{number}datatype" in text else "datatype"
    kind, bits = text[key].strip().upper(), text[f"p{number}b"].strip()
    if kind not in _BITS:
        raise InputError(f"its ${key.upper()} is {kind}; only I, F and D are read")
    if not bits.isdecimal() or int(bits) not in _BITS[kind]:
        raise InputError(f"numbers of type {kind} with {bits} bits ($P{number}B) are not read")
    return kind, int(bits) // 8


def _segment(data: Any) -> tuple[int, int]:
    """The header has zeros where its eight digits are too few."""
    header = data.header["data_start"], data.header["data_stop"]
    text = int(data.text.get("begindata", 0)), int(data.text.get("enddata", 0))
    if data.version == "2.0" or not text[0]:
        text = header
    if header[0] not in (0, text[0]) or text[0] <= 0:
        raise InputError(
            f"its header puts the data at byte {header[0]:,}, and $BEGINDATA at {text[0]:,}"
        )
    return text[0], max(header[1], text[1])


def _decoded(cells: Integers, kind: str, order: str, value_range: float) -> Floats:
    size = cells.shape[1]
    if kind != "I":
        return np.ascontiguousarray(cells).view(f"{order}f{size}")[:, 0].astype(np.float64)
    wide = np.zeros((len(cells), 8), np.uint8)
    wide[:, :size] = cells if order == "<" else cells[:, ::-1]
    # The bits above the range are the instrument's own flags.
    bits = min(64, (int(value_range) - 1).bit_length()) if value_range > 1 else 64
    return np.asarray(wide.view("<u8")[:, 0] & np.uint64(2**bits - 1), np.float64)


def _linear(values: Floats, facts: Mapping[str, Any]) -> Floats:
    decades, at_zero = facts["pne"]
    if decades > 0:
        values = at_zero * 10 ** (decades * values / facts["pnr"])
    return np.asarray(values / (facts["png"] or 1.0))
