"""Event extraction for spaCy: who did what, when, where and why, with exact offsets."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from .annotations import extensions

if TYPE_CHECKING:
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
    from .documents.reading import read
    from .errors import EventxError, GoldWarning
    from .outputs.graph import causal_chains, to_networkx
    from .outputs.page import render
    from .outputs.rows import to_rows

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
    "read",
    "render",
    "to_dict",
    "to_networkx",
    "to_rows",
]
_HOMES = (
    ".annotations",
    ".errors",
    ".outputs.graph",
    ".outputs.page",
    ".documents.reading",
    ".outputs.rows",
)

# spaCy imports us into every program, through that module. Such a program may want
# `Doc._.events` for itself, so there the name is taken only once it uses something of ours.
if "eventx_factories" not in sys.modules:
    extensions.register()


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    extensions.register()
    homes = (import_module(home, __name__) for home in _HOMES)
    globals()[name] = next(getattr(home, name) for home in homes if hasattr(home, name))
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
