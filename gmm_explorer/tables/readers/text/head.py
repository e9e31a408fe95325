"""The first lines of a text table, on which its layout is judged."""

import io

from ....core.errors import InputError

HEAD_LINES = 400
HEAD_CHARACTERS = 200_000


def head_of(opening: str, above: int) -> list[str]:
    lines: list[str] = []
    characters = 0
    for line in io.StringIO(opening):
        if "\0" in line:
            raise InputError(
                f"line {len(lines) + 1} has a zero byte, as a binary file does; "
                "if it is UTF-16 text, choose the encoding utf-16-le or utf-16-be"
            )
        lines.append(line)
        if len(lines) <= above:
            continue
        characters += len(line)
        if (len(lines) >= above + HEAD_LINES or characters > HEAD_CHARACTERS) and _has_data(lines):
            break
    return lines


def _has_data(lines: list[str]) -> bool:
    """Long blocks of comments must not use up the lines that the layout is judged on."""
    return sum(line.lstrip()[:1] not in "#%/" for line in lines[-100:]) > min(30, len(lines) // 2)
