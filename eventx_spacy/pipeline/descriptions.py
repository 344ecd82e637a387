"""Read a JSON Lines file that says what types mean, and what they call their roles."""

from pathlib import Path
from typing import NotRequired

from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict

from ..annotations.schema import Json
from ..corpora.source import Source, expecting
from ..errors import EventxError


@with_config(ConfigDict(extra="forbid"))
class _Description(TypedDict):
    type: str
    label: NotRequired[str]
    english: NotRequired[str]
    group: NotRequired[str]
    meaning: NotRequired[str]
    cues: NotRequired[list[str]]
    roles: NotRequired[dict[str, str]]


_ADAPTER = TypeAdapter(_Description)


def checked_description(data: Json) -> Json:
    """Without its `type`."""
    try:
        _ADAPTER.validate_python(data, strict=True)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        raise EventxError(f"{error['loc'][0]}: {error['msg'].lower()}") from None
    return {key: value for key, value in data.items() if key != "type"}


def read_descriptions(path: Path) -> dict[str, Json]:
    source, found = Source(path), {}
    for place, data in (
        line for file in source.files(".jsonl") for line in source.json_lines(file)
    ):
        with expecting("types", place):
            found[data["type"]] = checked_description(data)
    return found
