"""Write unlabelled text for the teachers to label: real sentences, and remixes of labelled ones.

A teacher has nearly learned its own training text by heart, and shows how it generalizes only on
text that is new to it.
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path

import srsly
import typer
from spacy.tokens import Doc
from spacy.vocab import Vocab

from eventx_spacy.annotations.validate import Json
from eventx_spacy.text import TextView
from eventx_spacy.text.tokenizer import CharacterTokenizer
from eventx_spacy.training.corpus import add_syntax
from eventx_spacy.training.edits import apply_edits, swap_values, values_of


def spliced(documents: list[Json], characters: int) -> Iterator[str]:
    """Sentences with other values, most of them joined at a comma to a part of another."""
    pool, by_type = defaultdict(list), defaultdict(list)
    for data in documents:
        for kind, value in values_of(data):
            pool[kind].append(value)
        for event in data["events"]:
            by_type[event["type"]].append(data)

    def clauses(data: Json) -> list[str]:
        text = apply_edits(deepcopy(data), swap_values(data, pool, 0.7))["text"]
        return re.split(r"(?<=[,;，；])(?!\d{3})", text)

    while characters > 0:
        data = random.choice(documents)
        parts = clauses(data)
        if random.random() < 0.75:
            alike = data["events"] and random.random() < 0.5
            others = by_type[data["events"][0]["type"]] if alike else documents
            rest = clauses(random.choice(others))
            head = parts[: random.randrange(len(parts))]
            parts = head + rest[random.randrange(len(rest)) * bool(head) :]
        characters -= len(text := "".join(parts))
        yield text


def words_of(doc: Doc) -> Iterator[tuple[str, str]]:
    start = 0
    for token in doc:
        if token.dep_ != "flat" or token.i + 1 == len(doc):
            yield doc[start : token.i + 1].text_with_ws, token.tag_
            start = token.i + 1


def reworded(texts: list[str], syntax: str) -> Iterator[str]:
    """Some words give way to others with the same tag."""
    tokenize, by_tag = CharacterTokenizer(Vocab()), defaultdict(list)
    sentences = [list(words_of(doc)) for doc in add_syntax(list(map(tokenize, texts)), syntax)]
    for word, tag in (pair for sentence in sentences for pair in sentence):
        by_tag[tag].append(word)
    for sentence in sentences:
        rate = random.choice([0, 0.05, 0.1, 0.15])
        yield "".join(
            random.choice(by_tag[tag]) if tag != "PU" and random.random() < rate else word
            for word, tag in sentence
        )


def with_triggers(files: list[Path], documents: list[Json], characters: int) -> list[str]:
    """Sentences that hold a common trigger. A long file gives no more than `characters`."""
    triggers = Counter(event["trigger"]["text"] for data in documents for event in data["events"])
    common = [word for word, count in triggers.items() if len(word) > 1 and count >= 10]
    found = []
    for file in files:
        views = (TextView(line["text"]) for line in srsly.read_jsonl(file))
        windows = dict.fromkeys(view.read(window) for view in views for window in view.windows)
        texts = [text for text in windows if len(text) > 15 and any(w in text for w in common)]
        share = characters / max(sum(map(len, texts)), 1)
        found += [text for text in texts if random.random() < share]
    return found


def main(
    output: Path,
    labelled: Path,
    syntax: str,
    others: list[Path],
    times: float = 2,
    per_file: int = 200_000,
) -> None:
    """The remixes are TIMES as long as the labelled text."""
    random.seed(0)
    documents = list(srsly.read_jsonl(labelled))
    remixed = int(times * sum(len(data["text"]) for data in documents))
    texts = list(reworded(list(spliced(documents, remixed)), syntax))
    texts += with_triggers(others, documents, per_file)
    random.shuffle(texts)
    srsly.write_jsonl(output, ({"text": text} for text in texts))


if __name__ == "__main__":
    typer.run(main)
