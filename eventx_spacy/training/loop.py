"""spaCy's training loop for one component, with a checkpoint from which it resumes."""

import hashlib
import sys
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.training.loop import (
    create_evaluation_callback,
    create_train_batches,
    train_while_improving,
)
from spacy.util import registry, resolve_dot_names
from thinc.api import Config, fix_random_seed

from ..files import replacing
from ..formats import native
from ..formats.source import Source


def _fingerprint(config: Config) -> str:
    digest = hashlib.sha256(config.to_str().encode())
    for split in ("train", "dev"):
        for path in Source(Path(config["paths"][split])).files(*native.SUFFIXES):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def train_component(config: Config, output: Path, gpu_id: int = -1) -> Language:
    """Train the config's one component, and return it as it scored best on `dev`.

    A run with the same config and data goes on from the checkpoint in `output`.
    """
    nlp = init_nlp(config, use_gpu=gpu_id)
    ((name, pipe),) = nlp.pipeline
    assert hasattr(pipe, "to_bytes") and hasattr(pipe, "from_bytes")
    filled = nlp.config.interpolate()
    fix_random_seed(filled["training"]["seed"])
    settings = registry.resolve(filled["training"])
    train, dev = resolve_dot_names(filled, [settings["train_corpus"], settings["dev_corpus"]])

    checkpoint = output / "checkpoint"
    state: dict[str, Any] = {"fingerprint": _fingerprint(config), "step": 0, "score": -1.0}
    if (
        checkpoint.exists()
        and (saved := srsly.read_msgpack(checkpoint))["fingerprint"] == state["fingerprint"]
    ):
        state = saved
        pipe.from_bytes(state["last"], exclude=["vocab"])
        fix_random_seed(state["step"])
        for _ in range(state["step"]):
            settings["optimizer"].step_schedules()
        print(f"{name}: resuming after step {state['step']}", file=sys.stderr)

    done, total = state["step"], settings["max_steps"]
    evaluate = create_evaluation_callback(nlp, dev, settings["score_weights"])
    # We evaluate ourselves, so that the last step counts too, and the first does not.
    steps = train_while_improving(
        nlp,
        settings["optimizer"],
        create_train_batches(nlp, train, settings["batcher"], settings["max_epochs"]),
        lambda: (0.0, {}),
        dropout=settings["dropout"],
        accumulate_gradient=settings["accumulate_gradient"],
        eval_frequency=total + 1,
        patience=0,
        max_steps=0,
        exclude=[],
        annotating_components=[],
        before_update=None,
    )
    for step, _ in zip(range(done + 1, total + 1), steps, strict=False):
        if step % settings["eval_frequency"] and step < total:
            continue
        score, scores = evaluate()
        state |= {"step": step, "last": pipe.to_bytes(exclude=["vocab"])}
        if score >= state["score"]:
            state |= {"score": score, "best": state["last"]}
        with replacing(checkpoint) as temporary:
            srsly.write_msgpack(temporary, state)
        shown = "  ".join(
            f"{k} {100 * v:.1f}" for k, v in scores.items() if k.endswith("_f") and k != "token_f"
        )
        print(f"{name}: step {step} of {total}  {shown}", file=sys.stderr, flush=True)
    pipe.from_bytes(state["best"], exclude=["vocab"])
    return nlp
