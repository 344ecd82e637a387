"""Which events people are shown, and under what names."""

from pathlib import Path

import srsly
from spacy.tokens import Doc

from ..annotations import CATCH_ALL, Argument, Event, UnplacedArgument

NAMES = srsly.read_yaml(Path(__file__).parent / "templates/names.yml")


def shown_events(doc: Doc) -> list[Event]:
    """An event of the catch-all type says little, unless it is a cause or an effect."""
    return [e for e in doc._.events if e.type != CATCH_ALL or e.causes or e.effects]


def role_name(argument: Argument | UnplacedArgument) -> str:
    return argument.label or argument.role
