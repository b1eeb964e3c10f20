"""A turn as the network's training example, and the loss on a batch of them."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from service.inference.vocabulary import PAD, START, stacked
from training.batching import bucket, pad
from training.loop import device_of
from training.mdn.model import Mdn, Turns

NO_DOMAIN = -1


@dataclass(frozen=True, slots=True)
class Example:
    rows: NDArray[np.int32]  # (rows, tokens), the history's first
    history_length: int
    brief: NDArray[np.int32]  # (tokens,), or (steps, tokens) if it changes as the sketch goes on
    # The labels. Only the loss reads them.
    domain: int
    sketch: Sequence[int]  # with its end token
    tag_steps: Sequence[int]  # where the sketch has a tag
    sources: NDArray[np.bool_]  # (tags, rows): the rows that hold each tag's value
    relevant: NDArray[np.bool_]  # (rows,): the global pointer's target


def draw_batches(examples: Sequence[Example], size: int, rng: random.Random) -> list[Sequence[Example]]:
    """Histories of like length go together, for the encoders are most of the cost."""
    return bucket(examples, size, lambda example: example.history_length, rng)


def as_turns(examples: Sequence[Example], device: torch.device) -> Turns:
    return Turns(
        _stack([example.rows for example in examples], device).long(),
        torch.tensor([example.history_length for example in examples], device=device),
        _stack([example.brief for example in examples], device).long(),
    )


def losses(model: Mdn, examples: Sequence[Example]) -> dict[str, Tensor]:
    """The terms of the loss, each a mean. Training minimises their sum."""
    device = device_of(model)
    reading = model.read(as_turns(examples, device))
    sketches = pad([example.sketch for example in examples], device)
    features, _ = model.follow(
        reading, functional.pad(sketches[:, :-1], (1, 0), value=START), reading.initial
    )
    relevant = _stack([example.relevant for example in examples], device).float()
    is_token, is_row = sketches != PAD, reading.is_row
    terms = {
        "sketch": functional.cross_entropy(model.word_logits(features[is_token]), sketches[is_token]),
        "global": functional.binary_cross_entropy_with_logits(reading.relevance[is_row], relevant[is_row]),
    }

    steps = pad([example.tag_steps for example in examples], device)
    sources = _stack([example.sources for example in examples], device)
    if (is_tag := sources.any(-1)).any():
        at_tags = features.take_along_dim(steps[..., None], 1)
        pointers = model.point(at_tags, sketches.gather(1, steps), reading.tables, reading.relevance, is_row)
        # Any row that holds the value will do.
        terms["local"] = -pointers[is_tag].masked_fill(~sources[is_tag], -torch.inf).logsumexp(-1).mean()

    domains = torch.tensor([example.domain for example in examples], device=device)[:, None]
    is_labelled = reading.is_word & (domains != NO_DOMAIN)
    if reading.domain_weights is not None and is_labelled.any():
        log_weights = reading.domain_weights[is_labelled].clamp_min(1e-9).log()
        terms["gate"] = functional.nll_loss(log_weights, domains.expand_as(is_labelled)[is_labelled])
    return terms


def total_loss(model: Mdn, examples: Sequence[Example]) -> Tensor:
    return torch.stack(list(losses(model, examples).values())).sum()


def _stack(arrays: Sequence[NDArray[Any]], device: torch.device) -> Tensor:
    return torch.from_numpy(stacked(arrays)).to(device)
