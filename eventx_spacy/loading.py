"""Load a pipeline by the name that a user gave, with errors that say what to do."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from .errors import EventxError

if TYPE_CHECKING:
    from spacy.language import Language

READY = "zh_eventx"


def pipeline_folder(name: str) -> Path:
    """As for spaCy, an installed package comes before a folder of the same name."""
    package = find_spec(name) if name.isidentifier() else None
    inside = (
        sorted(Path(package.origin).parent.glob("*/config.cfg"))
        if package and package.origin
        else []
    )
    for config in (*inside, Path(name) / "config.cfg"):
        if config.is_file():
            return config.parent
    hint = " In the checkout, run: pip install . ./pipelines/zh_eventx" if name == READY else ""
    raise EventxError(f"{name}: no installed pipeline or pipeline folder has this name.{hint}")


@contextmanager
def opening(name: str) -> Iterator[Path]:
    folder = pipeline_folder(name)
    try:
        yield folder
    except Exception as error:
        raise EventxError(f"{name}: this pipeline cannot be loaded: {error}") from None


def load_pipeline(
    name: str, exclude: Iterable[str] | None = None, enable: Iterable[str] | None = None
) -> "Language":
    import spacy

    with opening(name):
        nlp = spacy.load(name)
    for change, components in ((nlp.enable_pipe, enable), (nlp.remove_pipe, exclude)):
        for component in components or ():
            if component not in (known := nlp.component_names):
                raise EventxError(f"{name} has no {component!r}. It has {', '.join(known)}.")
            change(component)
    return nlp


def use_gpu(gpu_id: int) -> None:
    if gpu_id < 0:
        return
    try:
        import spacy
        import torch

        torch.cuda.get_device_name(gpu_id)
        spacy.require_gpu(gpu_id)
    except (AssertionError, RuntimeError, ValueError):
        raise EventxError(
            f"GPU {gpu_id} cannot be used. It needs an NVIDIA driver, a CUDA build of torch "
            "(https://pytorch.org/get-started) and CuPy (pip install cupy-cuda12x). "
            "To use the CPU, set gpu_id to -1."
        ) from None
