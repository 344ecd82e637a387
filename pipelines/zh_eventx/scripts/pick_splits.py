"""Lay out the corpora from their sources' archives. Documents are picked by the ids in splits/."""

import json
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatch
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import typer

SPLITS = Path(__file__).resolve().parent.parent / "splits"


def members(archive: Path | BytesIO, pattern: str) -> Iterator[tuple[str, bytes]]:
    """The names and contents of the matching files, in archives within the archive too."""
    with ZipFile(archive) as files:
        for name in sorted(n for n in files.namelist() if "__MACOSX" not in n):
            if name.endswith(".zip"):
                yield from members(BytesIO(files.read(name)), pattern)
            elif fnmatch(name, pattern):
                yield Path(name).name, files.read(name)


def picked(corpus: str, found: dict[str, bytes]) -> dict[str, dict[str, bytes]]:
    splits: dict[str, dict[str, bytes]] = defaultdict(dict)
    for line in (SPLITS / f"{corpus}.tsv").read_text("utf-8").splitlines():
        split, name = line.split("\t")
        if name not in found:
            raise SystemExit(f"{corpus}: the sources have no document {name}")
        splits[split][name] = found[name]
    return splits


def announcements(assets: Path) -> Iterator[tuple[str, bytes]]:
    """These repositories hold other JSON too. Where two have a document, the later one's counts."""
    for source in ("feed", "docee", "de_ppn"):
        for _, content in members(assets / f"{source}.zip", "*.json"):
            try:
                rows = json.loads(content)
            except ValueError:
                continue
            for row in rows if isinstance(rows, list) else ():
                if isinstance(row, list) and row[1:] and "ann_mspan2dranges" in row[1]:
                    yield row[0], json.dumps(row, ensure_ascii=False).encode()


def files(assets: Path) -> Iterator[tuple[str, bytes]]:
    for folder, pattern in {
        "crud": "*/80000_docs/documents_*",
        "chinese_tdt": "*.train.txt",
    }.items():
        yield from (
            (f"{folder}/{name}", c) for name, c in members(assets / f"{folder}.zip", pattern)
        )
    for corpus in ("cec", "ceec"):
        found = {Path(name).stem: c for name, c in members(assets / f"{corpus}.zip", "*.xml")}
        for split, documents in picked(corpus, found).items():
            yield from ((f"{corpus}/{split}/{name}.xml", c) for name, c in documents.items())
    sources = members(assets / "casee.zip", "*/FewFC/data/*.json")
    lines = (line for _, content in sources for line in content.splitlines() if line.strip())
    for split, documents in picked(
        "fewfc", {json.loads(line)["id"]: line for line in lines}
    ).items():
        yield f"fewfc/{split}.json", b"\n".join(documents.values()) + b"\n"
    for split, documents in picked("chfinann", dict(announcements(assets))).items():
        yield f"chfinann/{split}.json", b"[" + b",\n".join(documents.values()) + b"]"


def main(assets: Path, corpora: Path) -> None:
    for name, content in files(assets):
        (corpora / name).parent.mkdir(parents=True, exist_ok=True)
        (corpora / name).write_bytes(content)


if __name__ == "__main__":
    typer.run(main)
