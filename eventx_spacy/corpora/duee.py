"""DuEE (events in sentences) and DuEE-Fin (records in documents): JSON Lines named `.json`."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..errors import EventxError
from .answers import occurrences, placings
from .build import document, event, mention, sorted_arguments
from .source import Json, Located, Source, expecting


def _is_schema(path: Path) -> bool:
    return "schema" in path.name


def _data_files(source: Source) -> list[Path]:
    files = source.files(".json", ".jsonl")
    return [path for path in files if not (source.path.is_dir() and _is_schema(path))]


def _event_list(line: Json) -> list[Json] | None:
    if "event_list" not in line and line.keys() - {"id", "text", "title"}:
        raise KeyError("event_list")
    return line.get("event_list")


def read(source: Source) -> Iterator[Located]:
    for path in _data_files(source):
        for place, line in source.json_lines(path):
            with expecting("DuEE", place):
                text, given = line["text"], _event_list(line)
                make = partial(_event, text, place, source)
                events = None if given is None else source.sound(place, make, given)
                yield Located(place, document(line["id"], text, events))


def _event(text: str, place: str, source: Source, given: Json) -> Json:
    def span(value: str, start: int) -> Json:
        if 0 <= start < len(text) and not text.startswith(value, start):
            starts = [match.start() for match in re.finditer(f"(?={re.escape(value)})", text)]
            if starts:
                start = min(starts, key=lambda other: abs(other - start))
                source.repair("offsets moved to the nearest occurrence", f"{place}: {value!r}")
        return mention(text, start, start + len(value), value)

    def argument(item: Json) -> Json:
        return {"role": item["role"], **span(item["argument"], item["argument_start_index"])}

    trigger = span(given["trigger"], given["trigger_start_index"])
    return event(given["event_type"], trigger, source.sound(place, argument, given["arguments"]))


def read_financial(source: Source) -> Iterator[Located]:
    classes = _class_roles(source)
    for path in _data_files(source):
        lines = list(source.json_lines(path))
        # A line with no events looks like an unlabelled one: only the rest of its file can tell.
        labelled = any("event_list" in line for _, line in lines)
        for place, line in lines:
            with expecting("DuEE-Fin", place):
                text, title = line["text"], (line.get("title") or "").strip()
                text = text if text.lstrip().startswith(title) else f"{title}\n{text}"
                data = document(line["id"], text, None)
                records = [_record(text, e, classes) for e in _event_list(line) or ()]
                yield Located(place, data | {"records": records} if labelled else data)


def _class_roles(source: Source) -> set[str]:
    """Roles whose values are class labels, not text."""
    roles = {"环节"}
    for path in filter(_is_schema, source.files(".json", ".jsonl")):
        for place, line in source.json_lines(path):
            with expecting("DuEE-Fin schema", place):
                roles |= {role["role"] for role in line["role_list"] if "enum_items" in role}
    return roles


def _record(text: str, given: Json, classes: set[str]) -> Json:
    if "trigger_start_index" in given:
        raise EventxError("this has offsets, so it is DuEE data. Use --from duee.")
    placed, arguments = [], []
    for argument in given["arguments"]:
        role, value = argument["role"], argument["argument"].strip()
        if role not in classes and (places := occurrences(text, value)):
            placed.append((role, places))
        else:
            arguments.append({"role": role, "text": value, "start": None, "end": None})
    if placed:
        # With no trigger in the text, the values gather round the one that is repeated least.
        anchors = occurrences(text, given.get("trigger") or "")
        anchors = anchors or min((places for _, places in placed), key=len)
        arguments += placings(text, anchors, placed)[0].arguments
    return {"type": given["event_type"], "arguments": sorted_arguments(arguments)}
