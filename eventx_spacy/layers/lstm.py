"""Bidirectional LSTMs over sequences stored end to end."""

from collections.abc import Callable, Sequence
from threading import Lock
from typing import Any

import torch
from torch import Tensor, nn

from .compiled_lstm import run_compiled
from .ragged import Layout, gather


class Dropout(nn.Module):
    """Dropout with a cheap mask: on a CPU, `nn.Dropout` takes a fifth of a training step."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, vectors: Tensor) -> Tensor:
        if not self.training or not self.rate:
            return vectors
        # One random 64-bit number gives eight random bytes.
        words = torch.empty(-(-vectors.numel() // 8), dtype=torch.int64, device=vectors.device)
        noise = words.random_(-(2**63), None).view(torch.uint8)[: vectors.numel()]
        dropped = round(self.rate * 256)
        mask = (noise >= dropped).view(vectors.shape).to(vectors.dtype)
        return vectors * mask.mul_(256 / (256 - dropped))


class BiLSTM(nn.Module):
    """A residual BiLSTM layer, with layer normalization.

    Each direction is its own LSTM over right-padded rows. Padding therefore never reaches a real
    position, and we avoid packed sequences, which are three times slower on a CPU.

    With `limits`, which `quantise` sets and training drops, it predicts in bytes on a CPU. Rounding
    magnifies the last digit of an input, so that must not depend on the batch either.
    """

    limits: Tensor | None  # (width,): the largest size of each input

    def __init__(self, *, width: int, dropout: float) -> None:
        super().__init__()
        self.directions = nn.ModuleList(nn.LSTM(width, width // 2) for _ in range(2))
        self.dropout = Dropout(dropout)
        self.norm = nn.LayerNorm(width)
        self.register_buffer("limits", None)

    def _load_from_state_dict(self, weights: dict[str, Any], prefix: str, *rest: Any) -> None:
        self.limits = torch.empty_like(self.norm.weight) if f"{prefix}limits" in weights else None
        super()._load_from_state_dict(weights, prefix, *rest)

    def forward(self, vectors: Tensor, layout: Layout) -> Tensor:
        """(positions, width) to the same."""
        if self.training:
            self.limits = None
        is_plain = vectors.is_cpu and not (
            torch.is_grad_enabled() or torch.is_autocast_enabled("cpu")
        )
        if is_plain:
            states = run_compiled(self.directions, self.limits, self.dropout(vectors), layout)
        else:
            states = self._in_slabs(self.dropout(vectors), layout)
        # LSTM states are much smaller than normalized inputs, which would drown them.
        return self.norm(torch.add(vectors, states, alpha=3, out=states if is_plain else None))

    def _in_slabs(self, vectors: Tensor, layout: Layout) -> Tensor:
        halves, (shapes, cells, unpad) = [], layout.slabs
        for side, lstm in enumerate(self.directions):
            slabs = gather(vectors, cells[side]).split([steps * rows for steps, rows in shapes])
            outputs, state = [], None
            for slab, (steps, rows) in zip(slabs, shapes, strict=True):
                state = state and (state[0][:, :rows], state[1][:, :rows])
                output, state = lstm(slab.view(steps, rows, -1), state)
                outputs.append(output.flatten(0, 1))
            halves.append(gather(torch.cat(outputs), unpad[side]))
        return torch.cat(halves, dim=1)


def quantise(layers: Sequence[BiLSTM], run: Callable[[], object]) -> None:
    """Set the layers' limits, from what they are given while `run` predicts on typical text."""
    seen: dict[nn.Module, Tensor] = {}

    def note(layer: nn.Module, given: tuple[Tensor, Layout]) -> None:
        largest = given[0].abs().amax(0)
        with lock:
            seen[layer] = largest.maximum(seen.get(layer, largest))

    lock, hooks = Lock(), [layer.register_forward_pre_hook(note) for layer in layers]
    run()
    for layer, hook in zip(layers, hooks, strict=True):
        hook.remove()
        if layer in seen:
            layer.limits = seen[layer].clamp(min=1e-3).half().float()
