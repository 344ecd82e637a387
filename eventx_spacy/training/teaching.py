"""Turn what teachers make of some texts into training data with soft labels."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import tee

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations.schema import Json
from ..text import text_of


def soft_labels(teachers: Mapping[Language, float], texts: Iterable[str]) -> Iterator[Json]:
    """A document for each text, whose events and arguments score the teachers' weighted mean.

    Give the teachers low thresholds: a label that one of them leaves out counts there as 0.
    """
    total, copies = sum(teachers.values()), tee(texts, len(teachers))
    shares = [weight / total for weight in teachers.values()]
    runs = (nlp.pipe(own) for nlp, own in zip(teachers, copies, strict=True))
    for docs in zip(*runs, strict=True):
        yield {"text": text_of(docs[0]), "soft": True, "events": _mean_events(docs, shares)}


def _mean_events(docs: Iterable[Doc], shares: list[float]) -> list[Json]:
    events: dict[str, Json] = {}
    arguments: dict[str, dict[tuple[int, int, str], float]] = defaultdict(
        lambda: defaultdict(float)
    )
    voters: dict[str, float] = defaultdict(float)
    for doc, share in sorted(zip(docs, shares, strict=True), key=lambda pair: -pair[1]):
        for event in doc._.events:
            trigger = dict(zip(("start", "end"), event.trigger.offsets, strict=True))
            new = {"type": event.type, "status": event.status, "trigger": trigger, "score": 0.0}
            events.setdefault(event.key, new)["score"] += share * (event.score or 1)
            voters[event.key] += share
            for argument in event.stated:
                arguments[event.key][*argument.offsets, argument.role] += share * (
                    argument.score or 1
                )
    for key, found in events.items():
        # An argument's score takes its event as given, so only those who found that have a say.
        found["arguments"] = [
            {"role": role, "start": start, "end": end, "score": round(score / voters[key], 3)}
            for (start, end, role), score in sorted(arguments[key].items())
        ]
        found["score"] = round(found["score"], 3)
    return sorted(events.values(), key=lambda found: found["trigger"]["start"])
