"""Split a corpus into train, dev and test, alike on every run."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import product

from ..annotations.schema import LAYERS
from ..errors import EventxError
from .source import Json

SPLITS = ("train", "dev", "test")  # in the order of their claim to a rare type
PARTS = (*SPLITS, "unlabelled")


def is_labelled(data: Json) -> bool:
    return any(data.get(layer) is not None for layer in LAYERS)


def split(
    documents: Iterable[Json], groups: dict[str, str], shares: list[float]
) -> tuple[dict[str, list[Json]], list[str]]:
    """The parts, and warnings. Copies of one text, and sentences of one article, stay together."""
    together: dict[bytes, list[Json]] = defaultdict(list)
    unlabelled: list[Json] = []
    for data in documents:
        key = hashlib.sha256((groups.get(str(data.get("id"))) or data["text"]).encode()).digest()
        (together[key] if is_labelled(data) else unlabelled).append(data)
    ordered = [together[key] for key in sorted(together)]
    held = [max(round(share * len(ordered)), 1) for share in shares[1:]]
    if len(ordered) <= sum(held):
        raise EventxError(f"{len(ordered)} different labelled documents are too few to split")
    homes = [
        home for home, size in enumerate([len(ordered) - sum(held), *held]) for _ in range(size)
    ]
    types = [frozenset(kind for data in group for kind in _types(data)) for group in ordered]
    present = _spread_types(homes, types)
    parts: dict[str, list[Json]] = {name: [] for name in SPLITS}
    for group, home in zip(ordered, homes, strict=True):
        parts[SPLITS[home]] += group
    total = sum(present, Counter[str]())
    warnings = [
        f"Warning: {name} lacks types that are in too few different documents: "
        + ", ".join(f"{kind} ({total[kind]})" for kind in sorted(lacking))
        for name, counts in zip(SPLITS, present, strict=True)
        if (lacking := total.keys() - (+counts).keys())
    ]
    return parts | ({"unlabelled": unlabelled} if unlabelled else {}), warnings


def _types(data: Json) -> list[str]:
    return [item["type"] for layer in ("events", "records") for item in data.get(layer) or ()]


def _spread_types(homes: list[int], types: list[frozenset[str]]) -> list[Counter[str]]:
    """Change `homes` for as long as that leaves fewer types missing. Counts each split's types."""
    present = [Counter[str]() for _ in SPLITS]
    for home, kinds in zip(homes, types, strict=True):
        present[home].update(kinds)
    total = sum(present, Counter[str]())

    def move(group: int, home: int) -> None:
        present[homes[group]].subtract(types[group])
        present[home].update(types[group])
        homes[group] = home

    def missing(kinds: frozenset[str]) -> list[int]:
        return [sum(not counts[kind] for kind in kinds) for counts in present]

    def bring(kind: str, home: int) -> bool:
        # Groups with the same home and types are alike here, so one of each is tried.
        distinct = list({(homes[i], kinds): i for i, kinds in enumerate(types)}.values())
        comers = [i for i in distinct if kind in types[i]]
        # An exchange keeps the shares, so a plain move comes last.
        for leaver, comer in product([*(i for i in distinct if homes[i] == home), None], comers):
            moves = {comer: home} | ({} if leaver is None else {leaver: homes[comer]})
            kinds = frozenset[str]().union(*(types[i] for i in moves))
            before, back = missing(kinds), {i: homes[i] for i in moves}
            for step in moves.items():
                move(*step)
            if missing(kinds) < before:
                return True
            for step in back.items():
                move(*step)
        return False

    wanted = [(k, home) for home in range(len(SPLITS)) for k in sorted(total) if total[k] > home]
    while sum(bring(kind, home) for kind, home in wanted if not present[home][kind]):
        pass
    return present
