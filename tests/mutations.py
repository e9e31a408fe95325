"""Seeded damage to text, bytes, JSON values and archives."""

import copy
import io
import re
import zipfile

import numpy as np

NUMBERS = ["0", "-1", "1", "2", "257", "0.5", "1e308", "-1e308", "1e-320", "1e999", "nan", "inf"]
NUMBERS += ["99999999", "2147483648", "9" * 25, "9" * 5000, "1,5", "1.234", "²", "٣", "１", "1_0"]
SIGNS = [*"\"',;|\t\n\r #%{}[]()<>/\\=:-+.?@&*\0\x0b\x0c\x1c\x85\xa0\u2028\ufeffé東", "\r\n", '""']
VALUES = [None, True, -1, 0, 1, 3, 0.5, 1e308, 1e-320, 10**9, 10**30, float("nan"), float("inf")]
VALUES += ["", "x", "\ud800", "a\0", [], {}, [[]], [0], [None], ["x"], [[1, 2], [3]], {"x": 1}]
_NUMBER, _WORD = re.compile(r"-?\d+(?:\.\d+)?"), re.compile(r"\w+")


def _swapped(rng, text, pattern, choices):
    if not (found := list(pattern.finditer(text))):
        return text
    start, end = rng.choice(found).span()
    return text[:start] + rng.choice(choices) + text[end:]


def damaged_text(rng, text, words=()):
    """`words` are those that mean something to the parser."""
    for _ in range(rng.choice([1, 1, 2, 3, 6])):
        at = rng.randint(0, rng.choice([len(text), min(len(text), 60)]))
        end, piece = at + rng.choice([1, 2, 10, 80]), rng.choice([*SIGNS, *words])
        lines = text.split("\n")
        line = rng.randrange(len(lines))
        text = rng.choice(
            [
                text[:at] + piece + text[at:],
                text[:at] + piece + text[at + 1 :],
                text[:at] + piece * rng.choice([3, 300, 30_000]) + text[at:],
                text[:at] + text[end:],
                text[:at] + text[at:end] * rng.choice([2, 50]) + text[end:],
                text[:at],
                text.replace(text[at : at + 1] or "\n", piece[:3]),
                "\n".join([*lines[:line], *lines[line + 1 :]]),
                "\n".join([*lines[:line], rng.choice(lines), *lines[line:]]),
                _swapped(rng, text, _NUMBER, NUMBERS),
                _swapped(rng, text, _NUMBER, NUMBERS),
                _swapped(rng, text, _WORD, [*words, *NUMBERS, ""]),
            ]
        )[:200_000]
    return text


def damaged_bytes(rng, content):
    at = rng.randrange(len(content) + 1)
    noise = rng.choice([rng.randbytes(rng.choice([1, 4, 8])), b"\xff" * 4, b"\0" * 4])
    return rng.choice([content[:at], *[content[:at] + noise + content[at + len(noise) :]] * 4])


def damaged_value(rng, value):
    """One entry, at any depth, is replaced, dropped or doubled."""
    if not isinstance(value, dict | list) or not value:
        return rng.choice(VALUES)
    value = copy.copy(value)
    keys = list(value) if isinstance(value, dict) else range(len(value))
    key = rng.choices(keys, [len(str(value[key])) ** 0.6 for key in keys])[0]
    deep = isinstance(value[key], dict | list)
    if (chance := rng.random()) < 0.05:
        del value[key]
    elif chance < 0.08 and isinstance(value, list):
        value.append(value[key])
    else:
        value[key] = (
            damaged_value(rng, value[key]) if deep and chance > 0.15 else rng.choice(VALUES)
        )
    return value


def damaged_array(rng, array):
    changed = array.copy()
    if array.size and array.dtype.kind in "fi":
        odd = [0, -1, 127] if array.dtype.kind == "i" else [0, -1, 1e308, 1e-320, np.nan, np.inf]
        changed.flat[rng.randrange(array.size)] = rng.choice(odd)
    flat = array.ravel()
    others = [flat, flat[:0], flat[1:], array[None], array.T, array.astype(str), np.array(1.5)]
    return changed if rng.random() < 0.6 else rng.choice(others)


def with_damaged_part(rng, content, damage, favoured=""):
    """The ZIP archive with `damage(name, part)` for one part, often one that is `favoured`."""
    with zipfile.ZipFile(io.BytesIO(content)) as old:
        parts = {name: old.read(name) for name in old.namelist()}
    likely = [name for name in parts if re.search(favoured, name)]
    name = rng.choice(likely if rng.random() < 0.7 else list(parts))
    parts[name] = damage(name, parts[name])
    with zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        for name, part in parts.items():
            new.writestr(name, part)
    return file.getvalue()
