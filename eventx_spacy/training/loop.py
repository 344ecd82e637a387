"""spaCy's training loop, with a checkpoint from which it resumes."""

import sys
import time
from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import islice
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
from thinc.api import Config, Optimizer, fix_random_seed

from ..errors import EventxError
from ..files import replacing
from ..scoring import FEWEST_TO_SCORE
from .fingerprint import fingerprint
from .workers import share_steps


class _Run:
    """The components that learn, and how far they have come."""

    def __init__(self, nlp: Language, frozen: list[str], checkpoint: Path, origin: str) -> None:
        self.pipes: dict[str, Any] = {
            name: pipe
            for name, pipe in nlp.pipeline
            if name not in frozen and getattr(pipe, "is_trainable", False)
        }
        self.name, self.checkpoint = ", ".join(self.pipes), checkpoint
        self.state: dict[str, Any] = {"fingerprint": origin, "step": 0, "best_step": 0, "score": -1}
        if (
            checkpoint.exists()
            and (saved := srsly.read_msgpack(checkpoint))["fingerprint"] == origin
        ):
            self.state = saved
            self.load("last")
            print(f"{self.name}: resuming after step {saved['step']}", file=sys.stderr)

    def load(self, which: str) -> None:
        for name, pipe in self.pipes.items():
            pipe.from_bytes(self.state[which][name], exclude=["vocab"])

    def save(self, step: int, score: float) -> None:
        last = {name: pipe.to_bytes(exclude=["vocab"]) for name, pipe in self.pipes.items()}
        self.state |= {"step": step, "last": last}
        # Of equal scores the later weights are kept, but patience counts from the first.
        if score > self.state["score"]:
            self.state["best_step"] = step
        if score >= self.state["score"]:
            self.state |= {"score": score, "best": last}
        with replacing(self.checkpoint) as temporary:
            srsly.write_msgpack(temporary, self.state)


def _learn(
    nlp: Language, settings: dict[str, Any], done: int, batches: list[Any], taken: Iterator[int]
) -> None:
    """Learn from the `taken` ones of the batches that follow step `done`."""
    optimizer, stepped = settings["optimizer"], 0

    def own_batches() -> Iterator[Any]:
        nonlocal stepped
        for i in taken:
            _advance(optimizer, i - stepped)
            if settings["before_update"]:
                settings["before_update"](nlp, {"step": done + i, "epoch": batches[i][0]})
            yield batches[i]
            stepped = i + 1

    updates = train_while_improving(
        nlp,
        optimizer,
        own_batches(),
        # The caller evaluates, so that the last step counts too, and the first does not.
        lambda: (0.0, {}),
        dropout=settings["dropout"],
        accumulate_gradient=settings["accumulate_gradient"],
        eval_frequency=sys.maxsize,
        patience=0,
        max_steps=0,
        exclude=settings["frozen_components"],
        annotating_components=settings["annotating_components"],
        before_update=None,
    )
    deque(updates, maxlen=0)
    _advance(optimizer, len(batches) - stepped)


def _advance(optimizer: Optimizer, steps: int) -> None:
    for _ in range(steps):
        optimizer.step_schedules()


def _is_shown(score: str) -> bool:
    return score.endswith(("_f", "tag_acc", "_uas")) and not score.startswith(("token", "spans"))


def train_component(config: Config, output: Path, gpu_id: int = -1, processes: int = 1) -> Language:
    """Train the config's components, and return the pipeline as it scored best on `dev`.

    A run that comes from the same config, data and weights goes on from the checkpoint in `output`.
    """
    nlp = init_nlp(config, use_gpu=gpu_id)
    filled = nlp.config.interpolate()
    settings = registry.resolve(filled["training"])
    train, dev = resolve_dot_names(filled, [settings["train_corpus"], settings["dev_corpus"]])
    run = _Run(nlp, settings["frozen_components"], output / "checkpoint", fingerprint(nlp.config))
    if not run.pipes:
        raise EventxError("This config has no component to train: all are frozen.")
    evaluate = create_evaluation_callback(nlp, dev, settings["score_weights"])
    dev_size = len(list(islice(dev(nlp), FEWEST_TO_SCORE)))
    step, total, began = run.state["step"], settings["max_steps"], time.monotonic()
    fix_random_seed((settings["seed"] or 0) + step)
    _advance(settings["optimizer"], step)
    batches = create_train_batches(nlp, train, settings["batcher"], settings["max_epochs"])
    skipped = step if settings["max_epochs"] > 0 else 0
    batches = islice(batches, skipped, skipped + total - step if total else None)
    while not 0 < settings["patience"] <= step - run.state["best_step"]:
        if not (part := list(islice(batches, settings["eval_frequency"]))):
            break
        share_steps(
            len(part), processes, run.pipes.values(), partial(_learn, nlp, settings, step, part)
        )
        score, scores = evaluate()
        run.save(step := step + len(part), score)
        f1 = [f"{k} {100 * v:.1f}" for k, v in scores.items() if _is_shown(k)]
        f1 = f1 if dev_size == FEWEST_TO_SCORE else [f"too few in dev to score: {dev_size}"]
        where = f"step {step}{f' of {total}' if total else ''}, {time.monotonic() - began:.0f} s"
        print(f"{run.name}: {where}", *f1, sep="  ", file=sys.stderr, flush=True)
    run.load("best")
    return settings["before_to_disk"](nlp) if settings["before_to_disk"] else nlp
