"""Put together documents in the JSON format, by the rules that all readers follow."""

from collections.abc import Iterable

from ..errors import EventxError
from .source import Json


def mention(text: str, start: int, end: int, expected: str | None = None) -> Json:
    """The span without its outer whitespace, checked against the text that the file gives."""
    if not 0 <= start < end <= len(text):
        raise EventxError(
            f"the span {start}–{end} is not inside the text of {len(text)} characters"
        )
    found = text[start:end]
    if expected is not None and found != expected:
        raise EventxError(f"the span {start}–{end} holds {found!r}, not {expected!r}")
    if not found.strip():
        raise EventxError(f"the span {start}–{end} holds only whitespace")
    start += len(found) - len(found.lstrip())
    return {"text": found.strip(), "start": start, "end": start + len(found.strip())}


def event(
    type_: str, trigger: Json, arguments: Iterable[Json] = (), status: str | None = None
) -> Json:
    judged = {"status": status} if status else {}
    return {"type": type_, **judged, "trigger": trigger, "arguments": list(arguments)}


def sorted_arguments(arguments: Iterable[Json]) -> list[Json]:
    return sorted(
        arguments, key=lambda a: (a["start"] is None, a["start"] or 0, a["end"] or 0, a["role"])
    )


def document(
    id_: object,
    text: str,
    events: list[Json] | None,
    relations: Iterable[tuple[str, int, int]] | None = None,
) -> Json:
    """Everything in text order. Relations and fills index `events` as it is given."""
    data: Json = {"id": str(id_), "text": text}
    if events is None:
        return data
    order = sorted(range(len(events)), key=lambda i: events[i]["trigger"]["start"])
    place = {old: new for new, old in enumerate(order)}
    data["events"] = [events[i] for i in order]
    for found in events:
        found["arguments"] = sorted_arguments(found["arguments"])
        for argument in found["arguments"]:
            if "filled_from" in argument:
                argument["filled_from"] = place[argument["filled_from"]]
    if relations is not None:
        links = sorted({(place[source], place[target], kind) for kind, source, target in relations})
        data["relations"] = [{"type": kind, "source": s, "target": t} for s, t, kind in links]
    return data
