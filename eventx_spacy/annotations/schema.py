"""The JSON format's shapes, which follow from the fields of the views in `types`.

Storage and JSON move a view's plain fields by `plain_of` and `plain_from`. Validation and the
Arrow schema read the shapes. Only offsets and references between items are spelled out here.
"""

from dataclasses import MISSING, fields
from functools import cache
from typing import Any, NotRequired, cast

from pydantic import ConfigDict, JsonValue, with_config
from typing_extensions import TypedDict

from .types import PLAIN, Argument, Event, Name, Record, Relation, UnplacedArgument

Json = dict[str, Any]


@cache
def _plain_fields(view: type) -> dict[str, Any]:
    return {
        field.name: field.type if field.default is MISSING else NotRequired[field.type]
        for field in fields(view)
        if PLAIN in getattr(field.type, "__metadata__", ())
    }


def plain_of(item: object) -> Json:
    """The view's plain fields that are set."""
    names = _plain_fields(cast(type, type(item)))
    found = {name: value for name in names if (value := getattr(item, name)) is not None}
    if "score" in found:
        found["score"] = float(found["score"])  # a NumPy float cannot be saved
    return found


def plain_from(view: type, data: Json) -> Json:
    """The view's plain fields that a stored row or a JSON object has."""
    return {name: data[name] for name in _plain_fields(view) if data.get(name) is not None}


def _shape(name: str, view: type | None = None, **structure: Any) -> Any:
    keys = (_plain_fields(view) if view else {}) | structure
    return with_config(ConfigDict(extra="forbid"))(TypedDict(name, keys))  # type: ignore[operator]


def _list(shape: Any) -> Any:
    return list[shape]


_PLACE: Json = {"text": NotRequired[str], "start": int, "end": int}
_INDEX = NotRequired[int | None]
_ARGUMENT = _shape("Argument", Argument, **_PLACE, filled_from=_INDEX)
_RECORD_ARGUMENT = _shape("RecordArgument", UnplacedArgument, text=str, start=_INDEX, end=_INDEX)
_EVENT_ARGUMENTS: Any = NotRequired[_list(_ARGUMENT)]

LAYERS = {
    "events": _list(
        _shape("Event", Event, trigger=_shape("Trigger", **_PLACE), arguments=_EVENT_ARGUMENTS)
    ),
    "relations": _list(_shape("Relation", Relation, source=int, target=int)),
    "records": _list(_shape("Record", Record, arguments=_list(_RECORD_ARGUMENT))),
}
# What a document says of itself.
FACTS: Json = {
    "date": str,
    "meta": dict[str, JsonValue],
    "covers": _shape(
        "Covers",
        events=NotRequired[list[str]],
        roles=NotRequired[dict[str, list[str]]],
        relations=NotRequired[list[str]],
        fills=NotRequired[list[str]],
    ),
    "soft": bool,
}
_OPTIONAL = FACTS | LAYERS | {"entities": _list(_shape("Entity", **_PLACE, label=Name))}

# Other keys of a document are the user's own, and are no error.
Document: Any = TypedDict(  # type: ignore[misc]
    "Document", {"text": str} | {key: NotRequired[shape | None] for key, shape in _OPTIONAL.items()}
)
