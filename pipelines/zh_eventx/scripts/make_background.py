"""Write the text that teaches finance_events when to say nothing.

Every FewFC sentence has a financial event, so a model trained on them alone fires on anything. The
labels written here are a rule's: text is taken to have no such event when it has none of the words
that usually mark one.
"""

import random
import re
from collections.abc import Iterator
from pathlib import Path

import srsly
import typer

from eventx_spacy.text import TextView

EVENT_WORDS = re.compile(
    "质押|抵押|转让|[收回并认]购|购[买入]|出售|受让|[增减]持|[投融增注出]资|入股|中标|担保"
    "|[起上]诉|诉讼|控告|判[决处刑]|[宣被改]判|裁[定决]|获刑|签[署订约]|合同|协议"
)


def texts_of(path: Path) -> list[str]:
    return [line["text"] for line in srsly.read_jsonl(path)]


def sentences_of(texts: list[str]) -> Iterator[str]:
    for view in map(TextView, texts):
        yield from (view.source[slice(*view.to_source(*span))] for span in view.sentences)


def sample(texts: list[str], characters: int) -> list[str]:
    texts = list(dict.fromkeys(texts))
    share = characters / sum(map(len, texts))
    return [text for text in texts if random.random() < share]


def without(words: re.Pattern[str], texts: list[str]) -> list[str]:
    return [sentence for sentence in sentences_of(texts) if not words.search(sentence)]


def main(corpus: Path) -> None:
    """CORPUS holds the converted corpora, and gains quiet_events.jsonl."""
    random.seed(0)
    news = texts_of(corpus / "cec/train/cec.jsonl") + texts_of(corpus / "cec/train/ceec.jsonl")
    general = texts_of(corpus / "tdt.jsonl")
    announcements = texts_of(corpus / "chfinann/train/chfinann.jsonl")

    quiet = [
        *without(EVENT_WORDS, news),
        *sample(without(EVENT_WORDS, general), 50_000),
        *sample(without(EVENT_WORDS, announcements), 25_000),
    ]
    srsly.write_jsonl(
        corpus / "quiet_events.jsonl", ({"text": text, "events": []} for text in quiet)
    )


if __name__ == "__main__":
    typer.run(main)
