"""Batches with little padding."""

import random
from collections.abc import Callable, Sequence
from typing import TypeVar

import torch
from torch import Tensor

from service.inference.vocabulary import padded

Item = TypeVar("Item")

_BATCHES_PER_POOL = 20


def chunks(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def bucket(
    items: Sequence[Item], size: int, length: Callable[[Item], int | tuple[int, ...]], rng: random.Random
) -> list[Sequence[Item]]:
    """Shuffled batches of `size` items of like length."""
    pools = chunks(rng.sample(items, len(items)), size * _BATCHES_PER_POOL)
    batches = [batch for pool in pools for batch in chunks(sorted(pool, key=length), size)]
    rng.shuffle(batches)
    return batches


def pad(rows: Sequence[Sequence[int]], device: torch.device) -> Tensor:
    return torch.from_numpy(padded(rows)).to(device)
