"""Cut the unlabelled text into passages for the teacher, without any held-out sentence."""

from collections.abc import Iterator
from pathlib import Path

import srsly
import typer

from eventx_spacy.batching import by_size
from eventx_spacy.files import write_json_lines
from eventx_spacy.text import TextView

SOURCES = [
    "news/articles.jsonl",
    "chfinann/train/chfinann.jsonl",
    "fewfc/train/*.jsonl",
    "cec/train/*",
]
SIZE = 300
# A shorter sentence may be anyone's.
TELLING = 16


def sentences_in(corpus: Path, patterns: list[str]) -> Iterator[list[str]]:
    for path in (path for pattern in patterns for path in sorted(corpus.glob(pattern))):
        for view in (TextView(line["text"]) for line in srsly.read_jsonl(path)):
            breaks = set(view.paragraph_starts)
            yield [view.text[a:b] + "\n" * (b in breaks) for a, b in view.sentences]


def passages(corpus: Path) -> Iterator[dict]:
    held_out = sentences_in(corpus, ["*/dev/*.jsonl", "*/test/*.jsonl"])
    held = {s.strip()[-40:] for sentences in held_out for s in sentences if len(s) >= TELLING}
    seen: set[str] = set()
    for sentences in sentences_in(corpus, SOURCES):
        kept = (s for s in sentences if s.strip()[-40:] not in held and len(s) < 2 * SIZE)
        for run in by_size(kept, len, SIZE):
            if 2 * sum(len(s) for s in run if s in seen) < sum(map(len, run)):
                yield {"text": "".join(run).strip()}
            seen.update(run)


def main(corpus: Path) -> None:
    write_json_lines(corpus / "passages.jsonl", passages(corpus))


if __name__ == "__main__":
    typer.run(main)
