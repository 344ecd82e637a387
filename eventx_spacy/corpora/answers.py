"""Find the offsets of answers that are given as strings."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..errors import EventxError
from ..text.folding import fold
from .build import event, mention, sorted_arguments
from .source import Json

_NUMBER = re.compile(
    r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:[.．]\d+)?[万亿]*"
    r"|[一二两三四五六七八九]?(?:[十百千万亿零]+[一二两三四五六七八九]?)+"
)
# Names begin and end with these characters too: 周三万科 holds no number.
_STARTS_NUMBER = re.compile(r"[\d一二两三四五六七八九十]")
_ENDS_NUMBER = re.compile(r"\d[万亿]*$|^[一二两三四五六七八九十百千万亿零]+$")
_CLAUSE = 10  # a comma sets two words as far apart as so many characters


class Placing(NamedTuple):
    """Arguments around one anchor, and how far from it they lie in all."""

    sentences: int
    characters: int
    anchor: Json
    arguments: list[Json]


def occurrences(text: str, answer: str) -> list[Json]:
    """Where it stands as written or, failing that, in another width. Never inside a number."""
    if not (answer := answer.strip()):
        return []
    inside = {i for n in _NUMBER.finditer(text) for i in range(n.start() + 1, n.end())}
    no_start = inside if _STARTS_NUMBER.match(answer) else ()
    no_end = inside if _ENDS_NUMBER.search(answer) else ()
    for within, wanted in ((text, answer), (fold(text), fold(answer))):
        starts = (match.start() for match in re.finditer(f"(?={re.escape(wanted)})", within))
        if whole := [i for i in starts if i not in no_start and i + len(answer) not in no_end]:
            return [mention(text, start, start + len(answer)) for start in whole]
    return []


def _distance(text: str, one: Json, other: Json) -> tuple[int, int]:
    between = text[min(one["end"], other["end"]) : max(one["start"], other["start"])]
    clauses = sum(map(between.count, "，,；;"))
    return sum(map(between.count, "。！？!?\n")), len(between) + _CLAUSE * clauses


def placings(
    text: str, anchors: Sequence[Json], answers: Sequence[tuple[str, Sequence[Json]]]
) -> list[Placing]:
    """For each anchor, the nearest of each role's occurrences. The closest-knit comes first."""
    found = []
    for anchor in anchors:
        sentences, characters, arguments = 0, 0, []
        for role, places in answers:
            (stops, gap), i = min((_distance(text, anchor, p), i) for i, p in enumerate(places))
            sentences, characters = sentences + stops, characters + gap
            if (argument := {"role": role, **places[i]}) not in arguments:
                arguments.append(argument)
        found.append(Placing(sentences, characters, anchor, sorted_arguments(arguments)))
    return sorted(found, key=lambda placing: (placing.sentences, placing.characters))


def _on_their_own(text: str, places: list[Json], every: list[Json]) -> list[Json]:
    """Not the 腾讯 of the answer 腾讯音乐, if the sentence has another."""

    def is_inside(place: Json) -> bool:
        return any(
            o != place and o["start"] <= place["start"] and place["end"] <= o["end"] for o in every
        )

    free = [place for place in places if not is_inside(place)]
    return [p for p in places if p in free or all(_distance(text, p, o)[0] for o in free)]


def event_placings(text: str, trigger: str, answers: Mapping[str, Sequence[str]]) -> list[Placing]:
    """One for each occurrence of the trigger."""
    given = [("trigger", trigger)]
    given += [(role, a) for role, strings in answers.items() for a in strings if a.strip()]
    found = [(role, occurrences(text, answer)) for role, answer in given]
    missing = [
        f"the {role} {answer!r} is "
        + ("only part of a number in" if answer.strip() and answer.strip() in text else "not in")
        + " the text"
        for (role, answer), (_, places) in zip(given, found, strict=True)
        if not places
    ]
    if missing:
        raise EventxError("; ".join(missing))
    every = [place for _, places in found for place in places]
    found = [(role, _on_their_own(text, places, every)) for role, places in found]
    return placings(text, found[0][1], found[1:])


def place_answers(
    text: str,
    kind: str,
    trigger: str,
    answers: Mapping[str, Sequence[str]],
    status: str | None = None,
) -> Json:
    """An event in the JSON format, from its trigger and each role's answers as strings."""
    best = event_placings(text, trigger, answers)[0]
    return event(kind, best.anchor, best.arguments, status)
