"""Run a torch network on top of an encoder, as one Thinc model.

The model takes items: pieces of documents that can be judged alone. In prediction it gives a
result for each. In training it gives its loss, because the CRF and the record matching need the
network's own weights and choices to compute theirs.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache
from itertools import chain
from math import ceil
from operator import attrgetter
from typing import Any

import numpy as np
import torch
from thinc.api import Model
from torch import Tensor, nn

from ..batching import by_size
from ..encoders import Encoder
from ..encoders.characters import code_points
from ..layers.ragged import Layout
from ..shims import attach, module_of
from ..threads import spread
from .schema import Schema

CHARACTERS_AT_ONCE = 8_000
_SMALLEST_PIECE, _LARGEST_PIECE = 500, 7_000


@dataclass
class Item:
    texts: list[str]  # windows of the view, which the encoder reads one by one

    @property
    def size(self) -> int:
        return sum(map(len, self.texts))


def codes_of(items: Sequence[Item]) -> np.ndarray:
    return code_points([text for item in items for text in item.texts])


class Network(nn.Module):
    """`vectors` is (characters, width): all texts of all items, as `layout` lays them out."""

    def loss(self, vectors: Tensor, layout: Layout, items: Sequence[Any]) -> Tensor:
        raise NotImplementedError

    def predict(self, vectors: Tensor, layout: Layout, items: Sequence[Any]) -> list[Any]:
        raise NotImplementedError


@cache
def _cpu_has_bfloat16() -> bool:
    return getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()


def fast_precision() -> AbstractContextManager[Any]:
    """Train in bfloat16 on CPUs where that is faster. Predictions never use it."""
    return torch.autocast("cpu", enabled=_cpu_has_bfloat16())


def on_encoder(name: str, encoder: Encoder, network: Callable[..., Network]) -> Model:
    """The network is made later, by `build`, once the labels are known."""
    return Model(
        name, _forward, layers=[encoder], refs={"encoder": encoder}, attrs={"network": network}
    )


def build(model: Model, schema: Schema) -> None:
    attach(model, model.attrs["network"](schema, width=model.get_ref("encoder").get_dim("nO")))


def _piece_size(model: Model, total: int) -> int | None:
    """Of the pieces that threads share evenly, or None if they are better not shared."""
    # A transformer's tokenizer is not safe in threads, and its tensors are large enough.
    is_light = model.get_ref("encoder").name != "transformer_encoder"
    if not (is_light and next(module_of(model).parameters()).is_cpu):
        return None
    threads = torch.get_num_threads()
    pieces = threads * (total // (threads * _LARGEST_PIECE) + 1)
    return max(ceil(total / pieces), _SMALLEST_PIECE)


def predict(model: Model, items: Sequence[Item]) -> list[Any]:
    """The result of each item. Items of like size go together, to spare padding."""
    if not items:
        return []
    if module_of(model).training:
        module_of(model).eval()
    ordered = sorted(items, key=attrgetter("size"), reverse=True)
    size = _piece_size(model, sum(item.size for item in items))
    pieces = list(by_size(ordered, attrgetter("size"), size or CHARACTERS_AT_ONCE))
    results = spread(model.predict, pieces) if size else map(model.predict, pieces)
    by_item = dict(zip(map(id, ordered), chain.from_iterable(results), strict=True))
    return [by_item[id(item)] for item in items]


def _encoded(encoder: Encoder, texts: list[str]) -> Tensor:
    """A part at a time: an item can be a whole document, and encoding takes many times its size."""
    parts = map(encoder.predict, by_size(texts, len, CHARACTERS_AT_ONCE))
    first, size = next(parts), sum(map(len, texts))
    if len(first) == size:
        return first
    vectors, done = first.new_empty(size, first.shape[1]), 0
    for part in chain([first], parts):
        vectors[done : done + len(part)] = part
        done += len(part)
    return vectors


def _forward(model: Model, items: Sequence[Item], is_train: bool) -> tuple[Any, Callable]:
    network = module_of(model)
    if network.training != is_train:
        network.train(is_train)
    texts = [text for item in items for text in item.texts]
    encoder, lengths = model.get_ref("encoder"), [len(text) for text in texts]
    if not is_train:
        with torch.inference_mode():
            vectors = _encoded(encoder, texts)
            layout = Layout(lengths, device=vectors.device)
            return network.predict(vectors, layout, items), lambda _: None
    with torch.enable_grad(), fast_precision():
        encoded, backprop_encoder = encoder.begin_update(texts)
        vectors = encoded.detach().requires_grad_()
        loss = network.loss(vectors, Layout(lengths, device=vectors.device), items)

    def backprop(scale: float) -> None:
        (loss * scale).backward()
        backprop_encoder(torch.zeros_like(vectors) if vectors.grad is None else vectors.grad)

    return loss.item(), backprop
