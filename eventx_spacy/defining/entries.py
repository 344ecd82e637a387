"""Read and check what a user says of new types: their entries, and examples of them."""

import os
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import srsly

from .. import corpora
from ..annotations.gold import Coverage
from ..annotations.schema import Json
from ..annotations.validate import validate
from ..corpora.answers import place_answers
from ..corpora.source import Source, expecting
from ..errors import EventxError
from ..pipeline.defined import ROLES
from ..pipeline.descriptions import checked_description
from ..text import TextView

Given = str | os.PathLike[str] | Iterable[str | Mapping[str, Any]]

MOST_TYPES, MOST_CUES, MOST_CHARACTERS = 200, 200, 200_000
_SCENE = {"Time": "时间", "Location": "地点"}
# The roles of a type that names none. Detail means nothing until it has a label.
_USUAL = {
    "Subject": "主体",
    "Object": "客体",
    "Party": "相关方",
    "Amount": "金额",
    "Quantity": "数量",
}
_BETWEEN_CUES = re.compile(r"[,，、;；]|(?<=[\u4e00-\u9fff])\s+(?=[\u4e00-\u9fff])")
_SHEETS = (".csv", ".tsv", ".xlsx")


class Definitions(NamedTuple):
    types: dict[str, Json]
    documents: list[Json]  # the examples. Each says which types it covers


def _entries(given: Given, what: str) -> Iterator[tuple[str, Any]]:
    if not isinstance(given, str | os.PathLike):
        listed = [given] if isinstance(given, Mapping) else given
        yield from ((f"{what} {number}", entry) for number, entry in enumerate(listed, 1))
        return
    source = Source(path := Path(given))
    if not path.is_file():
        raise EventxError(f"{path}: no such file")
    if path.suffix.lower() not in (".yml", ".yaml", ".json"):
        sheet = what == "example" and path.suffix.lower() in _SHEETS
        yield from corpora.read("sheet", source) if sheet else source.json_lines(path)
        return
    try:
        text = source.text(path)
        if path.suffix.lower() == ".json":  # it is YAML too, but for tabs in its indents
            text = re.sub(r"(?m)^\s+", lambda indent: indent[0].expandtabs(), text)
        entries = srsly.yaml_loads(text)
    except (ValueError, RecursionError) as error:
        mark = getattr(error.__context__ or error, "problem_mark", None)
        raise EventxError(f"{path}{f':{mark.line + 1}' if mark else ''}: not valid YAML") from None
    if not isinstance(entries, list | dict):
        raise EventxError(f"{path}: expected a list, with a line such as `- type: 招聘` for each")
    yield from _entries(entries, f"{path}: {what}")


def _described(entry: Any) -> tuple[str, Json, list[Any]]:
    """Its name, its description and its examples."""
    about = dict(entry) if isinstance(entry, Mapping) else {"type": entry}
    about = {key: value for key, value in about.items() if value is not None}
    if not isinstance(name := about.get("type"), str) or not TextView(name).text:
        raise EventxError("it has no name. Give one as `type`, such as `type: 招聘`.")
    examples = about.pop("examples", [])
    if not isinstance(examples, list):
        raise EventxError("`examples` must be a list")
    if isinstance(about.get("cues"), str):
        about["cues"] = [about["cues"]]
    about = checked_description(about)
    # YAML takes full-width marks for part of a word.
    for word in (name, *about.get("roles", {}).values()):
        if mark := re.search("[：，]", word):
            raise EventxError(f"{word!r} holds a full-width {mark[0]}. Write it half-width.")
    if "cues" in about:
        cues = (cue.strip() for given in about["cues"] for cue in _BETWEEN_CUES.split(given))
        about["cues"] = list(filter(None, cues))
    if name.isascii() and not (about.get("cues") or examples):
        warnings.warn(f"{name} has no cues, so hardly any other word can tell it", stacklevel=5)
    for role in about.get("roles", ()):
        if role not in ROLES:
            raise EventxError(f"no role is called {role!r}. Give labels to {', '.join(ROLES)}.")
    if len(about.get("cues", ())) > MOST_CUES:
        raise EventxError(f"it has more than the limit of {MOST_CUES} cues")
    roles = about.get("roles") or _USUAL
    return name.strip(), about | {"roles": roles | _SCENE | roles}, examples


def _document(example: Any, kind: str | None) -> Json:
    """A text alone has no event. Answers are strings, under their roles or their roles' labels."""
    fields = dict(example) if isinstance(example, Mapping) else {"text": example}
    if not isinstance(text := fields.pop("text", None), str):
        raise EventxError("it has no `text`")
    if "events" in fields:
        validate(example)
        return fields | {"text": text, "events": fields["events"] or []}
    if re.match("(text|trigger|type)：", text):
        raise EventxError(f"{text!r} holds a full-width ：. Write it half-width, and a space.")
    if not fields:
        return {"text": text, "events": []}
    kind, trigger, status = (
        fields.pop("type", kind),
        fields.pop("trigger", None),
        fields.pop("status", None),
    )
    if not (kind and trigger):
        raise EventxError(f"it has no `{'trigger' if kind else 'type'}`")
    answers = {
        role: [str(a) for a in (found if isinstance(found, list) else [found]) if a is not None]
        for role, found in (fields.pop("arguments", {}) | fields).items()
    }
    validate(
        data := {"text": text, "events": [place_answers(text, kind, str(trigger), answers, status)]}
    )
    return data


def _in_our_roles(event: Json, about: Json) -> Json:
    """The type gains any of the event's roles that it lacked."""
    roles = {role: role for role in ROLES} | {label: r for r, label in about["roles"].items()}
    arguments = []
    for argument in event.get("arguments", ()):
        if (role := roles.get(argument["role"])) is None:
            raise EventxError(
                f"no role is called {argument['role']!r}. There are {', '.join(roles)}."
            )
        about["roles"].setdefault(role, (_USUAL | {"Detail": "内容"}).get(role))
        arguments.append({"role": role, "start": argument["start"], "end": argument["end"]})
    return {"type": event["type"], "trigger": event["trigger"], "arguments": arguments}


def read_definitions(types: Given, examples: Given | None = None) -> Definitions:
    """A bad entry is an error that names its file and its place."""
    described: dict[str, Json] = {}
    waiting: list[tuple[str, Any, str | None]] = []
    for place, entry in _entries(types, "entry"):
        with expecting("definition", place):
            name, about, own = _described(entry)
            if name in described or len(described) == MOST_TYPES:
                problem = (
                    "is defined twice"
                    if name in described
                    else f"is past the limit of {MOST_TYPES} types"
                )
                raise EventxError(f"{name} {problem}")
        described[name] = about
        waiting += [(f"{place} ({name}), example {i}", e, name) for i, e in enumerate(own, 1)]
    if not described:
        raise EventxError(f"{types or 'The list'}: no type is defined")
    waiting += [(place, example, None) for place, example in _entries(examples or (), "example")]
    by_text: dict[str, Json] = {}
    for place, example, kind in waiting:
        with expecting("example", place):
            _add(_document(example, kind), [kind] if kind else list(described), described, by_text)
    if sum(map(len, by_text)) > MOST_CHARACTERS:
        raise EventxError(
            f"The examples pass the limit of {MOST_CHARACTERS:,} characters. Use `eventx train`."
        )
    return Definitions(described, list(by_text.values()))


def _add(
    data: Json, covered: list[str], described: dict[str, Json], by_text: dict[str, Json]
) -> None:
    """Examples with one text are one document."""
    text = data["text"]
    known = by_text.setdefault(text, {"text": text, "events": [], "covers": {"events": []}})
    covered = [
        *filter(Coverage(data.get("covers") or {}).event, covered),
        *(e["type"] for e in data["events"]),
    ]
    known["covers"]["events"] = sorted({*known["covers"]["events"], *covered})
    for event in data["events"]:
        if (about := described.get(event["type"])) is None:
            raise EventxError(f"{event['type']} is not among the types: {', '.join(described)}")
        known["events"].append(_in_our_roles(event, about))
        trigger = text[event["trigger"]["start"] : event["trigger"]["end"]]
        about["cues"] = list(dict.fromkeys([*about.get("cues", ()), trigger]))
