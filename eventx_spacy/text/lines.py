"""Tell a line break that a writer meant from one where a printer or an editor ran out of room.

Two kinds of evidence are added up, as log odds of a wrap: the layout of the lines around, and how
much the characters on the two sides look like an end and a beginning.
"""

import re
import zlib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from .folding import IGNORED, is_spaced

SEAM_ROWS, SEAM_SCALE = 65521, 16

_LINE = re.compile(r"([^\r\n\u2028\u2029]*)(\r\n|[\r\n\u2028\u2029]|$)")
_SKIPPED = re.compile(f"[ {IGNORED}]")
_ENDED = re.compile(r"""[。!?.؟۔⋯]["')》】]*$""")
_STOP = re.compile(r"[。؟۔]|\.(?!\d)")
_NEEDS_MORE, _CANNOT_BEGIN = tuple(",、(《【"), tuple(",、。;:!?)》】%")
_NEAR = 3  # lines on each side
_NARROWEST, _WIDEST = 23, 200  # columns of wrapped text
_REGULAR = 3


class _Line(NamedTuple):
    text: str  # folded and stripped
    end: int  # in the source
    length: int
    columns: int


def seam_rows(before: str, after: str) -> list[int]:
    """The features of a seam, from two folded characters on each side."""
    one, other = before[-1], after[0]
    parts = (
        f"{one}|",
        f"{before[-2:]}|",
        f"|{other}",
        f"|{after[:2]}",
        f"{one}|{other}",
        f"{before[-2:]}|{other}",
        f"{one}|{after[:2]}",
    )
    return [zlib.crc32(re.sub(r"\d", "0", part).encode()) % SEAM_ROWS for part in parts]


@cache
def _seam_weights() -> np.ndarray:
    data = (files("eventx_spacy") / "data" / "seams.bin").read_bytes()
    return np.frombuffer(data, dtype=np.int8) / SEAM_SCALE


def _wording(line: _Line, following: _Line) -> float:
    before, after = (_SKIPPED.sub("", text) for text in (line.text[-4:], following.text[:4]))
    if not (before and after) or (
        before[-1].isalpha() and is_spaced(before[-1]) and is_spaced(after[0])
    ):
        return 0.0
    return float(_seam_weights()[seam_rows(before, after)].sum())


def _layout(lines: list[_Line], i: int) -> float:
    line, near = lines[i], lines[max(i - _NEAR, 0) : i + _NEAR + 1]
    # A word that would not have fitted leaves a gap. Text is cut by columns, or by characters.
    word = re.match(r"[^\s\u2e80-\U0010ffff]*", lines[i + 1].text)
    slack = 2 + (len(word[0]) if word else 0)
    alike = sum(
        other.length == line.length or abs(other.columns - line.columns) <= 1
        for other in near
        if other is not line
    )
    is_full = (_NARROWEST if alike < _NEAR else _NARROWEST / 3) < line.columns <= _WIDEST and (
        line.columns + slack >= 0.92 * max(other.columns for other in near)
        or line.length + slack / 2 >= max(other.length for other in near)
    )
    # Prose comes to a full stop. A list of headlines or a menu does not.
    ahead = lines[i : i + (4 * _NEAR if is_full else 2)]
    is_prose = any(_STOP.search(other.text) for other in ahead)
    closes = bool(_ENDED.search(lines[i + 1].text)) or lines[i + 1].text.endswith((":", ";"))
    has_clauses = "," in line.text or "。" in line.text[:-1]
    if is_full and (is_prose or closes or alike > _NEAR):
        return 0.5 + 1.5 * has_clauses + 3 * min(alike, 2)
    return (-1 if has_clauses else -4.5) - 4 * (not is_prose)


def _is_wrap(lines: list[_Line], i: int, source: str) -> bool:
    line, following = lines[i], lines[i + 1]
    if line.text.endswith(_NEEDS_MORE) or following.text.startswith(_CANNOT_BEGIN):
        return True
    if _ENDED.search(line.text) and not re.search(r"\d\.$", line.text):
        return _layout(lines, i) >= _REGULAR
    first = source[following.end - following.length]
    if first.islower() and is_spaced(line.text[-1]):
        return True
    return _layout(lines, i) + _wording(line, following) > 0


def _blocks(source: str, folded: str) -> Iterator[list[_Line]]:
    """Runs of lines with no blank line, indent or table row among them."""
    block: list[_Line] = []
    for match in _LINE.finditer(source):
        start, end = match.span(1)
        text = folded[start:end].rstrip(" " + IGNORED)
        end, text = start + len(text), text.lstrip(" " + IGNORED)
        alone = "\t" in match[1].strip()
        if alone or not text or match[1].startswith("\u3000"):
            yield block
            block = []
        if text:
            # GB18030 gives two bytes to what is two columns wide.
            columns = len(source[end - len(text) : end].encode("gb18030", "replace"))
            block.append(_Line(text, end, len(text), columns))
        if alone or match[2] == "\u2029":
            yield block
            block = []
    yield block


def paragraph_ends(source: str, folded: str) -> list[int]:
    """The end of each line whose break is meant, and is not a wrap."""
    return [
        line.end
        for lines in _blocks(source, folded)
        for i, line in enumerate(lines)
        if i + 1 == len(lines) or not _is_wrap(lines, i, source)
    ]
