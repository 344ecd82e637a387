"""`eventx convert`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer
from spacy.tokens import DocBin
from spacy.vocab import Vocab

from .. import corpora
from ..annotations import annotate
from ..annotations.schema import LAYERS
from ..annotations.validate import Json
from ..corpora import doccano, label_studio, splitting
from ..corpora.arrows import draw
from ..corpora.source import Source, listed
from ..documents.results import is_converted
from ..errors import EventxError
from ..files import replacing, reserved, write_json_lines
from ..text.tokenizer import CharacterTokenizer
from .common import Encoding, require_suffix, tell

_FROM = typer.Option("--from", help=f"One of: {', '.join(corpora.READERS)}.")
Format = Annotated[str, _FROM]
Offsets = Annotated[
    str, typer.Option(help="What doccano's offsets count: utf-16, code-points or graphemes.")
]
_TOOLS = {"doccano": (doccano.write, ".jsonl"), "label_studio": (label_studio.write, ".json")}
_REPAIRS_SHOWN = 10


def convert(
    path: Annotated[Path, typer.Argument(metavar="INPUT", help="A file or a folder.")],
    output: Annotated[
        Path, typer.Option(help=".jsonl or .spacy; .json for Label Studio; with --split, a folder.")
    ],
    format_name: Annotated[str | None, _FROM] = None,
    to: Annotated[
        str | None, typer.Option(help=f"Write pre-annotations for {' or '.join(_TOOLS)}.")
    ] = None,
    split: Annotated[
        str | None, typer.Option(help="Shares of train, dev and test, such as 80/10/10.")
    ] = None,
    encoding: Encoding = None,
    offsets: Offsets = "utf-16",
) -> None:
    if not (format_name or to):
        raise EventxError(f"name the input's format with --from: {', '.join(corpora.READERS)}")
    if to and (split or to not in _TOOLS):
        raise EventxError(f"--to must be {' or '.join(_TOOLS)}, and does not go with --split")
    format_name = format_name or "eventx"
    outputs = [output / f"{name}.jsonl" for name in splitting.PARTS] if split else [output]
    outputs += [label_studio.config_of(output)] if to == "label_studio" else []
    # Between two files of our own format, there is no telling an input from an earlier result.
    source = Source(
        path, encoding, offsets, outputs, lambda p: format_name != "eventx" and is_converted(p)
    )
    counts = Counter[str]()
    documents = _counted((data for _, data in corpora.read(format_name, source)), counts)
    notes: list[str] = []
    if to:
        notes = _write_tasks(documents, to, output, source)
        written = str(output)
    elif split:
        parts, notes = splitting.split(documents, source.groups, _shares(split))
        with reserved(outputs[0]):
            for name, part in parts.items():
                write_json_lines(output / f"{name}.jsonl", part)
        written = ", ".join(f"{len(part)} to {output / name}.jsonl" for name, part in parts.items())
    else:
        require_suffix(output, [".jsonl", ".spacy"])
        with reserved(output):
            _write(documents, output)
        written = str(output)
    tell(f"Read: {listed(counts)}")
    report_changes(source)
    tell("\n".join([f"Wrote: {written}", *notes]))


def report_changes(source: Source) -> None:
    tell(f"Repaired: {listed(source.repaired)}")
    for repair in source.repairs[:_REPAIRS_SHOWN]:
        tell(f"  {repair}")
    tell(f"Skipped: {listed(source.skipped)}")
    for skip in source.skips:
        tell(f"  {skip}")


def _counted(documents: Iterable[Json], counts: Counter[str]) -> Iterator[Json]:
    for data in documents:
        counts["documents"] += 1
        for layer in LAYERS:
            counts[layer] += len(data.get(layer) or ())
            counts["arguments"] += sum(
                len(item.get("arguments", ())) for item in data.get(layer) or ()
            )
        counts["documents that are not annotated"] += not splitting.is_labelled(data)
        counts["documents with no event"] += data.get("events") == [] and not data.get("records")
        yield data


def _write(documents: Iterable[Json], output: Path) -> None:
    if output.suffix.lower() == ".jsonl":
        write_json_lines(output, documents)
    else:
        tokenize = CharacterTokenizer(Vocab())
        docs = (annotate(tokenize(data["text"]), data) for data in documents)
        with replacing(output) as temporary:
            DocBin(attrs=["ORTH"], store_user_data=True, docs=docs).to_disk(temporary)


def _write_tasks(documents: Iterable[Json], tool: str, output: Path, source: Source) -> list[str]:
    write, suffix = _TOOLS[tool]
    require_suffix(output, [suffix])
    lost = Counter[str]()
    drawings = [
        draw(data | {"id": number} if data.get("id") is None else data, lost)
        for number, data in enumerate(documents, 1)
    ]
    if lost["records"] and not any(drawing.spans for drawing in drawings):
        raise EventxError(f"{source.path}: its only labels are records, which {tool} cannot hold")
    drawings.sort(key=lambda drawing: 2 if drawing.score is None else drawing.score)
    with reserved(output):
        advice = write(drawings, output, source)
    return [f"Will not come back from {tool}: {listed(lost)}", advice]


def _shares(split: str) -> list[float]:
    try:
        shares = [float(share) for share in split.replace(",", "/").split("/")]
    except ValueError:
        shares = []
    if len(shares) != len(splitting.SPLITS) or not all(0 < share < 1e9 for share in shares):
        raise EventxError(f"--split needs three positive shares, such as 80/10/10, not {split!r}")
    return [share / sum(shares) for share in shares]
