"""Share out the arguments of a trigger that tells several events, as 分别 does: in their order."""

from collections import defaultdict
from collections.abc import Sequence

from ..layers.pointers import Scored


def share_out(arguments: Sequence[Scored]) -> list[list[Scored]]:
    """The arguments of each event. A role that is stated once belongs to all of them."""
    by_role = defaultdict(list)
    for argument in sorted(arguments, key=lambda span: span.start):
        by_role[argument.label].append(argument)
    counts = [len(values) for values in by_role.values() if len(values) > 1]
    # Lists of different lengths cannot be paired, and a wrong pairing is worse than none.
    if len(set(counts)) != 1:
        return [list(arguments)]
    return [
        sorted((values[i % len(values)] for values in by_role.values()), key=lambda s: s.start)
        for i in range(counts[0])
    ]
