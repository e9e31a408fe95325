"""Weka's freer spellings of a line, brought into the one that the ARFF library reads."""

import re

_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
_TOKEN = re.compile(rf"%.*|[{{}},]|{_QUOTED}|[^\s{{}},]++")
_NOT_PLAIN = re.compile(r"[\s%{]")


def without_comment(line: str) -> str:
    """A % inside a word, as in fat%, starts none."""
    starts = (token.start() for token in _TOKEN.finditer(line) if token[0].startswith("%"))
    return line[: next(starts, None)]


def plain_levels(kind: str) -> str:
    return "{" + _with_commas(_TOKEN.findall(kind[1:-1])) + "}"


def plain_row(line: str) -> tuple[str, float | None]:
    """With commas between its cells and no comment, and its weight if it states one."""
    if not _NOT_PLAIN.search(line):
        return line, None
    tokens, weight = _TOKEN.findall(line), None
    if tokens[-1].startswith("%"):
        tokens.pop()
    if len(tokens) > 3 and (tokens[-3], tokens[-1]) == ("{", "}"):
        weight = float(tokens[-2])
        del tokens[-4 if tokens[-4] == "," else -3 :]
    if tokens[:1] != ["{"] or tokens[-1] != "}":
        return _with_commas(tokens) or "?", weight
    cells = [token for token in tokens[1:-1] if token != ","]
    return "{" + ",".join(map(" ".join, zip(cells[::2], cells[1::2], strict=True))) + "}", weight


def _with_commas(tokens: list[str]) -> str:
    """Spaces and tabs separate as a comma does. Two commas in a row keep their gap."""
    pairs = zip([",", *tokens], tokens, strict=False)
    return "".join(token if "," in (before, token) else f",{token}" for before, token in pairs)
