"""The text as models read it, with a map back to the user's offsets."""

import re
from array import array
from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import pairwise
from operator import attrgetter, itemgetter
from weakref import WeakKeyDictionary

import numpy as np
from spacy.tokens import Doc

from .folding import IGNORED, fold, is_spaced
from .lines import paragraph_ends
from .sentences import sentence_ends
from .windows import Window, overlapping

WINDOW_SIZE = 320
WINDOW_MARGIN = 90

_GAP = re.compile(f"[ {IGNORED}]+")
_BREAK = re.compile("[\r\n\u2028\u2029]")


class TextView:
    """Folded text, without emoji or any whitespace but one space between words or numbers.

    `offsets[i]` is where character `i` of `text` stands in `source`.
    """

    def __init__(self, source: str) -> None:
        folded = fold(source)
        keep = np.ones(len(source), dtype=bool)
        ends = paragraph_ends(source, folded)[:-1] if _BREAK.search(source) else []
        meant, pieces, done = set(ends), [], 0
        for gap in _GAP.finditer(folded):
            start, end = gap.span()
            pieces.append(folded[done:start])
            keep[start:end] = False
            wraps = start not in meant and bool(_BREAK.search(source, start, end))
            if " " in gap[0] and _separates(
                folded[start - 1 : start], folded[end : end + 1], wraps
            ):
                pieces.append(" ")
                keep[start] = True
            done = end
        self.source = source
        self.text = "".join(pieces) + folded[done:]
        # The same memory twice: one by one, an array's items are several times quicker to read.
        self._offsets = array("q", np.flatnonzero(keep).astype(np.int64).tobytes())
        self.offsets = np.frombuffer(self._offsets, dtype=np.int64)
        # Where each paragraph but the first begins.
        self.paragraph_starts: list[int] = self.offsets.searchsorted(ends).tolist()

    @cached_property
    def sentences(self) -> list[tuple[int, int]]:
        ends = sentence_ends(self.text, lambda i: self.source[self._offsets[i]])
        cuts = sorted({0, *ends, *self.paragraph_starts, len(self.text)})
        trimmed = ((start + (self.text[start] == " "), end) for start, end in pairwise(cuts))
        return [(start, end) for start, end in trimmed if start < end]

    @cached_property
    def windows(self) -> list[Window]:
        """The sentences, with each long one cut into overlapping windows."""
        return [
            window
            for start, end in self.sentences
            for window in overlapping(start, end, size=WINDOW_SIZE, margin=WINDOW_MARGIN)
        ]

    def paragraph_at(self, position: int) -> int:
        return bisect_right(self.paragraph_starts, position)

    def sentence_of(self, start: int, end: int) -> int:
        """The index of the sentence in which a span of the source begins."""
        position = self.to_view(start, end)[0]
        return max(bisect_right(self.sentences, position, key=itemgetter(0)) - 1, 0)

    def window_at(self, position: int) -> int:
        """The index of the window that owns a position of the view."""
        return max(bisect_right(self.windows, position, key=attrgetter("own_start")) - 1, 0)

    def window_of(self, start: int, end: int) -> int:
        """The index of the window in which a span of the source begins."""
        return self.window_at(self.to_view(start, end)[0])

    def read(self, window: Window) -> str:
        return self.text[window.start : window.end]

    def trimmed(self, start: int, end: int) -> tuple[int, int]:
        """An untrained network may put a span's edge on the space between two words."""
        start += end - start > 1 and self.text[start] == " "
        end -= end - start > 1 and self.text[end - 1] == " "
        return start, end

    def to_source(self, start: int, end: int) -> tuple[int, int]:
        return self._offsets[start], self._offsets[end - 1] + 1

    def to_view(self, start: int, end: int) -> tuple[int, int]:
        """The span in the view. It is empty if the view skips all of its characters."""
        first, last = bisect_left(self._offsets, start), bisect_left(self._offsets, end)
        first += first < last and self.text[first] == " "
        last -= first < last and self.text[last - 1] == " "
        return first, last


def _separates(before: str, after: str, wraps: bool) -> bool:
    if not (before and after and is_spaced(before) and is_spaced(after)):
        return False
    # A space parts two numbers, but a line may be wrapped in the middle of one.
    numbers = before in "0123456789%" and after.isdigit() and not wraps
    return before.isalpha() or after.isalpha() or numbers


# A Doc's text never changes, and `Doc.text` joins all of its tokens again on every access.
_texts: WeakKeyDictionary[Doc, str] = WeakKeyDictionary()
_views: WeakKeyDictionary[Doc, TextView] = WeakKeyDictionary()


def remember_text(doc: Doc, text: str) -> Doc:
    _texts[doc] = text
    return doc


def text_of(doc: Doc) -> str:
    return _texts.get(doc) or _texts.setdefault(doc, doc.text)


def share_view(doc: Doc, other: Doc) -> None:
    """Spare `other`, a Doc of the same text, the work of making its own view."""
    _texts[other], _views[other] = text_of(doc), view_of(doc)


def view_of(doc: Doc) -> TextView:
    return _views.get(doc) or _views.setdefault(doc, TextView(text_of(doc)))
