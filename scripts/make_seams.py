"""Learn eventx_spacy/data/seams.bin: whether a seam lies inside a sentence or between two.

It is a logistic regression over the characters beside the seam, with sentence stops removed.
"""

import random
import re
from itertools import islice
from pathlib import Path

import srsly
import torch
import typer

from eventx_spacy.text import TextView
from eventx_spacy.text.lines import SEAM_ROWS, SEAM_SCALE, seam_rows


def main(output: Path, articles: Path, most: int = 20_000) -> None:
    random.seed(0)
    torch.manual_seed(0)
    texts = (TextView(line["text"]).text for line in islice(srsly.read_jsonl(articles), most))
    sentences = [s for text in texts for s in re.split("[。!?]", text.replace(" ", "")) if s[8:]]
    rows = []
    for sentence in sentences:
        cut = random.randrange(2, len(sentence) - 1)
        rows += [
            seam_rows(sentence[:cut], sentence[cut:]),
            seam_rows(sentence, random.choice(sentences)),
        ]
    features, inside = torch.tensor(rows), torch.tensor([1.0, 0.0]).repeat(len(sentences))
    weights = torch.zeros(SEAM_ROWS, requires_grad=True)
    optimizer = torch.optim.Adagrad([weights], lr=0.25, initial_accumulator_value=0.5)
    held_out, *batches = torch.randperm(len(rows)).split(4096)
    for batch in batches * 2:
        logits = weights[features[batch]].sum(1)
        torch.binary_cross_entropy_with_logits(logits, inside[batch]).sum().backward()
        optimizer.step()
        optimizer.zero_grad()
    right = (weights[features[held_out]].sum(1) > 0) == inside[held_out]
    print(f"{right.float().mean():.1%} of held-out seams are judged right")
    stored = (weights.detach() * SEAM_SCALE).round().clamp(-127, 127).to(torch.int8)
    output.write_bytes(stored.numpy().tobytes())


if __name__ == "__main__":
    typer.run(main)
