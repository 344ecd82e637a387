"""`eventx convert`."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Annotated

import typer
from spacy.tokens import DocBin
from spacy.vocab import Vocab

from .. import corpora
from ..annotations import annotate
from ..annotations.validate import Json
from ..corpora.source import Source
from ..documents.results import is_converted
from ..errors import EventxError
from ..files import replacing, reserved, write_json_lines
from ..text.tokenizer import CharacterTokenizer
from .common import Encoding, require_suffix, tell

Format = Annotated[str, typer.Option("--from", help=f"One of: {', '.join(corpora.READERS)}.")]
Offsets = Annotated[
    str, typer.Option(help="What doccano's offsets count: utf-16, code-points or graphemes.")
]
SPLITS = ("train", "dev", "test")
_LAYERS = ("events", "relations", "records")
_REPAIRS_SHOWN = 10


def convert(
    path: Annotated[Path, typer.Argument(metavar="INPUT", help="A file or a folder.")],
    format_name: Format,
    output: Annotated[Path, typer.Option(help=".jsonl or .spacy; with --split, a folder.")],
    split: Annotated[
        str | None, typer.Option(help="Shares of train, dev and test, such as 80/10/10.")
    ] = None,
    encoding: Encoding = None,
    offsets: Offsets = "utf-16",
) -> None:
    """Convert a corpus or an annotation tool's export into training data."""
    outputs = [output / f"{name}.jsonl" for name in (*SPLITS, "unlabelled")] if split else [output]
    # Between two files of our own format, there is no telling an input from an earlier result.
    source = Source(
        path, encoding, offsets, outputs, lambda p: format_name != "eventx" and is_converted(p)
    )
    counts = Counter[str]()
    documents = _counted((data for _, data in corpora.read(format_name, source)), counts)
    if split:
        parts = _split(documents, source.groups, _shares(split))
        with reserved(outputs[0]):
            for name, part in parts.items():
                write_json_lines(output / f"{name}.jsonl", part)
        written = ", ".join(f"{len(part)} to {output / name}.jsonl" for name, part in parts.items())
    else:
        require_suffix(output, [".jsonl", ".spacy"])
        with reserved(output):
            _write(documents, output)
        written = str(output)
    tell(f"Read: {_listed(counts)}")
    report_changes(source)
    tell(f"Wrote: {written}")


def report_changes(source: Source) -> None:
    tell(f"Repaired: {_listed(source.repaired)}")
    for repair in source.repairs[:_REPAIRS_SHOWN]:
        tell(f"  {repair}")
    tell(f"Skipped: {_listed(source.skipped)}")


def _listed(counts: Counter[str]) -> str:
    return "; ".join(f"{count} {what}" for what, count in (+counts).items()) or "nothing"


def _is_labelled(data: Json) -> bool:
    return any(data.get(layer) is not None for layer in _LAYERS)


def _counted(documents: Iterable[Json], counts: Counter[str]) -> Iterator[Json]:
    for data in documents:
        counts["documents"] += 1
        for layer in _LAYERS:
            counts[layer] += len(data.get(layer) or ())
            counts["arguments"] += sum(
                len(item.get("arguments", ())) for item in data.get(layer) or ()
            )
        counts["documents that are not annotated"] += not _is_labelled(data)
        yield data


def _write(documents: Iterable[Json], output: Path) -> None:
    if output.suffix.lower() == ".jsonl":
        write_json_lines(output, documents)
    else:
        tokenize = CharacterTokenizer(Vocab())
        docs = (annotate(tokenize(data["text"]), data) for data in documents)
        with replacing(output) as temporary:
            DocBin(attrs=["ORTH"], store_user_data=True, docs=docs).to_disk(temporary)


def _shares(split: str) -> list[float]:
    try:
        shares = [float(share) for share in split.replace(",", "/").split("/")]
    except ValueError:
        shares = []
    if len(shares) != len(SPLITS) or not all(0 < share < 1e9 for share in shares):
        raise EventxError(f"--split needs three positive shares, such as 80/10/10, not {split!r}")
    return [share / sum(shares) for share in shares]


def _split(
    documents: Iterable[Json], groups: dict[str, str], shares: list[float]
) -> dict[str, list[Json]]:
    """Copies of one text, and sentences of one article, stay together. Every run splits alike."""
    together: dict[bytes, list[Json]] = defaultdict(list)
    unlabelled: list[Json] = []
    for data in documents:
        key = hashlib.sha256((groups.get(str(data.get("id"))) or data["text"]).encode()).digest()
        (together[key] if _is_labelled(data) else unlabelled).append(data)
    ordered = [together[key] for key in sorted(together)]
    held = [max(round(share * len(ordered)), 1) for share in shares[1:]]
    if len(ordered) <= sum(held):
        raise EventxError(f"{len(ordered)} different labelled documents are too few to split")
    cuts = pairwise(accumulate([0, len(ordered) - sum(held), *held]))
    parts = {
        name: [data for group in ordered[start:end] for data in group]
        for name, (start, end) in zip(SPLITS, cuts, strict=True)
    }
    return parts | ({"unlabelled": unlabelled} if unlabelled else {})
