"""Slots that each choose one of their candidates, or none, by one softmax."""

import torch
from torch import Tensor

from .ragged import segment_max


def log_choices(logits: Tensor, slot: Tensor, slots: int) -> tuple[Tensor, Tensor]:
    """The log probability of each candidate, and of "none", whose logit is 0, for each slot."""
    top = segment_max(logits.detach()[:, None], slot, slots)[:, 0].clamp(min=0)
    total = (-top).exp().index_add(0, slot, (logits - top[slot]).exp()).log() + top
    return logits - total[slot], -total


def choice_loss(candidates: Tensor, none: Tensor, slot: Tensor, right: Tensor) -> Tensor:
    """For each slot. Any right candidate will do, and "none" is right where no candidate is."""
    chosen = torch.zeros_like(none).index_add(0, slot, candidates.exp() * right)
    has_right = torch.zeros_like(none).index_add(0, slot, right.float()) > 0
    return -torch.where(has_right, (chosen + 1e-12).log(), none)
