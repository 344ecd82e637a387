"""OneIE: JSON Lines of sentences, with offsets that count tokens."""

from collections.abc import Iterator

from ..errors import EventxError
from .build import document, event, mention
from .source import Json, Located, Source, expecting


def read(source: Source) -> Iterator[Located]:
    for path in source.files(".json", ".jsonl"):
        for place, line in source.json_lines(path):
            with expecting("OneIE", place):
                data = _document(line, source, place)
                source.groups[data["id"]] = str(line["doc_id"])
                yield Located(place, data)


def _document(line: Json, source: Source, place: str) -> Json:
    text, tokens, end = line["sentence"], [], 0
    for token in line["tokens"]:
        if (start := text.find(token, end)) < 0:
            raise EventxError(f"the token {token!r} is not in the sentence")
        tokens.append((start, end := start + len(token)))

    def span(item: Json) -> Json:
        if not 0 <= item["start"] < item["end"] <= len(tokens):
            raise EventxError(f"the span {item['start']}–{item['end']} lies past the last token")
        found = mention(text, tokens[item["start"]][0], tokens[item["end"] - 1][1])
        if "".join(found["text"].split()) != "".join(item["text"].split()):
            raise EventxError(f"a span holds {found['text']!r}, not {item['text']!r}")
        return found

    entities = {entity["id"]: entity for entity in line["entity_mentions"]}

    def argument(given: Json) -> Json:
        return {"role": given["role"], **span(entities[given["entity_id"]])}

    def whole(given: Json) -> Json:
        trigger = span(given["trigger"])
        return event(
            given["event_type"], trigger, source.sound(place, argument, given["arguments"])
        )

    events = source.sound(place, whole, line["event_mentions"])
    return document(line["wnd_id" if "wnd_id" in line else "sent_id"], text, events)
