"""Fold width, case and traditional forms, one character for one, so that offsets hold."""

import json
import unicodedata
from functools import cache
from importlib.resources import files

IGNORED = "\0"

# BERT's Chinese vocabulary lacks these marks, and writers use each group interchangeably.
_PUNCTUATION = {
    **dict.fromkeys("“”„「」", '"'),
    **dict.fromkeys("‘’『』", "'"),
    **dict.fromkeys("—–―−‐─", "-"),
    **dict.fromkeys("•・‧", "·"),
    **dict.fromkeys("○◯", "〇"),
    "…": "⋯",
}
_EMOJI = (range(0x1F000, 0x1FB00), range(0x2600, 0x27C0), range(0xFE00, 0xFE10))


@cache
def _simplified() -> dict[str, str]:
    return json.loads((files("eventx_spacy") / "data" / "simplified.json").read_bytes())


def _fold_character(char: str) -> str:
    if char.isspace():
        return " "
    if unicodedata.category(char) in ("Cc", "Cf", "Cs") or any(ord(char) in r for r in _EMOJI):
        return IGNORED
    plain = unicodedata.normalize("NFKC", char).lower()
    if len(plain) == 1:
        char = plain
    return _PUNCTUATION.get(char) or _simplified().get(char, char)


class _Table(dict[int, str]):
    def __missing__(self, code: int) -> str:
        self[code] = _fold_character(chr(code))
        return self[code]


_TABLE = _Table()


def fold(text: str) -> str:
    """Text of the same length. Whitespace is a space; emoji and control codes are IGNORED."""
    return text.translate(_TABLE)


def is_spaced(char: str) -> bool:
    """Whether the character is of a script that puts spaces between words."""
    return char < "\u2e80" or "\uac00" <= char <= "\ud7af"
