"""Tags and heads for each character of the view, from whichever parser set them on the Doc."""

from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

import numpy as np
from spacy.strings import get_string_id
from spacy.tokens import Doc

from ..text import view_of

NO_PARSE, WORD_GOES_ON, WORD_ENDS = range(3)


class Parse(NamedTuple):
    """All shapes: (characters,)."""

    tags: np.ndarray  # 0 for none or unknown, else 1 + the index in the component's tags
    boundaries: np.ndarray
    heads: np.ndarray  # the distance to the head; 0 for a root

    def cut(self, start: int, end: int) -> "Parse":
        targets = np.arange(end - start) + self.heads[start:end]
        heads = np.where((targets >= 0) & (targets < end - start), self.heads[start:end], 0)
        return Parse(self.tags[start:end], self.boundaries[start:end], heads)

    def dropped(self) -> "Parse":
        return Parse(*(np.zeros_like(values) for values in self))


def view_tokens(doc: Doc, starts: np.ndarray) -> np.ndarray:
    """The token of each character of the view, from where the tokens start."""
    return starts.astype(np.int64).searchsorted(view_of(doc).offsets, side="right") - 1


def read_parse(doc: Doc, known_tags: list[str]) -> Parse:
    """Inside a word each character points at the next; a word's arcs are on its last character."""
    offsets = view_of(doc).offsets
    places = np.arange(len(offsets))
    if not len(offsets) or not (doc.has_annotation("TAG") or doc.has_annotation("DEP")):
        return Parse(places, places, places).dropped()
    starts, tags, steps, deps = doc.to_array(["IDX", "TAG", "HEAD", "DEP"]).T
    steps = steps.astype(np.int64)
    token = view_tokens(doc, starts)
    last = np.maximum(token.searchsorted(np.arange(len(doc)), side="right") - 1, 0)
    ends_token = last[token] == places
    heads = np.where(ends_token, last[token + steps[token]], places + 1) - places
    # With a token a character, `flat` joins the characters of a word.
    joined = (deps[token] == doc.vocab.strings["flat"]) & (heads == 1)
    boundaries = np.where(ends_token & ~joined, WORD_ENDS, WORD_GOES_ON)
    return Parse(_tag_ids(tags, known_tags)[token], boundaries, heads)


def read_tags(doc: Doc, known_tags: list[str]) -> np.ndarray:
    starts, tags = doc.to_array(["IDX", "TAG"]).T
    return _tag_ids(tags, known_tags)[view_tokens(doc, starts)]


@lru_cache
def _ids_by_hash(tags: tuple[str, ...]) -> dict[int, int]:
    return {get_string_id(tag): i for i, tag in enumerate(tags, 1)}


def _tag_ids(hashes: np.ndarray, known_tags: list[str]) -> np.ndarray:
    return np.fromiter(map(_ids_by_hash(tuple(known_tags)).get, hashes.tolist(), repeat(0)), int)


def tags_in(doc: Doc) -> set[str]:
    return {doc.vocab.strings[tag] for tag in set(doc.to_array("TAG").tolist()) if tag}
