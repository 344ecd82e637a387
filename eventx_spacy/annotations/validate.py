"""Check a document in the JSON format: its shape, its offsets and its indices."""

from collections.abc import Iterator

from pydantic import TypeAdapter, ValidationError

from ..errors import EventxError
from .schema import Document, Json

__all__ = ["Json", "mentions", "problems", "validate"]

_DOCUMENT = TypeAdapter(Document)


def mentions(data: Json) -> Iterator[Json]:
    """Everything in the document that has offsets."""
    for event in data.get("events") or ():
        yield event["trigger"]
        yield from event.get("arguments", ())
    for record in data.get("records") or ():
        yield from (value for value in record["arguments"] if value.get("start") is not None)
    yield from data.get("entities") or ()


def problems(data: Json) -> Iterator[str]:
    """All that is wrong with the document. Only its shape, if that is wrong."""
    try:
        _DOCUMENT.validate_python(data, strict=True)
    except ValidationError as invalid:
        for error in invalid.errors():
            where = ".".join(map(str, error["loc"])) or "document"
            unknown = error["type"] == "extra_forbidden"
            yield f"{where}: {'unknown key' if unknown else error['msg'].lower()}"
        return
    text, events = data["text"], data.get("events") or ()
    for mention in mentions(data):
        start, end = mention["start"], mention.get("end")
        if end is None or not 0 <= start < end <= len(text):
            yield f"the span {start}–{end} is not inside the text of {len(text)} characters"
        elif mention.get("text", text[start:end]) != text[start:end]:
            yield f"the span {start}–{end} holds {text[start:end]!r}, not {mention['text']!r}"
    for link in data.get("relations") or ():
        if link["source"] == link["target"]:
            yield f"a {link['type']} link joins event {link['source']} to itself"
        for index in (link["source"], link["target"]):
            if not 0 <= index < len(events):
                yield f"a {link['type']} link names event {index}, which is missing"
    for holder, event in enumerate(events):
        for argument in event.get("arguments", ()):
            lender = argument.get("filled_from")
            if lender is not None and (lender == holder or not 0 <= lender < len(events)):
                yield f"event {holder} is filled from event {lender}, which is itself or missing"


def validate(data: Json) -> None:
    for problem in problems(data):
        named = isinstance(data, dict) and "id" in data
        raise EventxError(f"document {data['id']!r}: {problem}" if named else problem)
