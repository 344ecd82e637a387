"""Label Studio: one JSON array of tasks, whole or as JSON-MIN."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import quoteattr

from ..annotations.links import BEFORE, CAUSES, SAME, SIMULTANEOUS
from ..errors import EventxError
from ..files import json_line, replacing
from .arrows import CARRIED, STATUS_LABELS, Arrow, Drawing, Labelled, assemble, with_facts
from .build import document
from .offsets import Claim, claimed, fit
from .source import Json, Located, Source, expecting
from .teams import agreed

_MODEL = "eventx"
_ADDRESS = re.compile(r"([a-z][a-z0-9-]+://|/data/)[^\s，。]+")


class _Task(NamedTuple):
    place: str
    id: object
    data: Json
    results: list[Json] | None  # None if it is not annotated
    member: str = ""
    has_arrows: bool = True  # JSON-MIN has none


def read(source: Source) -> Iterator[Located]:
    return agreed(_versions(source), source, submitted=True)


def _versions(source: Source) -> Iterator[tuple[str, Located]]:
    for path in source.files(".json"):
        tasks, votes = [], Counter[str]()
        items = source.json_array(path)
        # Our own file reads back. In an export, a prediction that nobody has seen is no label.
        is_ours = not any(isinstance(item, dict) and "annotations" in item for item in items)
        for number, given in enumerate(items, 1):
            with expecting("Label Studio", f"{path}: item {number}"):
                # A task that is yet to be imported has no id.
                id_ = given.get("id", number) if "data" in given else given["id"]
                for task in _tasks(given, f"{path}: task {id_}", id_, source, is_ours):
                    tasks.append(task)
                    votes.update(_text_votes(task))
        for task in tasks:
            with expecting("Label Studio", task.place):
                data = _document(task, _text(task.data, votes), source)
                yield task.member, Located(task.place, data)


def _tasks(given: Json, place: str, id_: object, source: Source, is_ours: bool) -> list[_Task]:
    """One for each annotation that has a vote."""
    if not isinstance(given.get("data"), dict):
        values = [v for field in given.values() if isinstance(field, list) for v in field]
        results = [
            {"id": i, "type": kind, "value": value}
            for i, value in enumerate(values)
            for kind in (value if isinstance(value, dict) else ())
            if kind.endswith("labels")
        ]
        if not results and "annotation_id" not in given:
            return [_Task(place, id_, given, None)]
        return [
            _Task(place, id_, given, results, f"annotation {given.get('annotation_id')}", False)
        ]
    annotations = given.get("annotations") or given.get("completions") or []
    done = [annotation for annotation in annotations if not annotation.get("was_cancelled")]
    if truth := [annotation for annotation in done if annotation.get("ground_truth")]:
        source.skipped["annotations beside a task's ground truth"] += len(done) - 1
        done = truth[:1]
    if is_ours and not annotations:
        predictions = [p for p in given.get("predictions") or () if isinstance(p, dict)]
        done = [p for p in predictions if p.get("model_version") == _MODEL]
        source.repaired["tasks that nobody has annotated, read from our predictions"] += bool(done)
    versions = [annotation["result"] for annotation in done] or [None]
    return [_Task(place, id_, given["data"], v, f"version {i}") for i, v in enumerate(versions)]


def _text_votes(task: _Task) -> Iterator[str]:
    """`to_name` names a tag, which need not be called as its field is. The spans' words tell."""
    for result in task.results or ():
        yield from [result["to_name"]] if "to_name" in result else ()
        if isinstance(quoted := result.get("value", {}).get("text"), str):
            yield from 2 * [k for k, v in task.data.items() if isinstance(v, str) and quoted in v]


def _text(data: Json, votes: Counter[str]) -> str:
    texts = [key for key, value in data.items() if isinstance(value, str)]
    key = max(texts, key=lambda key: (votes[key], key == "text"), default=None)
    if key is None or not (votes[key] or key == "text" or len(texts) == 1):
        raise EventxError(f"cannot tell which of {texts} is the text. Name that field `text`.")
    if _ADDRESS.fullmatch(data[key]):
        raise EventxError(
            f"this holds the text's address, {data[key]}, and not the text. Nothing is fetched: "
            f"put the text itself in the field {key!r}."
        )
    return data[key]


def _claim(value: Json, text: str) -> Claim:
    quoted = value.get("text")
    if quoted is not None and quoted not in text:
        quoted = quoted.replace("\\n", "\n")
    return [(value["start"], value["end"])], quoted


def _document(task: _Task, text: str, source: Source) -> Json:
    carried = task.data.get(CARRIED)
    if task.results is None:
        return with_facts(document(task.id, text, None), carried)
    arrows, labelled = [], []
    for result in task.results:
        if result["type"] == "relation":
            ends = result["from_id"], result["to_id"]
            ways = {"right": [ends], "left": [ends[::-1]], "bi": [ends, ends[::-1]]}
            for start, end in ways[result.get("direction", "right")]:
                arrows += [Arrow(start, end, label) for label in result.get("labels") or [None]]
        elif result["type"] == "labels":
            labelled.append((result, _claim(result["value"], text)))
        elif result["type"].endswith("labels"):
            raise EventxError(
                f"its spans are {result['type']}, whose offsets do not count the text's "
                "characters. Label plain text, with the tags <Text> and <Labels>."
            )
        else:
            source.skipped["results that are neither spans nor relations"] += 1
    offsets, repair = fit(text, [claim for _, claim in labelled])
    source.repaired[repair] += bool(repair)
    spans: dict[object, Labelled] = {}
    for result, claim in labelled:
        with source.skipping(task.place):
            span = spans.setdefault(result["id"], Labelled([], claimed(text, offsets, claim)))
            span.labels.extend(result["value"]["labels"])
    drawn = arrows if task.has_arrows else None
    return assemble(task.id, text, spans, drawn, source, task.place, carried)


def config_of(output: Path) -> Path:
    return output.parent / f"{output.stem}.config.xml"


def write(drawings: Sequence[Drawing], output: Path, source: Source) -> str:
    """Also writes the labelling config, and returns what to do next."""
    config = config_of(output)
    with replacing(output) as tasks, replacing(config) as view:
        tasks.write_bytes(b"[" + b",".join(json_line(_predicted(d)) for d in drawings) + b"]\n")
        view.write_text(_config(drawings), "utf-8")
    return f"Paste {config} into the project's Labeling Interface, then import the tasks."


def _scored(score: float | None) -> Json:
    return {} if score is None else {"score": score}


def _predicted(drawing: Drawing) -> Json:
    text, results = drawing.text, []
    for i, (labels, span, score) in enumerate(drawing.spans):
        start, end = span["start"], span["end"]
        value = {"start": start, "end": end, "text": text[start:end], "labels": labels}
        tags = {"type": "labels", "from_name": "label", "to_name": "text"}
        results.append({"id": f"s{i}", **tags, "value": value, **_scored(score)})
    # Label Studio keeps one arrow from one span to another, but that may have several labels.
    names = defaultdict(list)
    for first, second, name in drawing.arrows:
        names[first, second].append(name)
    for (first, second), labels in names.items():
        ends = {"from_id": f"s{first}", "to_id": f"s{second}"}
        results.append({"type": "relation", **ends, "direction": "right", "labels": labels})
    prediction = {"model_version": _MODEL, **_scored(drawing.score), "result": results}
    return {"data": {"text": text, CARRIED: drawing.carried}, "predictions": [prediction]}


def _config(drawings: Sequence[Drawing]) -> str:
    labels = {span.labels[0] for drawing in drawings for span in drawing.spans}
    names = {name for drawing in drawings for _, _, name in drawing.arrows}

    def tags(tag: str, values: set[str]) -> str:
        return "".join(f"    <{tag} value={quoteattr(value)}/>\n" for value in sorted(values))

    return (
        '<View>\n  <Relations choice="multiple">\n'
        + tags("Relation", names | {CAUSES, BEFORE, SIMULTANEOUS, SAME})
        + '  </Relations>\n  <Labels name="label" toName="text">\n'
        + tags("Label", labels | set(STATUS_LABELS))
        + '  </Labels>\n  <Text name="text" value="$text"/>\n</View>\n'
    )
