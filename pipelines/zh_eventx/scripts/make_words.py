"""Train the encoder's word vectors: skip-gram, on folded text that jieba cuts.

Only this step needs jieba and gensim. The encoder looks words up by their characters.
"""

import gzip
import json
import multiprocessing
import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import jieba
import numpy as np
import typer
from gensim.models import Word2Vec

from eventx_spacy.text import TextView

LONGEST_WORD = 6


def texts_of(files: list[Path]) -> Iterator[str]:
    for file in files:
        with (gzip.open if file.suffix == ".gz" else open)(file, "rt", encoding="utf-8") as lines:
            yield from (json.loads(line)["text"] for line in lines)


def cut(text: str) -> str:
    return " ".join(jieba.cut(re.sub(r"\d", "0", TextView(text).text), HMM=False)) + "\n"


def main(output: Path, texts: list[Path], words: int = 70_000, epochs: int = 5) -> None:
    with TemporaryDirectory() as folder, multiprocessing.Pool(2) as pool:
        corpus = Path(folder) / "words.txt"
        with corpus.open("w", encoding="utf-8") as file:
            file.writelines(pool.imap(cut, texts_of(texts), 200))
        learned = Word2Vec(
            corpus_file=str(corpus), vector_size=128, sg=1, sample=1e-4, epochs=epochs, workers=2
        ).wv
    kept = [word for word in learned.index_to_key if 2 <= len(word) <= LONGEST_WORD][:words]
    np.savez(output, words=np.array(kept), vectors=learned[kept])


if __name__ == "__main__":
    typer.run(main)
