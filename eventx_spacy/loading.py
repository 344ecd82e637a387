"""Load a pipeline by the name that a user gave, with errors that say what to do."""

from collections.abc import Iterable
from pathlib import Path

import spacy
from spacy.language import Language

from .errors import EventxError

READY = "zh_eventx"


def load_pipeline(
    name: str, exclude: Iterable[str] | None = None, enable: Iterable[str] | None = None
) -> Language:
    if not (spacy.util.is_package(name) or (Path(name) / "config.cfg").is_file()):
        hint = " In the checkout, run: pip install . ./pipelines/zh_eventx" if name == READY else ""
        raise EventxError(f"{name}: no installed pipeline or pipeline folder has this name.{hint}")
    try:
        nlp = spacy.load(name)
    except Exception as error:
        raise EventxError(f"{name}: this pipeline cannot be loaded: {error}") from None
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
        import torch

        torch.cuda.get_device_name(gpu_id)
        spacy.require_gpu(gpu_id)
    except (AssertionError, RuntimeError, ValueError):
        raise EventxError(
            f"GPU {gpu_id} cannot be used. It needs an NVIDIA driver, a CUDA build of torch "
            "(https://pytorch.org/get-started) and CuPy (pip install cupy-cuda12x). "
            "To use the CPU, set gpu_id to -1."
        ) from None
