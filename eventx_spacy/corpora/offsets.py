"""Annotation tools count characters in different ways. These map their offsets to Python's."""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate

import regex

from ..errors import EventxError
from .build import mention
from .source import Json

Offsets = dict[int, int]


def _counted(widths: Iterable[int]) -> Offsets:
    # Where a character counts for nothing, an offset falls before it.
    found: Offsets = {}
    for index, offset in enumerate(accumulate(widths, initial=0)):
        found.setdefault(offset, index)
    return found


def code_points(text: str) -> Offsets:
    return _counted(1 for _ in text)


def utf16(text: str) -> Offsets:
    return _counted(1 + (char > "\uffff") for char in text)


def graphemes(text: str) -> Offsets:
    return dict(enumerate(accumulate(map(len, regex.findall(r"\X", text)), initial=0)))


def crlf_as_one(text: str, *, wide: bool = False) -> Offsets:
    return _counted(
        0 if char == "\r" and text[i + 1 : i + 2] == "\n" else 1 + (wide and char > "\uffff")
        for i, char in enumerate(text)
    )


def after_bom(text: str) -> Offsets:
    return {offset + 1: index for offset, index in code_points(text).items()}


UNITS: dict[str, Callable[[str], Offsets]] = {
    "utf-16": utf16,
    "code-points": code_points,
    "graphemes": graphemes,
}
_READINGS: dict[str, Callable[[str], Offsets]] = {
    "": code_points,
    "documents whose offsets count UTF-16 units": utf16,
    "documents whose offsets count CRLF as one": crlf_as_one,
    "documents whose offsets count UTF-16 units, and CRLF as one": lambda t: crlf_as_one(
        t, wide=True
    ),
    "documents whose offsets count a byte order mark": after_bom,
}

# What a file says of one span: its fragments, and its text with the fragments joined by a space.
Claim = tuple[Sequence[tuple[int, int]], str | None]


def _found(text: str, offsets: Offsets, claim: Claim) -> str | None:
    if not all(start in offsets and end in offsets for start, end in claim[0]):
        return None
    return " ".join(text[offsets[start] : offsets[end]] for start, end in claim[0])


def holds(text: str, offsets: Offsets, claim: Claim) -> bool:
    actual = _found(text, offsets, claim)
    return actual is not None and (claim[1] is None or actual.split() == claim[1].split())


def fit(text: str, claims: Sequence[Claim]) -> tuple[Offsets, str]:
    """The way of counting under which most spans hold their text, and what repair that was."""
    tried = []
    for repair, reading in _READINGS.items():
        offsets = reading(text)
        tried.append((sum(not holds(text, offsets, claim) for claim in claims), offsets, repair))
        if not tried[-1][0]:
            break
    return min(tried, key=lambda one: one[0])[1:]


def claimed(text: str, offsets: Offsets, claim: Claim) -> Json:
    """The span, from its first start to its last end, if it holds what the file says."""
    start, end = min(claim[0])[0], max(claim[0])[1]
    if holds(text, offsets, claim):
        return mention(text, offsets[start], offsets[end])
    actual = _found(text, offsets, claim)
    holding = "lies past the text" if actual is None else f"holds {actual!r}, not {claim[1]!r}"
    raise EventxError(
        f"the span {start}–{end} {holding}. "
        "Were the text's line ends, spaces or blank lines changed after it was labelled?"
    )
