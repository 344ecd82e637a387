"""Reasoning over temporal links: their closure, their reduction, and freedom from cycles."""

from collections import defaultdict, deque
from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..annotations import BEFORE, SIMULTANEOUS

_TRANSITIVE = (BEFORE, "INCLUDES")


def _transitive(matrix: np.ndarray) -> np.ndarray:
    """Squaring doubles the paths' length, so this ends quickly, with or without cycles."""
    for _ in range(len(matrix).bit_length()):
        matrix, earlier = np.minimum(matrix + matrix @ matrix, 1), matrix
        if np.array_equal(matrix, earlier):
            break
    return matrix


def closure(
    links: Sequence[tuple[int, int, str]], events: int, types: Sequence[str]
) -> tuple[np.ndarray, np.ndarray]:
    """What (source, target, type) links imply, as edges, and the pairs that contradict themselves.

    An edge is (source, target, 2i) for `types[i]`, or (target, source, 2i + 1) for its inverse.
    Contradictory pairs get none.
    """
    if not links:
        return np.empty((0, 3), dtype=np.int64), np.empty((0, 2), dtype=np.int64)
    given: dict[str, np.ndarray] = defaultdict(lambda: np.zeros((events, events), dtype=np.float32))
    for source, target, kind in links:
        given[kind][source, target] = 1
    itself = np.eye(events, dtype=np.float32)
    together = _transitive(np.minimum(given[SIMULTANEOUS] + given[SIMULTANEOUS].T + itself, 1))
    implied = {kind: matrix > 0 for kind, matrix in given.items()} | {SIMULTANEOUS: together > 0}
    wrong = np.zeros((events, events), dtype=bool)
    for kind in given.keys() & _TRANSITIVE:
        implied[kind] = _transitive(np.minimum(together @ given[kind] @ together, 1)) > 0
        wrong |= implied[kind] & implied[kind].T
    edges: list[np.ndarray] = [np.empty((0, 3), dtype=np.int64)]
    for i, kind in enumerate(types):
        if kind in implied:
            sources, targets = np.nonzero(implied[kind] & ~wrong & (itself == 0))
            edges.append(np.stack([sources, targets, np.full_like(sources, 2 * i)], axis=1))
            if kind != SIMULTANEOUS:
                edges.append(edges[-1][:, [1, 0, 2]] + np.array([0, 0, 1]))
    return np.concatenate(edges), np.argwhere(np.triu(wrong, 1))


def implied(links: Sequence[tuple[int, int, str]], spare: Sequence[int], detour: int) -> set[int]:
    """Those of the `spare` links that can go, because the ones that stay imply them.

    Paths are sought within `detour` events of a link's ends, which keeps the cost linear.
    """
    steps: dict[int, dict[int, bool]] = defaultdict(dict)  # to an event: whether it is later

    def directions(i: int) -> list[tuple[int, int]]:
        source, target, kind = links[i]
        return [(source, target), (target, source)][: {BEFORE: 1, SIMULTANEOUS: 2}.get(kind, 0)]

    def add(i: int) -> None:
        for start, end in directions(i):
            steps[start][end] = links[i][2] == BEFORE

    def leads(source: int, target: int, later: bool) -> bool:
        near = range(min(source, target) - detour, max(source, target) + detour + 1)
        queue, seen = deque([(source, False)]), set()
        while queue:
            event, is_later = queue.popleft()
            for to, step in steps[event].items():
                if (state := (to, is_later or step)) == (target, later):
                    return True
                if to in near and state[1] <= later and state not in seen:
                    seen.add(state)
                    queue.append(state)
        return False

    for i in range(len(links)):
        add(i)
    gone = set()
    for i in sorted(filter(directions, spare), key=lambda i: -abs(links[i][0] - links[i][1])):
        for start, end in directions(i):
            steps[start].pop(end, None)
        if leads(*links[i][:2], later=links[i][2] == BEFORE):
            gone.add(i)
        else:
            add(i)
    return gone


def acyclic(edges: np.ndarray, scores: np.ndarray, nodes: int) -> np.ndarray:
    """Which (source, target) edges to keep so that none lies on a cycle. The weakest go first.

    An edge with an infinite score is always kept.
    """
    keep = np.ones(len(edges), dtype=bool)
    # A cycle needs an edge that leads backwards.
    while (edges[keep, 0] >= edges[keep, 1]).any():
        graph = coo_array((np.ones(keep.sum()), tuple(edges[keep].T)), shape=(nodes, nodes))
        loop = connected_components(graph, connection="strong")[1][edges]
        suspects = np.flatnonzero(keep & (loop[:, 0] == loop[:, 1]) & np.isfinite(scores))
        if not len(suspects):
            break
        by_loop = defaultdict(list)
        for i in suspects[scores[suspects].argsort(kind="stable")]:
            by_loop[loop[i, 0]].append(i)
        for weakest_first in by_loop.values():
            # One at a time would take quadratic time on one huge tangle.
            keep[weakest_first[: 1 + len(weakest_first) // 20]] = False
    return keep
