"""The teacher: copies of the components' networks, over BERT."""

from copy import deepcopy

import numpy as np
import torch
from batches import Batch
from spacy.language import Language
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from eventx_spacy.batching import by_size
from eventx_spacy.encoders.characters import code_points, hash_keys
from eventx_spacy.layers.characters import CharacterEncoder
from eventx_spacy.layers.ragged import Layout, gather
from eventx_spacy.models.triggers import TriggerNetwork
from eventx_spacy.shims import module_of

LEAST_TRIGGER = 0.25
# A run of sentences ends once it is this long, so that it fits BERT with the longest window.
CONTEXT = 185


def networks_of(nlp: Language) -> nn.ModuleDict:
    return nn.ModuleDict({name: module_of(pipe.model) for name, pipe in nlp.pipeline})


def trigger_logits(network: TriggerNetwork, vectors: Tensor) -> Tensor:
    """(characters, O, I and a B for each type)."""
    begins, goes_on = network.shared(vectors)[:, 0].split(1, dim=1)
    return torch.cat([goes_on * 0, goes_on, begins + network.typed(vectors)[..., 0]], dim=1)


class Teacher(nn.Module):
    """A wordpiece is a character. Unlike the student, it reads a sentence with those around it."""

    def __init__(self, nlp: Language, bert: str, width: int) -> None:
        super().__init__()
        self.bert = AutoModel.from_pretrained(bert, add_pooling_layer=False, dtype=torch.float32)
        known = AutoTokenizer.from_pretrained(bert).get_vocab()
        known[" "] = known["[unused1]"]
        self.ends = known["[CLS]"], known["[SEP]"]
        self.ids = np.array([known.get(chr(c).lower(), known["[UNK]"]) for c in range(0x110000)])
        given = self.bert.config.hidden_size
        self.mix = CharacterEncoder(
            given_width=given, width=width, depth=0, hash_width=32, dropout=0.2
        )
        self.networks = deepcopy(networks_of(nlp))
        self.finder = nlp.pipeline[0]
        # Each character's tags are then probabilities, which a student can imitate one by one.
        self.networks[self.finder[0]].crf.linked = False

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """BERT's vectors of the batch's characters, and those that the networks read."""
        runs = ["".join(run) for texts in batch.texts for run in by_size(texts, len, CONTEXT)]
        layout = Layout([len(run) + 2 for run in runs], device=self.bert.device)
        inside = np.ones(layout.lengths.sum(), dtype=bool)
        ids = np.zeros(len(inside), dtype=np.int64)
        edges = layout.starts, layout.starts + layout.lengths - 1
        for places, mark in zip(edges, self.ends, strict=True):
            ids[places], inside[places] = mark, False
        ids[inside] = self.ids[code_points(runs)]
        pieces, parts, order = layout.tensor(ids), [], []
        for group in layout.groups(waste=25_000, cells=2**18):
            cells, mask = layout.padded(group)
            with torch.autocast(layout.device.type, torch.bfloat16):
                parts.append(self.bert(pieces[cells], mask).last_hidden_state.flatten(0, 1))
            order.append(cells.masked_fill(~mask, len(ids)).flatten())
        rows = gather(torch.cat(order).argsort(), layout.tensor(np.flatnonzero(inside)))
        states = gather(torch.cat(parts), rows).float()
        return states, self.mix.embed(states, hash_keys(runs, layout.device))

    @torch.no_grad()
    def events(self, batch: Batch) -> list[list[dict]]:
        """For each document of an unlabelled batch, its likely triggers."""
        name, pipe = self.finder
        vectors, layout, items = batch.arguments(name, self(batch)[1])
        tags = trigger_logits(self.networks[name], vectors).softmax(1)
        goes_on = np.append((tags[:, 1] > 0.5).cpu().numpy(), False)
        goes_on[layout.starts] = False
        starts = np.flatnonzero((tags[:, 2:].sum(1) > LEAST_TRIGGER).cpu().numpy() & ~goes_on[:-1])
        stops = np.flatnonzero(~goes_on)
        spans = np.stack([starts, stops[stops.searchsorted(starts, side="right")]], axis=1)
        found: list[list[dict]] = [[] for _ in batch.numbers]
        if not len(spans):
            return found
        scores, types = tags[layout.tensor(starts), 2:].max(1)
        statuses = self.networks[name].status(vectors, layout, spans).argmax(1).tolist()
        owners = layout.starts.searchsorted(starts, side="right") - 1
        labels = pipe.labels
        for span, i, kind, status, score in zip(
            spans, owners, types.tolist(), statuses, scores.tolist(), strict=True
        ):
            (start, end), doc = span - layout.starts[i] + items[i].window.start, batch.owners[i]
            first, last = batch.offsets[doc][[start, end - 1]].tolist()
            if items[i].window.owns(start):
                event = {"type": labels[kind], "status": pipe.schema.statuses[status]}
                trigger = {"start": first, "end": last + 1}
                found[doc].append(event | {"trigger": trigger, "score": round(score, 2)})
        return found
