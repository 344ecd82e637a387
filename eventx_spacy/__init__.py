"""Event extraction for spaCy: who did what, when, where and why, with exact offsets."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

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
    from .defining import define
    from .documents.reading import read
    from .errors import EventxError, GoldWarning
    from .outputs.graph import causal_chains, to_networkx
    from .outputs.page import render
    from .outputs.rows import to_rows

__version__ = "0.3.0"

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
    "define",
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
    ".defining",
)


def _register_extensions() -> None:
    import_module(".annotations.extensions", __name__).register()


# spaCy imports us into every program, through the first. Such a program may want `Doc._.events`
# for itself, so there the name is taken only once it uses something of ours.
if sys.modules.keys().isdisjoint({"eventx_factories", "eventx_command"}):
    _register_extensions()


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    _register_extensions()
    homes = (import_module(home, __name__) for home in _HOMES)
    globals()[name] = next(getattr(home, name) for home in homes if hasattr(home, name))
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
