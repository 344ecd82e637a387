"""FewFC: JSON Lines of financial news sentences."""

from collections.abc import Iterator
from functools import partial

from .build import document, event, mention
from .source import Json, Located, Source, expecting


def read(source: Source) -> Iterator[Located]:
    for path in source.files(".json", ".jsonl"):
        for place, line in source.json_lines(path):
            with expecting("FewFC", place):
                text = line["content"]
                make = partial(_event, text, source, place)
                events = source.sound(place, make, line["events"]) if "events" in line else None
                yield Located(place, document(line["id"], text, events))


def _event(text: str, source: Source, place: str, given: Json) -> Json:
    def span(item: Json) -> Json:
        start, end = item["span"]
        return mention(text, start, end, item["word"])

    trigger = span(given["trigger"])
    pairs = [(role, item) for role, items in given["args"].items() for item in items]
    arguments = source.sound(place, lambda pair: {"role": pair[0], **span(pair[1])}, pairs)
    return event(given["type"], trigger, arguments)
