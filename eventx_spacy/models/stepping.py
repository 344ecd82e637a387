"""Step a model's weights, and `eventx.Muon.v1`: an optimizer that needs fewer passes than Adam."""

import ctypes
import platform
from itertools import count
from typing import Any

import torch
from spacy.util import registry
from thinc.api import Model, Optimizer, warmup_linear, xp2torch
from torch import Tensor, nn

from ..encoders.reader import LearningReader
from ..encoders.shared import reader_of
from ..shims import module_of

Key = tuple[int, str]

_UPDATES_BETWEEN_TRIMS = 20
_updates = count(1)


class Muon(Optimizer):
    """Jordan et al. 2024: a hidden matrix moves along its momentum, made orthogonal.

    Embeddings, output layers and biases take Adam's steps.
    """

    def step_matrix(self, key: Key, weights: Any, gradient: Any, lr_scale: float) -> Any:
        matrix, change = xp2torch(weights), xp2torch(gradient)
        if key not in self.mom1:
            self.mom1[key] = weights * 0
        change = change / change.norm().clamp(min=self.grad_clip)
        momentum = xp2torch(self.mom1[key]).lerp_(change, 0.1)
        rate = lr_scale * self.learn_rate
        # This scale gives the step the size of a typical one of Adam's.
        size = rate * 0.2 * max(matrix.shape) ** 0.5
        matrix.mul_(1 - rate * self.L2)
        matrix.sub_(_orthogonal(change.lerp(momentum, 0.9)), alpha=size)
        return weights, gradient


def _orthogonal(matrix: Tensor) -> Tensor:
    """Newton–Schulz iterations, which bring every singular value near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(4):
        square = matrix @ matrix.T
        shrink = torch.addmm(square, square, square, beta=-4.775, alpha=2.0315)
        matrix = torch.addmm(matrix, shrink, matrix, beta=3.4445)
    return matrix


@registry.optimizers("eventx.Muon.v1")
def make_muon(learn_rate: Any = 0.003, L2: float = 0.05) -> Optimizer:
    return Muon(learn_rate, L2=L2, beta2=0.99, use_averages=False)


@registry.schedules("eventx.WarmupLinear.v1")
def make_schedule(initial_rate: float, warmup_steps: int, total_steps: int | str) -> Any:
    """Thinc's. `spacy debug data` makes an optimizer with `${training.max_steps}` still as text."""
    steps = total_steps if isinstance(total_steps, int) else warmup_steps
    return warmup_linear(initial_rate, warmup_steps, steps)


def hidden_matrices(module: nn.Module) -> set[str]:
    return {
        f"{path}.{name}"
        for path, layer in module.named_modules()
        if type(layer) in (nn.Linear, nn.LSTM)
        for name, weights in layer.named_parameters()
        if weights.ndim == 2 and min(weights.shape) >= 32
    }


def _return_freed_memory() -> None:
    """torch's aligned blocks leave holes in glibc's heap, megabytes a step, which it would keep."""
    if next(_updates) % _UPDATES_BETWEEN_TRIMS == 0 and platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def finish_update(model: Model, optimizer: Optimizer) -> None:
    """Step the weights. Layers under a `learn_rate_scale` learn that much more slowly."""
    reader = reader_of(model)
    models = [model]
    if isinstance(reader, LearningReader) and reader.backprop():
        models.append(reader.holder)
    scales = {
        shim.id: node.attrs["learn_rate_scale"]
        for node in model.walk()
        if "learn_rate_scale" in node.attrs
        for below in node.walk()
        for shim in below.shims
    }
    matrices = {
        (node.shims[0].id, name)
        for root in models
        for node in root.walk()
        if node.shims and isinstance(optimizer, Muon)
        for name in hidden_matrices(module_of(node))
    }

    def step(key: Key, weights: Any, gradient: Any) -> Any:
        # Shims and Thinc layers count their ids apart, and only a shim's names have dots.
        scale = scales.get(key[0], 1.0) if "." in key[1] else 1.0
        if isinstance(optimizer, Muon) and key in matrices:
            return optimizer.step_matrix(key, weights, gradient, scale)
        return optimizer(key, weights, gradient, lr_scale=scale)

    for root in models:
        root.finish_update(step)  # type: ignore[arg-type]
    _return_freed_memory()
