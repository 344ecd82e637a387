"""Find the sentence ends that punctuation marks in a folded view."""

import re
from collections.abc import Callable

from .folding import is_spaced

_STOP = re.compile(r"[。!?؟۔]+|\.+")
_CLOSERS = "”’」』》）)】]»"
_ABBREVIATION = re.compile(
    r"(?<![^\W\d])([a-z]|mrs?|ms|dr|prof|gen|sen|rep|gov|st|inc|corp|co|ltd|no|vs"
    r"|jan|feb|aug|sept?|oct|nov|dec)$"
)


def sentence_ends(text: str, original: Callable[[int], str]) -> list[int]:
    """Where each sentence of the view `text` ends. `original` gives a character as written."""
    ends = [0]
    for stop in _STOP.finditer(text):
        end = stop.end()
        quoted = text[end : end + 1] == '"' and text.count('"', ends[-1], end) % 2 == 1
        end += quoted and original(end) not in "“「"
        while end < len(text) and original(end) in _CLOSERS:
            end += 1
        if stop[0][0] != "." or _is_full_stop(text, stop.start(), end, original):
            ends.append(end)
    return ends[1:]


def _is_full_stop(text: str, dot: int, end: int, original: Callable[[int], str]) -> bool:
    if dot == 0 or end + 1 >= len(text):
        return False
    if not is_spaced(text[dot - 1]):
        return True
    if text[end] != " " or original(end + 1).islower():
        return False
    return not _ABBREVIATION.search(text[max(dot - 6, 0) : dot])
