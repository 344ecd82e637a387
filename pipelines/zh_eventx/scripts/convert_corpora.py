"""Convert the corpora that others labelled."""

from pathlib import Path

import typer

from eventx_spacy.corpora import Source, read
from eventx_spacy.files import write_json_lines


def main(corpora: Path, output: Path) -> None:
    """OUTPUT gets CORPUS/SPLIT/NAME.jsonl."""
    parts = [("cec", "train/ceec", corpora / "ceec")]
    parts.append(("chfinann", "train/more", corpora / "chfinann/more_train.json"))
    for split in ("train", "dev", "test"):
        parts.append(("cec", f"{split}/cec", corpora / "cec" / split))
        parts += [(n, f"{split}/{n}", corpora / n / f"{split}.json") for n in ("fewfc", "chfinann")]
    for kind, name, path in parts:
        documents = (data for _, data in read(kind, Source(path)))
        if kind == "cec":
            covers = {"covers": {"relations": ["CAUSES", "BEFORE", "SIMULTANEOUS"]}}
            documents = (data | covers for data in documents)
        write_json_lines(output / kind / f"{name}.jsonl", documents)


if __name__ == "__main__":
    typer.run(main)
