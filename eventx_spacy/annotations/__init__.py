"""Events, relations and records on a Doc. Importing this registers the Doc extensions."""

from . import extensions
from .serialize import annotate, from_dict, to_dict
from .store import EVENTS, RECORDS, RELATIONS, is_set
from .types import (
    BEFORE,
    CAUSES,
    SIMULTANEOUS,
    Argument,
    Event,
    Mention,
    Record,
    Relation,
    UnplacedArgument,
)

extensions.register()

__all__ = [
    "BEFORE",
    "CAUSES",
    "EVENTS",
    "RECORDS",
    "RELATIONS",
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
