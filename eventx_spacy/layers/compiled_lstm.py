"""Run a pair of trained LSTMs on ONNX Runtime, whose fused kernel is up to three times as fast."""

import os
from collections.abc import Sequence
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor, nn

from ..threads import spread
from .byte_lstm import in_bytes
from .ragged import Layout

_NO_TELEMETRY = "ORT_DISABLE_TELEMETRY"
# A group of this many cells keeps its gates in the processor's cache.
_GROUP_CELLS, _GROUP_WASTE = 1200, 60
_GRAPH = """
<ir_version: 9, opset_import: ["": 17, "com.microsoft": 1]>
bilstm (float[?, ?] vectors, int64[?, ?] cells, int32[?] lengths) => (float[?, ?, ?, ?] states) {{
    padded = Gather(vectors, cells)
    {nodes}
}}
"""
_NODES = 'states = LSTM<hidden_size={half}, direction="bidirectional">(padded, W, R, B, lengths)'

_sessions: WeakKeyDictionary[nn.Module, tuple[bytes, Any]] = WeakKeyDictionary()


@cache
def _runtime() -> Any:
    """ONNX Runtime reports its use to Microsoft, unless this variable is set as it is imported."""
    was_set = _NO_TELEMETRY in os.environ
    os.environ.setdefault(_NO_TELEMETRY, "1")
    try:
        import onnxruntime
    finally:
        if not was_set:
            os.environ.pop(_NO_TELEMETRY, None)
    return onnxruntime


def _compile(directions: nn.ModuleList, limits: Tensor | None) -> Any:
    from onnx import numpy_helper, parser

    def stacked(name: str) -> np.ndarray:
        """torch's gates are input, forget, cell, output; ONNX's input, output, forget, cell."""
        both = torch.stack([lstm.get_parameter(name).detach() for lstm in directions])
        return both.unflatten(1, (4, -1))[:, [0, 3, 1, 2]].flatten(1, 2).numpy()

    weights = {"W": stacked("weight_ih_l0"), "R": stacked("weight_hh_l0")}
    weights["B"] = np.concatenate([stacked("bias_ih_l0"), stacked("bias_hh_l0")], axis=1)
    nodes = _NODES.format(half=weights["R"].shape[2])
    if limits is not None:
        nodes, weights = in_bytes(weights, limits.numpy())
    model = parser.parse_model(_GRAPH.format(nodes=nodes))
    model.graph.initializer.extend(numpy_helper.from_array(w, name) for name, w in weights.items())
    options = _runtime().SessionOptions()
    # Its own threads would compete with torch's, and would not survive a fork.
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = options.enable_cpu_mem_arena = False
    return _runtime().InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])


def _session(directions: nn.ModuleList, limits: Tensor | None) -> Any:
    # Whatever trains or loads the weights changes the biases too.
    marks = directions.get_parameter("0.bias_ih_l0"), limits
    mark = b"".join(part.detach().numpy().tobytes() for part in marks if part is not None)
    if _sessions.get(directions, [None])[0] != mark:
        _sessions[directions] = mark, _compile(directions, limits)
    return _sessions[directions][1]


def run_compiled(
    directions: nn.ModuleList, limits: Tensor | None, vectors: Tensor, layout: Layout
) -> Tensor:
    """(positions, width) to the states of both directions, on as many threads as torch uses.

    With `limits`, the largest size of each input, it multiplies in bytes.
    """
    session, given = _session(directions, limits), vectors.contiguous().numpy()
    half = given.shape[1] // 2
    # Padding is written to a last row, which is then cut off.
    states = np.empty((len(given) + 1, 2, half), dtype=np.float32)

    def run(group: Sequence[int]) -> None:
        lengths = layout.lengths[group]
        steps = np.arange(lengths[0])[:, None]
        cells = np.where(steps < lengths, layout.starts[group] + steps, -1)
        inputs = {"vectors": given, "cells": cells, "lengths": lengths.astype(np.int32)}
        states[cells] = session.run(None, inputs)[0].swapaxes(1, 2)[..., :half]

    groups = layout.groups(waste=_GROUP_WASTE, cells=_GROUP_CELLS)
    spread(run, groups)
    return torch.from_numpy(states[:-1]).flatten(1)
