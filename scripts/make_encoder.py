"""Make the compact encoder's starting point from `google-bert/bert-base-chinese`.

It writes the character table (BERT's embeddings, reduced by PCA) and warm weights (the encoder,
taught to predict BERT's eighth layer on the texts of the given JSON Lines files).

Trained pipelines read the table but do not hold it: a changed one needs a new file name and a new
version of `eventx.CompactEncoder`. The warm weights only start training, and may change freely.
"""

import random
from pathlib import Path

import srsly
import torch
import typer
from safetensors.torch import save_file
from torch import Tensor, nn
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer

from eventx_spacy.encoders.characters import embed
from eventx_spacy.layers.characters import CharacterEncoder
from eventx_spacy.layers.ragged import Layout
from eventx_spacy.text import TextView

TEACHER = "google-bert/bert-base-chinese"
CPU = torch.device("cpu")


def principal_axes(vectors: Tensor, width: int) -> tuple[Tensor, Tensor]:
    """The mean and a projection that half whitens, so that weak directions still count."""
    mean = vectors.mean(0)
    variances, axes = torch.linalg.eigh(torch.cov((vectors - mean).T))
    projection = (axes / variances.clamp(min=1e-9) ** 0.25)[:, -width:]
    return mean, projection / ((vectors - mean) @ projection).std()


def write_table(bert: nn.Module, vocabulary: dict[str, int], path: Path) -> None:
    chars = sorted(piece for piece in vocabulary if len(piece) == 1)
    rows = [vocabulary[piece] for piece in ["[UNK]", *chars]]
    vectors = nn.functional.normalize(bert.get_input_embeddings().weight.detach()[rows])
    mean, projection = principal_axes(vectors, 192)
    table = {
        "code_points": torch.tensor([ord(char) for char in chars], dtype=torch.int32),
        "vectors": ((vectors - mean) @ projection).half().contiguous(),
    }
    save_file(table, path)


def batches_of(files: list[Path], most_characters: int) -> list[list[str]]:
    texts = []
    for file in files:
        views = (TextView(line["text"]) for line in srsly.read_jsonl(file))
        windows = list(dict.fromkeys(view.read(w) for view in views for w in view.windows))
        share = most_characters / sum(map(len, windows))
        texts += [text for text in windows if random.random() < share]
    batches: list[list[str]] = [[]]
    for text in sorted(texts, key=len):
        if len(batches[-1]) * len(text) > 2000:
            batches.append([])
        batches[-1].append(text)
    return batches


@torch.no_grad()
def teacher_vectors(bert: nn.Module, vocabulary: dict[str, int], texts: list[str]) -> Tensor:
    ids = torch.zeros(len(texts), max(map(len, texts)) + 2, dtype=torch.long)
    for row, text in zip(ids, texts, strict=True):
        pieces = ["[CLS]", *text, "[SEP]"]
        row[: len(pieces)] = torch.tensor([vocabulary.get(p, vocabulary["[UNK]"]) for p in pieces])
    states = bert(ids, attention_mask=ids > 0).last_hidden_state
    return torch.cat([row[1 : len(text) + 1] for row, text in zip(states, texts, strict=True)])


def distil(lessons: list[tuple[list[str], Tensor]], epochs: int) -> CharacterEncoder:
    student = CharacterEncoder(given_width=192, width=256, depth=2, hash_width=32, dropout=0.05)
    head = nn.Linear(256, lessons[0][1].shape[1])
    optimizer = torch.optim.AdamW([*student.parameters(), *head.parameters()], fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 4e-3, total_steps=epochs * len(lessons), pct_start=0.05
    )
    for epoch in range(epochs):
        total = 0.0
        for texts, target in random.sample(lessons, len(lessons)):
            # Hidden characters must be told from their context, as BERT itself was taught.
            hidden = ["".join("\ufffd" if random.random() < 0.08 else c for c in t) for t in texts]
            layout = Layout([len(text) for text in texts], device=CPU)
            with torch.autocast("cpu"):
                guess = head(student.read(embed(student, hidden), layout))
            loss = nn.functional.mse_loss(guess.float(), target.float())
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
            total += loss.item()
        print(f"epoch {epoch + 1}: loss {total / len(lessons):.3f}", flush=True)
    return student


def main(output: Path, texts: list[Path], epochs: int = 10, per_file: int = 450_000) -> None:
    random.seed(0)
    torch.manual_seed(0)
    vocabulary = AutoTokenizer.from_pretrained(TEACHER).get_vocab()
    bert = AutoModel.from_pretrained(TEACHER, num_hidden_layers=8)
    if not (output / "characters.safetensors").exists():
        write_table(bert, vocabulary, output / "characters.safetensors")
    bert = bert.bfloat16()
    batches = batches_of(texts, per_file)
    targets = [teacher_vectors(bert, vocabulary, batch) for batch in tqdm(batches, mininterval=30)]
    mean, projection = principal_axes(torch.cat([t[::16] for t in targets]).float(), 256)
    targets = [((target.float() - mean) @ projection).half() for target in targets]
    student = distil(list(zip(batches, targets, strict=True)), epochs)
    weights = {name: value.half() for name, value in student.state_dict().items()}
    save_file(weights, output / "warm_encoder.safetensors")


if __name__ == "__main__":
    typer.run(main)
