"""Label sentences with `zh_core_web_sm`, as character trees for our tagger and parser to learn.

Each character takes its word's tag and points at the next one with `flat`. A word's arcs are on
its last character.
"""

import random
from pathlib import Path

import spacy
import srsly
import typer
from spacy.tokens import Doc, DocBin

from eventx_spacy.text import TextView


def character_tree(parsed: Doc, text: str) -> Doc:
    last = {}
    chars, spaces, tags = [], [], []
    for token in parsed:
        chars += text[token.idx : token.idx + len(token)]
        spaces += [False] * (len(token) - 1) + [bool(token.whitespace_)]
        tags += [token.tag_] * len(token)
        last[token] = len(chars) - 1
    heads, deps = list(range(1, len(chars) + 1)), ["flat"] * len(chars)
    for token, i in last.items():
        heads[i], deps[i] = last[token.head], token.dep_
    return Doc(parsed.vocab, words=chars, spaces=spaces, tags=tags, heads=heads, deps=deps)


def main(output: Path, texts: list[Path], per_file: int = 300_000) -> None:
    random.seed(0)
    teacher = spacy.load("zh_core_web_sm", exclude=["ner"])
    sentences = []
    for file in texts:
        views = (TextView(line["text"]) for line in srsly.read_jsonl(file))
        windows = list(dict.fromkeys(view.read(w) for view in views for w in view.windows))
        share = per_file / sum(map(len, windows))
        sentences += [text for text in windows if random.random() < share]
    random.shuffle(sentences)
    # The teacher learned on full-width commas, and would otherwise find boundaries of its own.
    docs = [teacher.make_doc(text.replace(",", "，")) for text in sentences]
    for doc in docs:
        for token in doc[1:]:
            token.is_sent_start = False
    trees = list(map(character_tree, teacher.pipe(docs), sentences))
    output.mkdir(parents=True, exist_ok=True)
    held_out = len(trees) // 30
    DocBin(docs=trees[held_out:]).to_disk(output / "train.spacy")
    DocBin(docs=trees[:held_out]).to_disk(output / "dev.spacy")


if __name__ == "__main__":
    typer.run(main)
