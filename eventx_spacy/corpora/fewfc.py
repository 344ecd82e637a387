"""FewFC: JSON Lines of financial news sentences."""

from collections.abc import Iterator

from .build import document, event, mention
from .source import Json, Located, Source, expecting


def read(source: Source) -> Iterator[Located]:
    for path in source.files(".json", ".jsonl"):
        for place, line in source.json_lines(path):
            with expecting("FewFC", place):
                text = line["content"]
                events = [_event(text, e) for e in line["events"]] if "events" in line else None
                yield Located(place, document(line["id"], text, events))


def _event(text: str, given: Json) -> Json:
    def span(item: Json) -> Json:
        start, end = item["span"]
        return mention(text, start, end, item["word"])

    arguments = ({"role": role, **span(m)} for role, ms in given["args"].items() for m in ms)
    return event(given["type"], span(given["trigger"]), arguments)
