"""The order of a rating scale's words. All are given as `level_key` spells them."""

import re
from collections.abc import Collection
from functools import lru_cache

# Each from weak to strong. The empty one is the word by itself.
_DEGREES = (
    "not at all|not|not very|not so|not too|a little|slightly|mildly|tend to|partly|somewhat|rather"
    "|fairly|moderately|mostly|quite||much|very|highly|strongly|very strongly|definitely|extremely"
    "|totally|completely"
)
_OPPOSITES = (
    "disagree/agree|dissatisfied/satisfied|unsatisfied/satisfied|unlikely/likely|unhappy/happy"
    "|unimportant/important|disapprove/approve|oppose/support|oppose/favor|oppose/favour"
    "|dislike/like|difficult/easy|uncomfortable/comfortable|unhelpful/helpful|untrue/true"
    "|inaccurate/accurate|ineffective/effective|unfavorable/favorable|unfamiliar/familiar"
    "|worse/better|negative/positive|unacceptable/acceptable"
)
_MIDDLE = r"neutral|undecided|(about )?the same|no change|neither( .+ n?or .+)?"
_LADDERS = (
    "never|none of the time|almost never|hardly ever|very rarely|rarely|seldom|not often"
    "|a little of the time|once in a while|occasionally"
    "|sometimes|some of the time|about half the time|fairly often|often|frequently|very often"
    "|very frequently|usually|most of the time|almost always|always|all of the time|all the time",
    "never|less than once a year|yearly|once a year|a few times a year|less than once a month"
    "|monthly or less|monthly|once a month|2-4 times a month|a few times a month"
    "|less than once a week|weekly|once a week|2-3 times a week|a few times a week"
    "|several times a week|4 or more times a week|daily|every day|once a day|several times a day",
    "not at all|several days|more than half the days|nearly every day",
    "not at all|very little|a little|slightly|somewhat|moderately|a moderate amount|quite a bit"
    "|a lot|very|very much|a great deal|extremely",
    "terrible|very poor|very bad|poor|bad|below average|fair|neutral|ok|okay|acceptable|average"
    "|above average|good|very good|great|excellent|outstanding",
)


def in_order(words: Collection[str]) -> list[str]:
    """From low to high, with the mirror image of each step. Empty if any word is not known."""
    return list(_as_given(tuple(words)))


@lru_cache(64)  # a survey has the same answers in every column
def _as_given(words: tuple[str, ...]) -> list[str]:
    usual = {_usual(word): word for word in words}
    distinct = len(usual) == len(set(words))
    return [usual.get(step, step) for step in _in_order(usual)] if distinct else []


def _usual(word: str) -> str:
    """With the degree first, unlike “agree_strongly” and “not confident at all”."""
    word = re.sub(r"^not (.+) at all$", r"not at all \1", word.replace("_", " "))
    return re.sub(rf"^((?:dis)?(?:agree|like|approve)) ({_DEGREES})$", r"\2 \1", word)


def _in_order(words: Collection[str]) -> list[str]:
    for ladder in (text.split("|") for text in _LADDERS):
        if set(words) <= set(ladder):
            return sorted(words, key=ladder.index)
    middle = [word for word in words if re.fullmatch(_MIDDLE, word)]
    parts = {word: _parts(word) for word in words if word not in middle}
    stems, rank = {stem for _, stem in parts.values()}, _DEGREES.split("|").index
    degrees = sorted({degree for degree, _ in parts.values()}, key=rank)
    denied = any(degree.startswith("not") for degree in degrees)
    if len(middle) > 1 or not parts:
        return []
    for low, high in (pair.split("/") for pair in _OPPOSITES.split("|")):
        if stems <= {low, high} and not denied:
            below = (f"{degree} {low}".strip() for degree in reversed(degrees))
            return [*below, *middle, *(f"{degree} {high}".strip() for degree in degrees)]
    if len(stems) > 1 or (middle and not denied):
        return []
    steps = sorted(parts, key=lambda word: rank(parts[word][0]))
    against = sum(step.startswith("not ") for step in steps)
    return [*steps[:against], *middle, *steps[against:]]


def _parts(word: str) -> tuple[str, str]:
    """The degree and what it qualifies, as in “very likely”."""
    degree = max((d for d in _DEGREES.split("|") if word.startswith(f"{d} ")), key=len, default="")
    return degree, word.removeprefix(degree).strip()
