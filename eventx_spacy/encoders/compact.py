"""The compact encoder: windows of the view to one (characters, width) tensor."""

from collections.abc import Callable
from typing import Any

import numpy as np
from spacy.util import registry
from thinc.api import Model
from torch import Tensor

from ..layers.characters import CharacterEncoder
from ..layers.labels import copy_weights
from ..layers.ragged import Layout
from ..shims import attach, module_of
from .base import Encoder
from .characters import code_points, embed, packaged_tensors

WARM_SHAPE: dict[str, Any] = {"given_width": 192, "width": 256, "depth": 2, "hash_width": 32}


@registry.architectures("eventx.CompactEncoder.v1")
def compact_encoder(
    width: int = 256,
    depth: int = 2,
    hash_width: int = 32,
    dropout: float = 0.2,
    character_dropout: float = 0.05,
    character_table: bool = True,
    warm_start: bool = True,
    learn_rate_scale: float = 1.0,
) -> Encoder:
    """The shared character table and BiLSTM layers.

    With `warm_start`, training begins from weights distilled from BERT, wherever their shapes fit.
    """
    model: Encoder = Model(
        "compact_encoder",
        _compact_forward,
        init=_warm_start if warm_start and width == WARM_SHAPE["width"] else None,
        dims={"nO": width},
        attrs={"character_dropout": character_dropout, "learn_rate_scale": learn_rate_scale},
    )
    shape = WARM_SHAPE | {"width": width, "depth": depth, "hash_width": hash_width}
    shape["given_width"] *= character_table
    attach(model, CharacterEncoder(**shape, dropout=dropout))
    return model


def warm_network() -> CharacterEncoder:
    """Weights distilled from BERT, for training to start from."""
    warm = CharacterEncoder(**WARM_SHAPE, dropout=0.0)
    warm.load_state_dict(packaged_tensors("warm_encoder.safetensors"))
    return warm


def _warm_start(model: Encoder, X: Any = None, Y: Any = None) -> None:
    copy_weights(warm_network(), module_of(model))


def hide_characters(texts: list[str], rate: float) -> list[str]:
    codes = code_points(texts)
    codes[np.random.random(len(codes)) < rate] = 0xFFFD
    joined = codes.astype(np.uint32).tobytes().decode("utf-32-le")
    ends = np.cumsum([len(text) for text in texts])
    return [joined[end - len(text) : end] for text, end in zip(texts, ends, strict=True)]


def _compact_forward(model: Encoder, texts: list[str], is_train: bool) -> tuple[Tensor, Callable]:
    if is_train:
        texts = hide_characters(texts, model.attrs["character_dropout"])
    network = module_of(model).train(is_train)
    vectors = embed(network, texts)
    vectors = network.read(vectors, Layout(list(map(len, texts)), device=vectors.device)).float()
    return vectors, vectors.backward
