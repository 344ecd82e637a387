"""Label Studio: one JSON array of tasks."""

from collections.abc import Iterator

from ..errors import EventxError
from .arrows import Arrow, Labelled, assemble, with_some_trigger
from .build import document, mention
from .offsets import Claim, fit
from .source import Json, Located, Source, expecting


def read(source: Source) -> Iterator[Located]:
    return with_some_trigger(_documents(source), source)


def _documents(source: Source) -> Iterator[Located]:
    for path in source.files(".json"):
        for number, task in enumerate(source.json_array(path), 1):
            with expecting("Label Studio", f"{path}: item {number}"):
                place = f"{path}: task {task['id']}"
            with expecting("Label Studio", place):
                yield Located(place, _document(task, source))


def _text(data: Json, results: list[Json]) -> str:
    texts = [key for key, value in data.items() if isinstance(value, str)]
    named = [result.get("to_name") for result in results]
    for key in ["text", *named, *(texts if len(texts) == 1 else ())]:
        if key in texts:
            return data[key]
    raise EventxError(f"cannot tell which of {texts} is the text. Name that field `text`.")


def _claim(value: Json, text: str) -> Claim:
    quoted = value.get("text")
    if quoted is not None and quoted not in text:
        quoted = quoted.replace("\\n", "\n")
    return [(value["start"], value["end"])], quoted


def _document(task: Json, source: Source) -> Json:
    annotations = task.get("annotations") or task.get("completions") or []
    done = [annotation for annotation in annotations if not annotation.get("was_cancelled")]
    results = done[0]["result"] if done else []
    text = _text(task["data"], results)
    if not done:
        return document(task["id"], text, None)
    source.skipped["annotations after a task's first"] += len(done) - 1
    labelled = [result for result in results if result["type"] == "labels"]
    offsets, repair = fit(text, [_claim(result["value"], text) for result in labelled])
    source.repaired[repair] += bool(repair)
    spans: dict[object, Labelled] = {}
    for result in labelled:
        value = result["value"]
        found = mention(text, offsets[value["start"]], offsets[value["end"]])
        spans.setdefault(result["id"], Labelled([], found)).labels.extend(value["labels"])
    arrows = []
    for result in results:
        if result["type"] == "relation":
            ends = result["from_id"], result["to_id"]
            ways = {"right": [ends], "left": [ends[::-1]], "bi": [ends, ends[::-1]]}
            for start, end in ways[result.get("direction", "right")]:
                arrows += [Arrow(start, end, label) for label in result.get("labels") or [None]]
        elif result["type"] != "labels":
            source.skipped["results that are neither spans nor relations"] += 1
    return assemble(task["id"], text, spans, arrows, source)
