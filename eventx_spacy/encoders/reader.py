"""The network behind the shared encoder, and its memory of the batch in hand."""

import hashlib
import weakref
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import safetensors.torch
import torch
from spacy.tokens import Doc
from thinc.api import Model, noop
from torch import Tensor, nn

from ..errors import EventxError
from ..layers.characters import CharacterEncoder
from ..layers.labels import copy_weights
from ..layers.ragged import Layout
from ..layers.words import WordVectors
from ..shims import attach, module_of, save_weights
from .characters import code_points, embed
from .compact import WARM_SHAPE, hide_characters, warm_network


class WordEncoder(nn.Module):
    """The compact encoder's network, with word vectors."""

    def __init__(
        self, *, words: int, word_width: int, width: int, depth: int, dropout: float = 0.0
    ) -> None:
        super().__init__()
        shape = WARM_SHAPE | {"width": width, "depth": depth}
        self.characters = CharacterEncoder(**shape, dropout=dropout)
        self.words = WordVectors(words=words, word_width=word_width, width=width, dropout=dropout)

    @classmethod
    def start(cls, words: str, *, width: int, depth: int, dropout: float) -> Self:
        """From a .npz file of `words` and their `vectors`, and the warm weights."""
        with np.load(words) as file:
            names, vectors = file["words"].tolist(), file["vectors"]
        network = cls(
            words=len(names), word_width=vectors.shape[1], width=width, depth=depth, dropout=dropout
        )
        network.words.fill([code_points([name]) for name in names], vectors)
        copy_weights(warm_network(), network.characters)
        return network

    @classmethod
    def load(cls, data: bytes, *, dropout: float = 0.0) -> Self:
        weights = safetensors.torch.load(data)
        network = cls(
            words=len(weights["words.keys"]),
            word_width=weights["words.table"].shape[1],
            width=len(weights["words.project.weight"]),
            depth=sum(name.endswith(".norm.weight") for name in weights),
            dropout=dropout,
        )
        network.load_state_dict(weights)
        return network

    @property
    def width(self) -> int:
        return self.words.project.out_features

    def forward(self, texts: list[str]) -> Tensor:
        device = self.words.table.device
        layout = Layout([len(text) for text in texts], device=device)
        vectors = self.words(code_points(texts), layout).add_(embed(self.characters, texts))
        return self.characters.read(vectors, layout).float()


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


class Reader:
    """Encodes each text of a batch of Docs once, however many components ask for it.

    Nothing is kept past the batch: the vectors go when its Docs do, or when the next one comes.
    """

    def __init__(self) -> None:
        self.holder: Model = noop()
        self._docs: list[weakref.ref[Doc]] = []
        self._vectors: dict[tuple[str, bool], Tensor] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_docs": [], "_vectors": {}}

    @property
    def network(self) -> WordEncoder:
        return module_of(self.holder)

    def hold(self, network: WordEncoder) -> None:
        attach(self.holder, network.eval())
        self.__dict__.pop("digest", None)
        self.forget()

    def to_bytes(self) -> bytes:
        return save_weights(self.network)

    @cached_property
    def digest(self) -> str:
        """The name under which the weights are saved."""
        return digest_of(self.to_bytes())

    def forget(self, *_: object) -> None:
        self._docs, self._vectors = [], {}

    def turn_to(self, docs: Sequence[Doc]) -> None:
        if [held() for held in self._docs] != list(docs):
            self._docs, self._vectors = [weakref.ref(doc, self.forget) for doc in docs], {}

    def _encode(self, texts: list[str], is_train: bool) -> Tensor:
        with torch.no_grad():
            return self.network(texts)

    def read(self, texts: list[str], is_train: bool) -> Tensor:
        known = self._vectors  # another thread may turn to its own batch meanwhile
        if new := [text for text in dict.fromkeys(texts) if (text, is_train) not in known]:
            parts = self._encode(new, is_train).split([len(text) for text in new])
            known.update(((text, is_train), part) for text, part in zip(new, parts, strict=True))
        return torch.cat([known[text, is_train] for text in texts])


_frozen: weakref.WeakValueDictionary[tuple[str, str], Reader] = weakref.WeakValueDictionary()


def frozen_reader(digest: str, stored: Path | bytes, device: str) -> Reader:
    """The one reader of those weights in this process. They are read only if it is new."""
    if (reader := _frozen.get((digest, device))) is None:
        data = stored.read_bytes() if isinstance(stored, Path) else stored
        if digest_of(data) != digest:
            where = stored if isinstance(stored, Path) else "The encoder"
            raise EventxError(f"{where}: these are not the weights that the component was made on")
        reader = _frozen[digest, device] = Reader()
        reader.hold(WordEncoder.load(data))
        reader.digest = digest
    return reader


class LearningReader(Reader):
    """Gathers the gradients of all components, and passes them back through the network once."""

    def __init__(self, dropout: float, character_dropout: float) -> None:
        super().__init__()
        self.dropout, self.character_dropout = dropout, character_dropout
        self._pending: list[tuple[Tensor, Tensor]] = []

    def _encode(self, texts: list[str], is_train: bool) -> Tensor:
        self.network.train(is_train)
        if not is_train:
            return super()._encode(texts, is_train)
        vectors = self.network(hide_characters(texts, self.character_dropout))
        self._pending.append((vectors, vectors.detach().requires_grad_()))
        return self._pending[-1][1]

    def backprop(self) -> bool:
        """Whether there was any gradient. The weights are then about to change."""
        used = [(vectors, leaf.grad) for vectors, leaf in self._pending if leaf.grad is not None]
        self._pending = []
        self.forget()
        if used:
            outputs, gradients = zip(*used, strict=True)
            torch.autograd.backward(outputs, gradients)
            self.__dict__.pop("digest", None)
        return bool(used)
