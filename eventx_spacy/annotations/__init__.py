"""Events, relations and records on a Doc."""

from .links import BEFORE, CAUSES, SAME, SIMULTANEOUS
from .serialize import annotate, from_dict, to_dict
from .store import EVENTS, RECORDS, RELATIONS, is_set
from .types import (
    CATCH_ALL,
    Argument,
    Event,
    Mention,
    Record,
    Relation,
    UnplacedArgument,
)

__all__ = [
    "BEFORE",
    "CATCH_ALL",
    "CAUSES",
    "EVENTS",
    "RECORDS",
    "RELATIONS",
    "SAME",
    "SIMULTANEOUS",
    "Argument",
    "Event",
    "Mention",
    "Record",
    "Relation",
    "UnplacedArgument",
    "annotate",
    "from_dict",
    "is_set",
    "to_dict",
]
