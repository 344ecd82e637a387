"""The shared encoder: one pass over a batch serves every component that names it.

It is no pipeline component, and has no listeners. Each component holds it, and so works alone.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from spacy.language import Language
from spacy.util import load_model, registry
from thinc.api import Model, get_torch_default_device
from torch import Tensor

from ..errors import EventxError
from .base import Encoder
from .reader import LearningReader, Reader, WordEncoder, frozen_reader

_FOLDER = "shared_encoders"
_learning: WeakKeyDictionary[Language, LearningReader] = WeakKeyDictionary()


@registry.architectures("eventx.SharedEncoder.v1")
def shared_encoder(source: str = "zh_eventx") -> Encoder:
    """The frozen encoder of the pipeline `source`, which is read only when training begins."""
    return Model("shared_encoder", _forward, init=partial(_borrow, source), dims={"nO": None})


@registry.architectures("eventx.JointEncoder.v1")
def joint_encoder(
    words: str | None = None,
    source: str | None = None,
    width: int = 256,
    depth: int = 3,
    dropout: float = 0.15,
    character_dropout: float = 0.03,
    gradient_scale: float = 1.0,
) -> Encoder:
    """A shared encoder that learns from all components of the pipeline that name it.

    It begins as the shared encoder of the pipeline `source`, or else anew from the file `words`.
    The first such component's settings count, but for `gradient_scale`: each one's own weight.
    """
    return Model(
        "joint_encoder",
        partial(_forward, gradient_scale=gradient_scale),
        init=partial(_begin, source, words, width, depth),
        dims={"nO": None},
        attrs={"reader": LearningReader(dropout, character_dropout)},
    )


def reader_of(model: Model) -> Reader | None:
    """The reader of a component's model, if its encoder is a shared one and has weights."""
    reader = model.get_ref("encoder").attrs.get("reader")
    return reader if reader and reader.holder.shims else None


def join(encoder: Encoder, nlp: Language) -> None:
    """Give a joint encoder the one reader of its pipeline."""
    if isinstance(own := encoder.attrs.get("reader"), LearningReader):
        encoder.attrs["reader"] = _learning.setdefault(nlp, own)


def restore(encoder: Encoder, digest: str, stored: Path | bytes) -> None:
    """Give a shared encoder its saved weights."""
    frozen = frozen_reader(digest, stored, str(get_torch_default_device()))
    own = encoder.attrs.get("reader")
    if not isinstance(own, LearningReader):
        encoder.attrs["reader"] = frozen
    elif not own.holder.shims or own.digest != digest:
        own.hold(WordEncoder.load(frozen.to_bytes(), dropout=own.dropout))
    encoder.set_dim("nO", frozen.network.width, force=True)


def save(reader: Reader, component: Path) -> None:
    """Save the weights once in the component's pipeline or, if it is saved alone, with itself."""
    in_pipeline = (component.parent / "config.cfg").is_file()
    folder = (component.parent if in_pipeline else component) / _FOLDER
    folder.mkdir(exist_ok=True)
    (folder / f"{reader.digest}.safetensors").write_bytes(reader.to_bytes())
    # Training saves into one folder again and again.
    settings = b"".join(cfg.read_bytes() for cfg in folder.parent.glob("**/cfg") if cfg.is_file())
    for path in folder.glob("*.safetensors"):
        if path.stem.encode() not in settings:
            path.unlink()


def find(component: Path, digest: str) -> Path:
    for folder in (component, component.parent):
        if (path := folder / _FOLDER / f"{digest}.safetensors").is_file():
            return path
    raise EventxError(
        f"{path}: the encoder of {component.name} is missing. Copy the whole pipeline."
    )


def _borrow(source: str, encoder: Encoder, X: Any = None, Y: Any = None) -> None:
    for _, pipe in load_model(source).components:
        model = getattr(pipe, "model", None)
        if isinstance(model, Model) and model.has_ref("encoder") and (reader := reader_of(model)):
            return restore(encoder, reader.digest, reader.to_bytes())
    raise EventxError(f"{source} has no shared encoder to start from")


def _begin(
    source: str | None, words: str | None, width: int, depth: int, encoder: Encoder, **_: Any
) -> None:
    reader = encoder.attrs["reader"]
    if not reader.holder.shims:
        if source:
            _borrow(source, encoder)
        elif words:
            reader.hold(WordEncoder.start(words, width=width, depth=depth, dropout=reader.dropout))
        else:
            raise EventxError("eventx.JointEncoder.v1 needs `words` or `source`.")
    encoder.set_dim("nO", reader.network.width, force=True)


def _forward(
    encoder: Encoder, texts: list[str], is_train: bool, gradient_scale: float = 1.0
) -> tuple[Tensor, Callable]:
    reader = encoder.attrs["reader"]
    vectors = reader.read(texts, is_train and isinstance(reader, LearningReader))

    def backprop(gradient: Tensor) -> None:
        if vectors.requires_grad:
            vectors.backward(gradient * gradient_scale)

    return vectors, backprop
