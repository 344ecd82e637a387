"""Join our labels, which are offsets, to the text of their sources."""

import gzip
import json
import zlib
from collections.abc import Iterator
from pathlib import Path

import typer

from eventx_spacy.annotations.validate import Json, mentions
from eventx_spacy.corpora import Source, read
from eventx_spacy.files import write_json_lines

LABELS = Path(__file__).resolve().parent.parent / "labels"


def lines_of(path: Path) -> Iterator[Json]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        yield from map(json.loads, file)


def source_texts(corpora: Path) -> Iterator[tuple[str, str]]:
    """By id. CRUD's articles may come as its own files, or as JSON Lines of `id` and `text`."""
    for path in sorted(corpora.glob("crud/documents_*")):
        name, lines = path.name.removeprefix("documents_"), path.read_bytes().decode().split("\n")
        yield from ((f"crud/{name}/{number}", line) for number, line in enumerate(lines, 1))
    for path in sorted(corpora.glob("news/**/*.jsonl*")):
        yield from ((line["id"], line["text"]) for line in lines_of(path) if "text" in line)
    for name in ("fewfc", "chfinann"):
        for _, data in read(name, Source(corpora / name / "train.json")):
            yield f"{name}/{data['id']}", data["text"]


def joined(path: Path, texts: dict[str, str]) -> Iterator[Json]:
    for data in lines_of(path):
        if "crc32" in data:
            source, _, place = data["id"].rpartition(":")
            start, end = map(int, place.split("-"))
            data["text"] = texts.get(data["id"]) or texts.get(source, "")[start:end]
            if zlib.crc32(data["text"].encode()) != data.pop("crc32"):
                raise SystemExit(f"{path}: the text of {data['id']} is missing, or has changed")
        for mention in mentions(data):
            mention["text"] = data["text"][mention["start"] : mention["end"]]
        yield data


def main(corpora: Path, output: Path) -> None:
    """OUTPUT gets a file for each of labels/, and the articles that no held-out passage is from."""
    texts = dict(source_texts(corpora))
    for path in sorted(LABELS.glob("*/*.jsonl.gz")):
        write_json_lines(output / path.parent.name / path.stem, joined(path, texts))
    held = [*LABELS.glob("dev/*.jsonl.gz"), *LABELS.glob("test/*.jsonl.gz")]
    skipped = {data["id"].rpartition(":")[0] for path in held for data in lines_of(path)}
    articles = (
        {"id": name, "text": text}
        for name, text in texts.items()
        if name.startswith("crud/") and ":" not in name and name not in skipped
    )
    write_json_lines(output / "articles.jsonl", articles)


if __name__ == "__main__":
    typer.run(main)
