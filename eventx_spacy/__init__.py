"""Event extraction for spaCy: who did what, when, where and why, with exact offsets."""

from .annotations import (
    Argument,
    Event,
    Mention,
    Record,
    Relation,
    UnplacedArgument,
    from_dict,
    to_dict,
)
from .errors import EventxError, GoldWarning
from .outputs.graph import causal_chains, to_networkx
from .outputs.page import render

__version__ = "0.2.0"

__all__ = [
    "Argument",
    "Event",
    "EventxError",
    "GoldWarning",
    "Mention",
    "Record",
    "Relation",
    "UnplacedArgument",
    "causal_chains",
    "from_dict",
    "render",
    "to_dict",
    "to_networkx",
]
