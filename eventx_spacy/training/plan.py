"""Which components a corpus has labels for."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..annotations import links
from ..annotations.validate import Json
from ..text import TextView


class Part(NamedTuple):
    name: str  # in the trained pipeline
    config: str
    layer: str  # the gold that it learns from
    wanted: Callable[[Json], bool]

    @property
    def factory(self) -> str:
        return f"eventx_{self.config}"


def _arguments(data: Json) -> list[Json]:
    return [a for event in data.get("events") or () for a in event.get("arguments", ())]


def _has_links(family: str) -> Callable[[Json], bool]:
    return lambda data: any(
        links.family_of(link["type"]) == family for link in data.get("relations") or ()
    )


TABLE = Part("events", "table_tagger", "events", lambda data: bool(_arguments(data)))
TRIGGERS = Part("events", "trigger_tagger", "events", lambda data: bool(data.get("events")))
FILLS = Part(
    "fills",
    "argument_filler",
    "events",
    lambda data: any(argument.get("filled_from") is not None for argument in _arguments(data)),
)
SAME = Part("same_links", "coreference", "relations", _has_links(links.SAMENESS))
TEMPORAL = Part("temporal_links", "temporal_linker", "relations", _has_links(links.TEMPORAL))
# Links of the user's own kinds get a linker of their own, and stay out of the temporal graph.
OTHER = Part("other_links", "temporal_linker", "relations", _has_links(links.OTHER))
CAUSAL = Part("causal_links", "causal_tagger", "relations", _has_links(links.CAUSAL))
RECORDS = Part("records", "record_decoder", "records", lambda data: bool(data.get("records")))


def reaches_across(documents: Sequence[Json]) -> bool:
    """Whether more than a stray few stated arguments lie outside their trigger's sentence."""
    apart = []
    for data in documents:
        view = TextView(data["text"])
        for event in data.get("events") or ():
            stated = (a for a in event.get("arguments", ()) if a.get("filled_from") is None)
            home, *own = (
                view.sentence_of(m["start"], m["end"]) for m in (event["trigger"], *stated)
            )
            apart += [sentence != home for sentence in own]
    return sum(apart) > 0.02 * len(apart)


def parts_for(documents: Sequence[Json]) -> list[Part]:
    """In pipeline order. The trigger tagger serves only where no event has arguments."""
    every = TABLE, TRIGGERS, SAME, FILLS, TEMPORAL, OTHER, CAUSAL, RECORDS
    parts = [part for part in every if any(map(part.wanted, documents))]
    return [part for part in parts if part != TRIGGERS or TABLE not in parts]
