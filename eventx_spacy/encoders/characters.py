"""Look up characters: the frozen table that all compact encoders share, and hash keys."""

import re
import zlib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from ..layers.characters import HASH_ROWS, CharacterEncoder
from ..layers.ragged import gather

# Letters of the scripts that put spaces between words.
WORD = re.compile(r"[^\W\d_\u2e80-\U0010ffff]{2,}")


def packaged_tensors(name: str) -> dict[str, Tensor]:
    return safetensors.torch.load((files("eventx_spacy") / "data" / name).read_bytes())


def code_points(texts: Sequence[str]) -> np.ndarray:
    return np.frombuffer("".join(texts).encode("utf-32-le"), dtype=np.uint32).astype(np.int64)


@cache
def _table(device: torch.device) -> tuple[np.ndarray, Tensor]:
    stored = packaged_tensors("characters.safetensors")
    rows = np.zeros(0x110000, dtype=np.int16)
    rows[stored["code_points"].numpy()] = np.arange(1, len(stored["code_points"]) + 1)
    return rows, stored["vectors"].float().to(device)


def table_vectors(codes: np.ndarray, device: torch.device) -> Tensor:
    """(characters, 192): BERT's character embeddings, reduced. Unknown ones share row 0."""
    rows, vectors = _table(device)
    return vectors.index_select(0, torch.as_tensor(rows[codes], device=device).long())


def hash_keys(texts: Sequence[str], device: torch.device) -> Tensor:
    """(characters, 3): one key for the character, and two for the word that it is in."""
    codes = code_points(texts)
    words = codes * 2654435761 >> 7
    start = 0
    for text in texts:
        for word in WORD.finditer(text):
            words[start + word.start() : start + word.end()] = zlib.crc32(word[0].encode())
        start += len(text)
    keys = np.stack([codes, words, words // HASH_ROWS], axis=1) % HASH_ROWS
    return torch.as_tensor(keys, device=device)


def embed(network: CharacterEncoder, texts: Sequence[str]) -> Tensor:
    """(characters, width), before any context. Without dropout, repeats are worked out once."""
    device = network.hashed.weight.device
    codes, hashes = code_points(texts), hash_keys(texts, torch.device("cpu")).numpy()
    if not network.training:
        keys = (codes * HASH_ROWS + hashes[:, 1]) * HASH_ROWS + hashes[:, 2]
        _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
        codes, hashes = codes[firsts], hashes[firsts]
    given = table_vectors(codes, device)[:, : network.given_width]
    vectors = network.embed(given, torch.as_tensor(hashes, device=device))
    return vectors if network.training else gather(vectors, torch.as_tensor(places, device=device))
