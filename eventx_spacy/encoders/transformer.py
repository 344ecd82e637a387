"""The transformer encoder: windows of the view to one (characters, width) tensor."""

from collections.abc import Callable
from typing import Any

import torch
from spacy.tokens import Doc
from spacy.util import registry
from spacy.vocab import Vocab
from thinc.api import Linear, Model, reduce_mean, torch2xp, xp2torch
from torch import Tensor

from ..errors import EventxError
from ..layers.characters import CharacterEncoder
from ..layers.ragged import Layout
from ..shims import attach, module_of
from .base import Encoder
from .characters import hash_keys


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
    characters = CharacterEncoder(
        given_width=width, width=width, depth=0, hash_width=32, dropout=dropout
    )
    attach(model, characters)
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


def _run_transformer(
    model: Encoder, texts: list[str], is_train: bool
) -> tuple[list[Any], Callable]:
    """A (characters, width) array for each text."""
    _refuse_truncation(model, texts)
    # Every row of a transformer's batch is padded to the longest, so similar lengths go together.
    lengths = Layout([len(text) for text in texts], device=torch.device("cpu"))
    groups = lengths.groups(waste=400, cells=4096)
    with _pretrained(model).transformer.register_forward_hook(_to_full_precision):
        runs = [model.layers[0](_character_docs([texts[i] for i in g]), is_train) for g in groups]
    arrays = {
        i: array
        for group, (found, _) in zip(groups, runs, strict=True)
        for i, array in zip(group, found, strict=True)
    }

    def backprop(gradients: list[Any]) -> None:
        for group, (_, backprop_group) in zip(groups, runs, strict=True):
            backprop_group([gradients[i] for i in group])

    return [arrays[i] for i in range(len(texts))], backprop


def _transformer_forward(
    model: Encoder, texts: list[str], is_train: bool
) -> tuple[Tensor, Callable]:
    arrays, backprop_transformer = _run_transformer(model, texts, is_train)
    projected, backprop_project = model.layers[1](model.ops.flatten(arrays), is_train)
    network = module_of(model).train(is_train)
    given = xp2torch(projected, requires_grad=is_train, device=network.hashed.weight.device)
    vectors = network.embed(given, hash_keys(texts, given.device)).float()

    def backprop(gradient: Tensor) -> None:
        vectors.backward(gradient)
        assert given.grad is not None
        lengths = model.ops.asarray1i([len(text) for text in texts])
        backprop_transformer(model.ops.unflatten(backprop_project(torch2xp(given.grad)), lengths))

    return vectors, backprop
