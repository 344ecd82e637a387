"""The 18 rule features of the argument filler's paper, for an empty role and a candidate."""

import re
import zlib
from collections.abc import Sequence

import numpy as np
from spacy.tokens import Doc

from ..annotations import Argument, Mention
from .passages import Passage

FEATURES = 18
VALUES = 32  # each feature is a category below this

_EDGES = np.array([1, 2, 3, 4, 6, 8, 12, 17, 25, 35, 50, 80, 130])


def _size(counts: np.ndarray) -> np.ndarray:
    return _EDGES.searchsorted(counts, side="right")


def _signed(distances: np.ndarray) -> np.ndarray:
    return _size(abs(distances)) * np.sign(distances) + len(_EDGES)


def _hashed(names: Sequence[str]) -> np.ndarray:
    return np.array([zlib.crc32(name.encode()) % (VALUES - 1) + 1 if name else 0 for name in names])


def _ids(names: Sequence[str]) -> np.ndarray:
    ids: dict[str, int] = {}
    return np.array([ids.setdefault(name, len(ids)) for name in names])


def _morphology(doc: Doc | None, mentions: Sequence[Mention], field: str) -> list[str]:
    """The field's value on each mention's last token that has one."""
    if doc is None:
        return [""] * len(mentions)
    spans = (Mention(doc, *mention.offsets).span for mention in mentions)
    return [
        ["", *(v for token in span for v in token.morph.get(field, None))][-1] for span in spans
    ]


def rule_features(
    passage: Passage,
    candidates: Sequence[Argument],
    pairs: np.ndarray,
    roles: tuple[np.ndarray, np.ndarray],
    kinds: Sequence[str],
    morphology: Doc | None,
    happenings: Sequence[str],
) -> np.ndarray:
    """(pairs, 18). A pair is (slot, event, lending event, candidate), grouped by slot.

    `roles` are the ids of each pair's empty role and candidate's role; `kinds` the candidates'.
    Events that tell one happening have the same entry in `happenings`.
    """
    slot, event, lender, candidate = pairs.T
    triggers = [e.trigger for e in passage.events]
    # Types such as "Life:Die" and "灾害-起火" have a class and a subtype.
    classes = _ids([re.split("[:-]", e.type)[0] for e in passage.events])
    subtypes = _ids([e.type for e in passage.events])
    words, kind = _ids([trigger.text for trigger in triggers]), _ids(kinds)
    sentence, start = passage.places.T

    def same(values: np.ndarray) -> np.ndarray:
        return values[event] == values[lender]

    def agree(field: str, marked: tuple[str, ...]) -> np.ndarray:
        """By the events' status: which of the two have a marked one. Else by their morphology."""
        values = _hashed(_morphology(morphology, triggers, field))
        by_form = np.where(values[event] + values[lender] == 0, 0, 1 + same(values))
        judged = np.array([e.status is not None for e in passage.events])
        has = np.array([e.status in marked for e in passage.events])
        return np.where(judged[event] & judged[lender], 3 + 2 * has[event] + has[lender], by_form)

    def frequency(values: np.ndarray, of: np.ndarray) -> np.ndarray:
        return _size(10 * np.bincount(values)[values[of]] // len(values))

    earlier = lender < event
    rivals = np.unique(slot * (roles[1].max() + 1) + roles[1], return_inverse=True)[1]
    place = rivals.argsort(kind="stable").argsort() - np.sort(rivals).searchsorted(rivals)
    rank = place - np.bincount(rivals, earlier).astype(np.int64)[rivals]
    breaks = [match.start() for match in re.finditer("[,;:。]", "".join(passage.texts))]
    clause = np.searchsorted(breaks, passage.spans[:, 0])
    columns = [
        same(classes),
        same(subtypes),
        _signed(lender - event),
        _signed(clause[len(triggers) + candidate] - clause[event]),  # their order, in clauses
        agree("Polarity", ("negated",)),
        agree("Tense", ("planned", "possible")),
        _signed(sentence[lender] - sentence[event]),
        frequency(classes, event),
        frequency(subtypes, event),
        frequency(classes, lender),
        frequency(subtypes, lender),
        np.where(same(_ids(happenings)), 2, same(words)),  # coreference, or at least one trigger
        _signed(start[len(triggers) + candidate] - start[event]),
        roles[0] % VALUES,
        roles[1] % VALUES,
        frequency(kind, candidate),
        _hashed(_morphology(morphology, candidates, "Case"))[candidate],  # its semantic role
        # In place of the candidate's semantic class: how many in its role are nearer.
        _signed(rank),
    ]
    return np.stack(columns, axis=1).astype(np.int64)
