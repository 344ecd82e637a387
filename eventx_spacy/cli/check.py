"""`eventx check`."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import spacy
import typer
from spacy.training import Example

from .. import corpora
from ..annotations import annotate
from ..annotations.validate import Json, problems
from ..corpora.source import Located, Source
from ..pipeline.base import EventPipe
from ..text import TextView
from ..text.tokenizer import CharacterTokenizer
from ..training.plan import TABLE, parts_for, reaches_across
from .common import Encoding, print_table, tell
from .convert import Format, Offsets, report_changes

_FEWEST_EXAMPLES = 10
_MOST_SHOWN = 20


def check(
    path: Annotated[Path, typer.Argument(metavar="DATA", help="A file, or a folder of splits.")],
    format_name: Format = "eventx",
    encoding: Encoding = None,
    offsets: Offsets = "utf-16",
) -> None:
    source = Source(path, encoding, offsets)
    splits: dict[str, list[Json]] = defaultdict(list)
    errors, sound = [], []
    for located in corpora.read_unchecked(format_name, source):
        place, data = located
        named = f"{place}: document {data['id']!r}" if "id" in data else place
        if found := [f"{named}: {problem}" for problem in problems(data)]:
            errors += found
        else:
            sound.append(located)
            splits[_split_of(place, path)].append(data)
    if format_name != "eventx":
        report_changes(source)
    counts = {
        name: Counter(label for d in docs for label in _labels(d)) for name, docs in splits.items()
    }
    labels = sorted({label for found in counts.values() for label in found})
    rows = [["documents", "", *map(len, splits.values())]]
    rows += [[*label, *(found[label] for found in counts.values())] for label in labels]
    print_table("Labels", ["kind", "label", *splits], rows)
    training = splits.get("train") or [data for _, data in sound]
    learned = Counter(label for data in training for label in _labels(data))
    rare = [
        f"{kind} {name}: {learned[kind, name]}"
        for kind, name in labels
        if learned[kind, name] < _FEWEST_EXAMPLES
    ]
    _section(f"Warning: too rare to learn well (under {_FEWEST_EXAMPLES} training examples)", rare)
    _section("Warning: the same text more than once", list(_duplicates(sound, path)))
    _section("Warning: gold that a component cannot represent", list(_unreachable(training)))
    _section("Errors", errors)
    if labels and not any(d.get(layer) == [] for d in training for layer in ("events", "records")):
        print("Warning: every document has labels. Add some with none, so that it over-fires less.")
    print(f"Would train: {', '.join(part.factory for part in parts_for(training)) or 'nothing'}")
    if errors:
        tell(f"Error: {len(errors)} faults in {path}, the first at {errors[0]}")
        raise typer.Exit(1)


def _split_of(place: str, root: Path) -> str:
    name = place.removeprefix(str(root)).lower() if root.is_dir() else ""
    return next(
        (split for split in ("train", "dev", "test") if split in name), "other" if name else "all"
    )


def _labels(data: Json) -> Iterator[tuple[str, str]]:
    for layer, kind in (("events", "event"), ("records", "record"), ("relations", "link")):
        for item in data.get(layer) or ():
            yield kind, item["type"]
            for argument in item.get("arguments", ()):
                if argument.get("filled_from") is None:
                    yield kind, f"{item['type']}/{argument['role']}"
                else:
                    yield "fill", argument["role"]


def _duplicates(documents: list[Located], root: Path) -> Iterator[str]:
    places = defaultdict(list)
    for place, data in documents:
        places[TextView(data["text"]).text].append(place)
    repeated = [
        (len({_split_of(p, root) for p in found}) > 1, found)
        for found in places.values()
        if found[1:]
    ]
    for across, found in sorted(repeated, key=lambda item: not item[0]):
        yield ("across splits, which inflates scores: " if across else "") + ", ".join(found[:4])


def _unreachable(documents: list[Json]) -> Iterator[str]:
    nlp = spacy.blank("xx")
    docs = [annotate(CharacterTokenizer(nlp.vocab)(data["text"]), data) for data in documents]
    for part in parts_for(documents):
        settings = {"across_sentences": reaches_across(documents)} if part == TABLE else {}
        pipe = nlp.add_pipe(part.factory, part.name, config=settings)
        assert isinstance(pipe, EventPipe)
        for reason, count in pipe.survey([Example(doc, doc) for doc in docs]).most_common():
            yield f"{part.factory}: {count} {reason}"


def _section(title: str, lines: list[str]) -> None:
    more = [f"… and {len(lines) - _MOST_SHOWN} more"] if len(lines) > _MOST_SHOWN else []
    if lines:
        print("\n  ".join([f"{title}: {len(lines)}", *lines[:_MOST_SHOWN], *more]), end="\n\n")
