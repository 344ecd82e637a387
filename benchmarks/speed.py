"""Characters a second on two threads, as ratios to a bare BERT-base pass in the same run."""

import time
from collections.abc import Callable
from pathlib import Path

import spacy
import torch
import typer
from common import SYNTAX, corpus, run
from transformers import AutoModel, AutoTokenizer

from eventx_spacy.text import TextView

BERT = "google-bert/bert-base-chinese"


def speed(work: Callable[[list[str]], object], texts: list[str]) -> float:
    work(texts[:2])
    start = time.perf_counter()
    work(texts)
    return sum(map(len, texts)) / (time.perf_counter() - start)


def first(documents: list[dict], characters: int) -> list[str]:
    texts: list[str] = []
    for data in documents:
        if sum(map(len, texts)) < characters:
            texts.append(data["text"])
    return texts


def main(corpora: Path, model: str = "zh_eventx", characters: int = 18_000) -> None:
    torch.set_num_threads(2)
    nlp = spacy.load(model)
    tokenizer, bert = AutoTokenizer.from_pretrained(BERT), AutoModel.from_pretrained(BERT).eval()

    @torch.inference_mode()
    def bert_pass(texts: list[str]) -> None:
        sentences = sorted((v.read(w) for v in map(TextView, texts) for w in v.windows), key=len)
        for i in range(0, len(sentences), 8):
            bert(**tokenizer(sentences[i : i + 8], padding=True, return_tensors="pt"))

    def pipeline(only: list[str] | None) -> Callable[[list[str]], object]:
        return lambda texts: run(nlp, [{"text": text} for text in texts], only)

    sets = {name: corpus(corpora, name, "dev") for name in ("fewfc", "cec", "chfinann")}
    workloads = {
        "FewFC sentences": first(sets["fewfc"], characters),
        "Equal mix": [text for data in sets.values() for text in first(data, characters // 3)],
    }
    parts = {
        "whole pipeline": None,
        "finance_events with syntax": [*SYNTAX, "finance_events"],
        "finance_events alone": ["finance_events"],
        "record_decoder alone": ["record_decoder"],
    }
    for title, texts in workloads.items():
        base = speed(bert_pass, texts)
        print(f"{title}: BERT-base {base:,.0f} characters a second")
        for name, only in parts.items():
            ours = speed(pipeline(only), texts)
            print(f"  {name}: {ours:,.0f}, {ours / base:.1f}×", flush=True)


if __name__ == "__main__":
    typer.run(main)
