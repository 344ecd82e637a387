"""The two encoders. Each turns windows of the view into one (characters, width) tensor."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from spacy.tokens import Doc
from spacy.util import registry
from spacy.vocab import Vocab
from thinc.api import Linear, Model, reduce_mean, torch2xp, xp2torch
from torch import Tensor

from ..errors import EventxError
from ..layers.characters import CharacterEncoder
from ..layers.labels import copy_weights
from ..layers.ragged import Layout
from .bridge import Encoder, attach, module_of
from .characters import code_points, hash_keys, packaged_tensors, table_vectors

_WARM_SHAPE: dict[str, Any] = {"given_width": 192, "width": 256, "depth": 2, "hash_width": 32}


@registry.architectures("eventx.CompactEncoder.v1")
def compact_encoder(
    width: int = 256,
    depth: int = 2,
    hash_width: int = 32,
    dropout: float = 0.2,
    character_dropout: float = 0.05,
    warm_start: bool = True,
    learn_rate_scale: float = 1.0,
) -> Encoder:
    """The shared character table and BiLSTM layers.

    With `warm_start`, training begins from weights distilled from BERT, wherever their shapes fit.
    """
    model: Encoder = Model(
        "compact_encoder",
        _compact_forward,
        init=_warm_start if warm_start else None,
        dims={"nO": width},
        attrs={"character_dropout": character_dropout, "learn_rate_scale": learn_rate_scale},
    )
    shape = _WARM_SHAPE | {"width": width, "depth": depth, "hash_width": hash_width}
    attach(model, CharacterEncoder(**shape, dropout=dropout))
    return model


def _warm_start(model: Encoder, X: Any = None, Y: Any = None) -> None:
    warm = CharacterEncoder(**_WARM_SHAPE, dropout=0.0)
    warm.load_state_dict(packaged_tensors("warm_encoder.safetensors"))
    if model.get_dim("nO") == _WARM_SHAPE["width"]:
        copy_weights(warm, module_of(model))


def _hide_characters(texts: list[str], rate: float) -> list[str]:
    codes = code_points(texts)
    codes[np.random.random(len(codes)) < rate] = 0xFFFD
    joined = codes.astype(np.uint32).tobytes().decode("utf-32-le")
    ends = np.cumsum([len(text) for text in texts])
    return [joined[end - len(text) : end] for text, end in zip(texts, ends, strict=True)]


def _device(model: Encoder) -> torch.device:
    return next(module_of(model).parameters()).device


def _mix(model: Encoder, given: Tensor, texts: list[str], is_train: bool) -> Tensor:
    layout = Layout([len(text) for text in texts], device=given.device)
    return module_of(model).train(is_train)(given, hash_keys(texts, given.device), layout).float()


def _compact_forward(model: Encoder, texts: list[str], is_train: bool) -> tuple[Tensor, Callable]:
    if is_train:
        texts = _hide_characters(texts, model.attrs["character_dropout"])
    vectors = _mix(model, table_vectors(texts, _device(model)), texts, is_train)
    return vectors, vectors.backward


@registry.architectures("eventx.TransformerEncoder.v1")
def transformer_encoder(
    name: str = "google-bert/bert-base-chinese",
    width: int = 256,
    dropout: float = 0.1,
    learn_rate_scale: float = 0.05,
    mixed_precision: bool = False,
    tokenizer_config: dict[str, Any] | None = None,
    transformer_config: dict[str, Any] | None = None,
) -> Encoder:
    """Any Hugging Face encoder, by name or folder, fine-tuned through spacy-transformers.

    It learns at `learn_rate_scale` times the optimizer's rate.
    """
    transformer = registry.architectures.get("spacy-transformers.Tok2VecTransformer.v3")(
        name=name,
        get_spans=registry.get("span_getters", "spacy-transformers.doc_spans.v1")(),
        tokenizer_config={"use_fast": True, **(tokenizer_config or {})},
        transformer_config=transformer_config or {},
        pooling=reduce_mean(),
        mixed_precision=mixed_precision,
    )
    transformer.attrs["learn_rate_scale"] = learn_rate_scale
    model: Encoder = Model(
        "transformer_encoder",
        _transformer_forward,
        init=_transformer_init,
        layers=[transformer, Linear(nO=width)],
        dims={"nO": width},
    )
    mix = CharacterEncoder(given_width=width, width=width, depth=0, hash_width=32, dropout=dropout)
    attach(model, mix)
    return model


def _character_docs(texts: list[str]) -> list[Doc]:
    vocab = Vocab()
    return [Doc(vocab, words=list(text), spaces=[False] * len(text)) for text in texts]


def _pretrained(model: Encoder) -> Any:
    return next(node for node in model.walk() if node.name == "transformer")


def _transformer_init(model: Encoder, X: Any = None, Y: Any = None) -> None:
    _pretrained(model).initialize()
    model.layers[1].set_dim("nI", _pretrained(model).get_dim("nO"))
    model.layers[1].initialize()


def _refuse_truncation(model: Encoder, texts: list[str]) -> None:
    tokenizer = _pretrained(model).tokenizer
    pieces = max(map(len, tokenizer(texts, verbose=False)["input_ids"]))
    if pieces > tokenizer.model_max_length:
        raise EventxError(
            f"A sentence has {pieces} wordpieces, and this transformer reads only "
            f"{tokenizer.model_max_length}. Use one that reads 512 and knows the language."
        )


def _to_full_precision(module: Any, inputs: Any, outputs: Any) -> None:
    """spacy-transformers turns every output into a NumPy array, and NumPy has no bfloat16."""
    for name, output in list(outputs.items()):
        if isinstance(output, Tensor):
            outputs[name] = output.float()


def _transformer_forward(
    model: Encoder, texts: list[str], is_train: bool
) -> tuple[Tensor, Callable]:
    transformer, project = model.layers
    _refuse_truncation(model, texts)
    # Every row of a transformer's batch is padded to the longest, so similar lengths go together.
    lengths = Layout([len(text) for text in texts], device=torch.device("cpu"))
    groups = lengths.groups(waste=400, cells=4096)
    with _pretrained(model).transformer.register_forward_hook(_to_full_precision):
        runs = [
            transformer(_character_docs([texts[i] for i in group]), is_train) for group in groups
        ]
    arrays = {
        i: array
        for group, (found, _) in zip(groups, runs, strict=True)
        for i, array in zip(group, found, strict=True)
    }
    projected, backprop_project = project(
        model.ops.flatten([arrays[i] for i in sorted(arrays)]), is_train
    )
    given = xp2torch(projected, requires_grad=is_train, device=_device(model))
    vectors = _mix(model, given, texts, is_train)

    def backprop(gradient: Tensor) -> None:
        vectors.backward(gradient)
        assert given.grad is not None
        flat = backprop_project(torch2xp(given.grad))
        parts = model.ops.unflatten(flat, model.ops.asarray1i(lengths.lengths.tolist()))
        for group, (_, backprop_transformer) in zip(groups, runs, strict=True):
            backprop_transformer([parts[i] for i in group])

    return vectors, backprop
