"""Dependency trees from the scores of arcs, for many sentences at once."""

import torch
from torch import Tensor


def greedy_trees(arcs: Tensor, nodes: Tensor) -> Tensor:
    """arcs: (sentences, positions, heads); nodes: (sentences, positions). Gives each one's head.

    The likeliest root points at itself, and each other node takes its best head. The last node of
    a cycle then takes its best among those that reach the root. `arcs` is overwritten.
    """
    places = torch.arange(arcs.shape[1], device=arcs.device).expand_as(nodes)
    own = arcs.diagonal(0, 1, 2)
    rootness = own.clone()
    own.fill_(-torch.inf)
    best, heads = arcs.max(2)
    root = (rootness - best.clamp(min=-1e3)).masked_fill(~nodes, -torch.inf).argmax(1, keepdim=True)
    heads = torch.where(places == root, root, heads)
    above, last = heads, places
    for _ in range(arcs.shape[1].bit_length()):
        above, last = above.gather(1, above), torch.maximum(last, last.gather(1, above))
    rooted = above == root
    # Every node is now on a cycle or at the root, and `last` of such a node is its cycle's last.
    sentences, cut = (~rooted & (last.gather(1, above) == places)).nonzero().T
    heads[sentences, cut] = (
        arcs[sentences, cut].masked_fill(~rooted[sentences], -torch.inf).argmax(1)
    )
    return heads
