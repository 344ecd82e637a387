"""An LSTM that multiplies in bytes, and whose result does not depend on its batch.

ONNX Runtime's kernel rounds its inputs, and its states at each step, on a scale from the batch's
least value to its greatest. So two inputs and two units are added, which always hold those.
"""

import numpy as np

Weights = dict[str, np.ndarray]

_NODES = """
    widened = Pad(padded, pads, top)
    scaled = Mul(widened, scales)
    clipped = Clip(scaled, bottom, top)
    states = com.microsoft.DynamicQuantizeLSTM<hidden_size={half}, direction="bidirectional">(
        clipped, W, R, B, lengths, , , , W_steps, zeros, R_steps, zeros
    )
"""
# Seven bits: with eight, the sums overflow on processors that have only AVX2.
_LARGEST = 63
_OPEN = 30.0  # a bias that holds a gate open


def _rounded(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(2, gates, inputs) to bytes (2, inputs, gates), with the added ones; and their steps."""
    by_gate = matrix.reshape(2, 4, -1, matrix.shape[2])
    wider = np.pad(by_gate, ((0, 0), (0, 0), (0, 2), (0, 2))).reshape(2, -1, matrix.shape[2] + 2)
    steps = abs(wider).max(2).clip(min=1e-8) / _LARGEST
    return (wider / steps[..., None]).round().astype(np.int8).swapaxes(1, 2), steps


def in_bytes(weights: Weights, limits: np.ndarray) -> tuple[str, Weights]:
    """The nodes and the weights that stand for ONNX's W, R and B. Inputs are cut at `limits`."""
    found: Weights = {}
    found["W"], found["W_steps"] = _rounded(weights["W"] * limits)
    found["R"], found["R_steps"] = _rounded(weights["R"])
    found["zeros"] = np.zeros_like(found["W_steps"], dtype=np.int8)
    # The added units count the steps, one up and one down. No other's memory can grow as fast.
    biases = np.pad(weights["B"].reshape(2, 8, -1), ((0, 0), (0, 0), (0, 2)))
    biases[:, :4, -2:] = _OPEN
    biases[:, 3, -1] = -_OPEN
    return _NODES.format(half=biases.shape[2]), found | {
        "B": biases.reshape(2, -1),
        "pads": np.array([0, 0, 0, 0, 0, 2]),
        "scales": np.append(1 / limits, [1, -1]).astype(np.float32),
        "bottom": np.array(-1, dtype=np.float32),
        "top": np.array(1, dtype=np.float32),
    }
