"""Causal chains, and a Doc's events and links as a NetworkX graph."""

from collections import defaultdict
from typing import Any

from spacy.tokens import Doc

from ..annotations import CAUSES, Event


def causal_chains(doc: Doc) -> list[list[Event]]:
    """Paths from cause to effect that together take each CAUSES link once.

    All possible paths could be exponentially many.
    """
    effects: dict[str, list[Event]] = defaultdict(list)
    for link in reversed(doc._.event_relations):
        if link.type == CAUSES:
            effects[link.source.key].append(link.target)
    chains = []
    for first in sorted(doc._.events, key=lambda event: bool(event.causes)):
        while effects[first.key]:
            chain = [first]
            while effects[chain[-1].key]:
                chain.append(effects[chain[-1].key].pop())
            chains.append(chain)
    return chains


def to_networkx(doc: Doc) -> Any:
    """A `networkx.MultiDiGraph`. Nodes are indices of `doc._.events`; edge keys are link types."""
    try:
        import networkx
    except ImportError:
        raise ImportError("to_networkx needs NetworkX: pip install networkx") from None
    graph = networkx.MultiDiGraph()
    index = {event.key: i for i, event in enumerate(doc._.events)}
    for i, event in enumerate(doc._.events):
        start, end = event.trigger.offsets
        graph.add_node(
            i,
            type=event.type,
            text=event.trigger.text,
            start=start,
            end=end,
            **_set(event, "score", "status"),
        )
    for link in doc._.event_relations:
        ends = index[link.source.key], index[link.target.key]
        graph.add_edge(*ends, key=link.type, type=link.type, **_set(link, "score"))
    return graph


def _set(item: Any, *names: str) -> dict[str, Any]:
    # GraphML and GEXF cannot hold None.
    return {name: value for name in names if (value := getattr(item, name)) is not None}
