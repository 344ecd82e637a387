"""`eventx evaluate`."""

import json
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from spacy.language import Language
from tqdm import tqdm

from .. import corpora
from ..annotations import from_dict, to_dict
from ..annotations.gold import roles_by_type
from ..annotations.validate import Json
from ..corpora.source import Located, Source
from ..documents.reading import text_problem
from ..errors import EventxError
from ..files import replacing
from ..loading import READY
from ..pipeline.finding import FinderPipe
from ..scoring import FEWEST_TO_SCORE, Count, Scores, event_types
from ..training.corpus import give
from .common import Define, Enable, Encoding, Examples, Exclude, GpuId, Model, print_table, tell
from .inputs import extractor_of


class Given(StrEnum):
    nothing = "nothing"
    triggers = "triggers"
    arguments = "arguments"


def evaluate(
    gold: Annotated[Path, typer.Argument(help=".jsonl or .spacy, or a folder of them.")],
    model: Model = READY,
    predictions: Annotated[
        Path | None, typer.Option(help="Score this output of `extract`, and run no model.")
    ] = None,
    given: Annotated[
        Given,
        typer.Option(help="Start from the gold triggers, or those and their stated arguments."),
    ] = Given.nothing,
    gold_types_only: Annotated[
        bool,
        typer.Option(help="Also leave out the roles, links and records that the gold lacks."),
    ] = False,
    by_label: Annotated[bool, typer.Option(help="Also score each type and role.")] = True,
    output: Annotated[Path | None, typer.Option(help="Also write the scores as JSON.")] = None,
    encoding: Encoding = None,
    exclude: Exclude = None,
    enable: Enable = None,
    define: Define = None,
    examples: Examples = None,
    gpu_id: GpuId = -1,
) -> None:
    outputs = [output] if output else []
    located = list(corpora.read("eventx", Source(gold, encoding, outputs=outputs)))
    documents = [data for _, data in located]
    if predictions:
        found = list(_saved(located, Source(predictions, encoding, outputs=outputs)))
    else:
        extractor = extractor_of(model, exclude, enable, define, examples, output, gpu_id)
        found = list(predict(extractor.nlp, located, given))
    if gold_types_only:
        roles = roles_by_type(documents, "events", "records")
        found = [_restricted(data, roles) for data in found]
    scores = Scores(zip(documents, found, strict=True), event_types(documents, found))
    totals = {name: c for name, c in sorted(scores.totals.items()) if c.gold or name == "trigger"}
    if not totals:
        raise EventxError(f"{gold}: holds no event, link or record to score against")
    labels = {name: dict(sorted(scores.by_label[name].items())) for name in totals}
    for name in labels if by_label else ():
        _print(f"{name}, by label", labels[name], len(documents))
    print_table(
        "Ready types that the gold lacks (not scored)",
        ["type", "events"],
        scores.foreign.most_common(),
    )
    _print("All labels", totals, len(documents))
    if len(documents) < FEWEST_TO_SCORE:
        tell(f"Warning: too few documents to score ({len(documents)}), so these are counts.")
    if output:
        report = {
            name: _json(count) | {"labels": {k: _json(c) for k, c in labels[name].items()}}
            for name, count in totals.items()
        }
        with replacing(output) as temporary:
            text = json.dumps(report | {"foreign": scores.foreign}, ensure_ascii=False, indent=2)
            temporary.write_text(text + "\n", encoding="utf-8")


def predict(nlp: Language, gold: list[Located], given: Given = Given.nothing) -> Iterator[Json]:
    for place, data in gold:
        if problem := text_problem(data["text"], nlp.max_length):
            raise EventxError(f"{place}: {problem}")
    replaced = [
        name
        for name, pipe in nlp.pipeline
        if isinstance(pipe, FinderPipe)
        and (given == Given.arguments or (given == Given.triggers and not pipe.needs_events))
    ]
    docs = (give(from_dict(nlp, data), nlp.make_doc(data["text"]), given.value) for _, data in gold)
    return map(to_dict, tqdm(nlp.pipe(docs, disable=replaced), total=len(gold), disable=None))


def _saved(gold: list[Located], source: Source) -> Iterator[Json]:
    """Paired by id and text; or by text in order, where the two sides share no id."""
    found = [data for _, data in corpora.read("eventx", source)]
    by_id = all("id" in data for data in (*found, *(data for _, data in gold)))
    by_id = by_id and not {str(d["id"]) for d in found}.isdisjoint(str(d["id"]) for _, d in gold)
    saved: dict[tuple[object, str], deque[Json]] = defaultdict(deque)
    for data in found:
        saved[by_id and str(data["id"]), data["text"]].append(data)
    for place, data in gold:
        if not (same := saved[by_id and str(data["id"]), data["text"]]):
            raise EventxError(
                f"{place}: {source.path} has no document with this {'id and ' * by_id}text"
            )
        yield same.popleft() if len(same) > 1 else same[0]


def _restricted(data: Json, roles: dict[str, set[str]]) -> Json:
    def is_scored(kind: str, argument: Json) -> bool:
        return kind not in roles or argument["role"] in roles[kind]

    events = [
        event
        | {"arguments": [a for a in event.get("arguments", ()) if is_scored(event["type"], a)]}
        for event in data.get("events") or ()
    ]
    known = {i for i, event in enumerate(events) if event["type"] in roles}
    return data | {
        "events": events,
        "relations": [
            r for r in data.get("relations") or () if {r["source"], r["target"]} <= known
        ],
        "records": [record for record in data.get("records") or () if record["type"] in roles],
    }


def _json(count: Count) -> dict[str, Any]:
    return {measure: round(100 * getattr(count, measure), 2) for measure in "prf"} | asdict(count)


def _print(title: str, counts: dict[str, Count], documents: int) -> None:
    def cells(count: Count) -> list[str]:
        if min(documents, count.gold) < FEWEST_TO_SCORE:
            return [
                f"{count.hits} of {count.predicted}",
                f"{count.hits} of {count.gold}",
                "too few",
            ]
        return [f"{100 * value:.1f}" for value in (count.p, count.r, count.f)]

    rows = ([name, *cells(count), count.gold] for name, count in counts.items())
    print_table(title, ["", "P", "R", "F1", "gold"], rows)
