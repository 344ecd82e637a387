"""Rewrite a labelled document, so that its labels still hold."""

import random
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from decimal import Decimal

from ..annotations.validate import Json, mentions

# For each type and role, the values that the corpus has.
Pool = dict[tuple[str, str], list[str]]
Edit = tuple[int, int, str]


def values_of(data: Json) -> Iterator[tuple[tuple[str, str], str]]:
    for holder in (*data.get("events", ()), *data.get("records", ())):
        for argument in holder["arguments"]:
            if argument["start"] is not None and len(argument["text"]) > 1:
                yield (holder["type"], argument["role"]), argument["text"]


def swap_values(data: Json, pool: Pool, rate: float) -> list[Edit]:
    """Edits that replace some values, wherever they occur, with others of their type and role."""
    text, swaps = data["text"], dict[str, str]()
    for kind, value in values_of(data):
        other = random.choice(pool[kind])
        if random.random() < rate and other not in text and other not in swaps.values():
            swaps.setdefault(value, other)
    if not swaps:
        return []
    matches = list(_any_of(swaps).finditer(text))
    edges = {mention[edge] for mention in mentions(data) for edge in ("start", "end")}
    edges |= {event["trigger"]["start"] + 0.5 for event in data.get("events", ())}
    # A value is kept whole if another label begins or ends inside any of its occurrences.
    cut = {
        match[0]
        for match in matches
        if any(i / 2 in edges for i in range(2 * match.start() + 1, 2 * match.end()))
    }
    return [(*match.span(), swaps[match[0]]) for match in matches if match[0] not in cut]


def restyle_numbers(data: Json) -> list[Edit]:
    """Edits that write 12780000股 as 12,780,000股 or 1,278万股: corpora often normalize them."""
    separator, in_wan = random.choice([",", ",", ""]), random.random() < 0.5
    edges = {mention[edge] for mention in mentions(data) for edge in ("start", "end")}
    edits = []
    for match in re.finditer(r"(?<![\d.,])([0-9]{4,15}(?:\.[0-9]+)?)([股元])", data["text"]):
        number, unit = Decimal(match[1]), match[2]
        if in_wan and number >= 100_000:
            number, unit = (number / 10_000).normalize(), f"万{unit}"
        if edges.isdisjoint(range(match.start() + 1, match.end())):
            edits.append((*match.span(), f"{number:{separator}f}{unit}"))
    return edits


def apply_edits(data: Json, edits: list[Edit]) -> Json:
    """Rewrite the text, and move every mention with it. The edits are in order and cut none."""
    old, pieces, shifts, done = data["text"], [], [0], 0
    for start, end, new in edits:
        pieces += [old[done:start], new]
        shifts.append(shifts[-1] + len(new) - (end - start))
        done = end
    data["text"] = "".join(pieces) + old[done:]
    starts, ends = [start for start, _, _ in edits], [end for _, end, _ in edits]
    for mention in mentions(data):
        mention["start"] += shifts[bisect_right(ends, mention["start"])]
        mention["end"] += shifts[bisect_left(starts, mention["end"])]
        mention["text"] = data["text"][mention["start"] : mention["end"]]
    return data


def repeat_record(data: Json, pool: Pool, key_roles: dict[str, str]) -> None:
    """Copy the sentence that holds a record's key value, with other values, as one more record.

    Only their place tells such records' values apart, which a network that can memorize its few
    documents would otherwise never learn.
    """
    text, record = data["text"], random.choice(data["records"])
    placed = [argument for argument in record["arguments"] if argument["start"] is not None]
    key = next((a for a in placed if a["role"] == key_roles.get(record["type"])), None)
    if key is None:
        return
    sentence = next(m for m in re.finditer(r"[^。\n]*[。\n]*", text) if m.end() > key["start"])
    swaps: dict[str, str] = {}
    for argument in placed:
        value, other = (
            argument["text"],
            random.choice(pool.get((record["type"], argument["role"]), [""])),
        )
        local = value in sentence[0] and (
            argument is key or text.count(value) == sentence[0].count(value)
        )
        if (
            local
            and other not in text
            and other not in swaps.values()
            and (argument is key or random.random() < 0.7)
        ):
            swaps.setdefault(value, other)
    if key["text"] not in swaps or len(sentence[0]) > 250:
        return
    copy = _any_of(swaps).sub(lambda match: swaps[match[0]], sentence[0])
    if not all(value in copy for value in swaps.values()):
        return
    apply_edits(data, [(sentence.end(), sentence.end(), copy)])

    def mention(value: str, start: int) -> Json:
        return {
            "text": value,
            "start": sentence.end() + start,
            "end": sentence.end() + start + len(value),
        }

    arguments = [
        a | mention(swaps[a["text"]], copy.index(swaps[a["text"]]))
        if a["text"] in swaps
        else dict(a)
        for a in record["arguments"]
    ]
    data["records"].append({"type": record["type"], "arguments": arguments})
    if "entities" in data:
        known = _any_of({*swaps.values(), *(entity["text"] for entity in data["entities"])})
        data["entities"] += [
            {"label": "copy", **mention(m[0], m.start())} for m in known.finditer(copy)
        ]


def _any_of(values: Iterable[str]) -> re.Pattern[str]:
    longest_first = "|".join(map(re.escape, sorted(values, key=len, reverse=True)))
    return re.compile(rf"(?<![\d.])(?:{longest_first})")
