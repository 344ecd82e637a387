"""Torch modules as the weights of Thinc models. They are saved as safetensors: no pickle."""

from typing import Any

import safetensors.torch
import torch
from thinc.api import Model, PyTorchShim
from torch import Tensor, nn


def save_weights(module: nn.Module) -> bytes:
    def smallest(weights: Tensor) -> Tensor:
        fits = weights.is_floating_point() and torch.equal(weights.half().float(), weights)
        return weights.half() if fits else weights

    return safetensors.torch.save({k: smallest(v.cpu()) for k, v in module.state_dict().items()})


def _load(module: nn.Module, data: bytes, device: torch.device) -> nn.Module:
    module.load_state_dict(safetensors.torch.load(data))
    return module.to(device)


def attach(model: Model, module: nn.Module) -> None:
    """Make `module` the model's torch part."""
    model.shims[:] = [PyTorchShim(module, serialize_model=save_weights, deserialize_model=_load)]


def module_of(model: Model) -> Any:
    return model.shims[0]._model
