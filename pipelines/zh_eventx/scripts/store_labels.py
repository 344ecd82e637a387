"""Store labelled passages for labels/: as offsets, with a checksum in place of others' text."""

import gzip
import json
import zlib
from pathlib import Path

import srsly
import typer

from eventx_spacy.annotations.validate import Json, mentions, validate


def without_text(data: Json) -> Json:
    validate(data)
    for mention in mentions(data):
        mention.pop("text", None)
    if not data["id"].startswith("written/"):
        data["crc32"] = zlib.crc32(data.pop("text").encode())
    return data


def main(output: Path, labelled: list[Path]) -> None:
    """A passage's id is SOURCE:START-END. One that begins with written/ keeps its text."""
    documents = (without_text(data) for path in labelled for data in srsly.read_jsonl(path))
    text = "".join(json.dumps(data, ensure_ascii=False) + "\n" for data in documents)
    output.parent.mkdir(exist_ok=True)
    output.write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    typer.run(main)
