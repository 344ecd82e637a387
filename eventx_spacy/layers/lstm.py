"""Bidirectional LSTMs over sequences stored end to end."""

import torch
from torch import Tensor, nn

from ..batching import by_size
from .ragged import Layout, gather

_CACHED_CELLS = 600  # as many as keep their gates in the processor's cache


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
    """

    def __init__(self, *, width: int, dropout: float) -> None:
        super().__init__()
        self.directions = nn.ModuleList(nn.LSTM(width, width // 2) for _ in range(2))
        self.dropout = Dropout(dropout)
        self.norm = nn.LayerNorm(width)

    def forward(self, vectors: Tensor, layout: Layout) -> Tensor:
        """(positions, width) to the same."""
        is_plain = vectors.is_cpu and not (
            torch.is_grad_enabled() or torch.is_autocast_enabled("cpu")
        )
        states = (self._stepped if is_plain else self._in_slabs)(self.dropout(vectors), layout)
        # LSTM states are much smaller than normalized inputs, which would drown them.
        return self.norm(vectors.add(states, alpha=3))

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

    def _stepped(self, vectors: Tensor, layout: Layout) -> Tensor:
        """The same with no gradient, a third faster: a thread a direction, and no padding."""
        sizes, cells, unpack = layout.steps
        sides = zip(*(lstm.parameters() for lstm in self.directions), strict=True)
        of_input, of_state, bias, other_bias = map(torch.stack, sides)
        bias, half = (bias + other_bias)[:, None], of_state.shape[2]
        # tanh(x) = 2 sigmoid(2x) - 1, so one sigmoid serves all four gates.
        for weights in (of_input, of_state, bias.mT):
            weights[:, 2 * half : 3 * half] *= 2
        of_input, of_state = of_input.mT, of_state.mT.contiguous()
        outputs = vectors.new_empty(2, len(vectors), half)
        state = memory = vectors.new_zeros(2, sizes[0], half)
        runs, places = list(by_size(sizes, int, _CACHED_CELLS)), iter(outputs.split(sizes, 1))
        for run, own in zip(runs, cells.split(list(map(sum, runs)), 1), strict=True):
            inputs = torch.baddbmm(bias, gather(vectors, own), of_input)
            for gates, size in zip(inputs.split(run, 1), run, strict=True):
                if size < state.shape[1]:
                    state, memory = state[:, :size], memory[:, :size]
                take, keep, new, show = torch.baddbmm(gates, state, of_state).sigmoid_().chunk(4, 2)
                memory = torch.addcmul(keep * memory - take, take, new, value=2)
                state = torch.mul(show, memory.tanh(), out=next(places))
        return gather(outputs.flatten(0, 1), unpack).flatten(1)
