"""Examples as the network takes them, and batches of those."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from random import Random
from typing import NamedTuple

import torch
from tokenizers import Tokenizer
from torch import Tensor

from service.database import Town
from service.dialogue.commands import Cancel, Change, Show
from service.understanding.decisions import DECISIONS, bit
from service.understanding.features import CONTEXT, LINKS, PROBE, TOKEN, context_flags, unpack
from service.understanding.findings import TAGS
from service.understanding.marks import Marker
from service.understanding.probes import MOST_PROBES, Probe, first_probes, second_probes
from service.understanding.scene import MOST_TOKENS, Scene
from service.understanding.slots import Key, Topic, topics_of
from training.batching import chunks
from training.tracker.example import Example
from training.tracker.targets import Targets, raised_domains

DISTRACTED = 0.15  # of examples are also asked about a domain that they do not raise
_IGNORED = -100
# Batches come in few shapes, because kernels are compiled and kept for each.
_SIZES = (8, 12, 16, 24, 32, 48, 64)
_PROBE_COUNTS = (2, 4, 8, 12, 16, 24, 32, 48, 64, 96, MOST_PROBES)


class Row(NamedTuple):
    """One probe, with its targets."""

    flags: int
    keys: tuple[Key, Key, Key]
    links: tuple[int, int, int, int]
    open: int
    chosen: int
    pointers: tuple[int, int]


_PADDING = Row(0, ((), (), ()), (0, 0, 0, 0), 0, 0, (_IGNORED, _IGNORED))


class Sample(NamedTuple):
    ids: list[int]
    marks: list[int]
    situation: int
    first: list[Row]
    second: list[Row]
    tags: list[int]  # for each tag, a set of tokens


@dataclass(frozen=True, slots=True)
class Labelled:
    scene: Scene
    first: list[Probe]
    second: list[Probe]
    targets: Targets  # of the first probes and then the second


@lru_cache(maxsize=256)
def _indexed(town: Town) -> tuple[Marker, dict[str, Topic]]:
    return Marker(town), topics_of(town)


def label(example: Example, tokenizer: Tokenizer, rng: Random) -> Labelled | None:
    """None if the text is empty, or too long to be read at once."""
    encoding = tokenizer.encode(example.text)
    if not 2 < len(encoding) <= MOST_TOKENS:
        return None
    marker, topics = _indexed(example.town)
    context = example.context
    scene = Scene(example.town, context, example.text, encoding, marker.mark(example.text, context))
    domains = raised_domains(example)
    if rng.random() < DISTRACTED:
        likely = [
            key
            for key in topics
            if key == context.domain or scene.named[key, None] or scene.valued[key, None]
        ]
        domains.append(rng.choice([key for key in likely if key not in domains] or list(topics)))
    has_order = any(isinstance(each, Change | Cancel | Show) for each in example.commands)
    first = first_probes(scene, topics)
    second = second_probes(scene, topics, {key: topics[key].slots for key in domains}, has_order=has_order)
    return Labelled(scene, first, second, Targets(scene, [*first, *second], example))


def sample_of(labelled: Labelled) -> Sample:
    scene, targets = labelled.scene, labelled.targets
    rows = []
    for index, probe in enumerate([*labelled.first, *labelled.second]):
        chosen, pointers = targets.chosen[index], _PADDING.pointers
        if chosen and index in targets.pointers and (tokens := scene.tokens(*targets.pointers[index])):
            pointers = (tokens[0], tokens[-1])
        rows.append(Row(probe.flags, probe.keys, probe.links, targets.open[index], chosen, pointers))
    tags = [0] * len(TAGS)
    for tag, span in targets.tags:
        tags[TAGS.index(tag)] |= scene.token_set(*span)
    count = len(labelled.first)
    return Sample(
        scene.ids, scene.token_flags, context_flags(scene.context), rows[:count], rows[count:], tags
    )


class ProbeBatch(NamedTuple):
    flags: Tensor  # (batch, probes, features)
    keys: Tensor  # (batch, probes, 3): rows of the table of keys
    links: Tensor  # (batch, probes, links, tokens)
    open: Tensor  # (batch, probes, decisions)
    chosen: Tensor
    pointers: Tensor  # (batch, probes, 2)


class Batch(NamedTuple):
    ids: Tensor
    marks: Tensor
    situation: Tensor
    first: ProbeBatch
    second: ProbeBatch
    tags: Tensor  # (batch, tokens, tags)
    is_tagged: Tensor  # (batch, 1, tags): whether the example says


def bucket(samples: Sequence[Sample], tokens: int, rng: Random) -> list[Sequence[Sample]]:
    """Shuffled batches of about so many tokens. Each holds texts of one length, with much the same probes."""
    batches: list[Sequence[Sample]] = []
    ordered = sorted(samples, key=lambda each: (len(each.ids), len(each.second) * rng.uniform(0.7, 1.3)))
    for length, group in groupby(ordered, key=lambda each: len(each.ids)):
        alike, size = list(group), min(_SIZES, key=lambda size: abs(size * (length + 4) - tokens))
        # Samples are repeated or left out at random, to fill whole batches.
        wanted = int(len(alike) / size + rng.random()) * size
        places = range(len(alike))
        kept = (
            rng.sample(places, wanted)
            if wanted <= len(alike)
            else [*places, *rng.choices(places, k=wanted - len(alike))]
        )
        batches += chunks([alike[place] for place in sorted(kept)], size)
    rng.shuffle(batches)
    return batches


def keys_in(samples: Sequence[Sample]) -> Iterator[Key]:
    return (key for sample in samples for row in (*sample.first, *sample.second) for key in row.keys)


def collate(samples: Sequence[Sample], keys: Mapping[Key, int]) -> Batch:
    size, length = len(samples), len(samples[0].ids)
    tags = _bits([tokens for each in samples for tokens in each.tags], length).reshape(
        size, len(TAGS), length
    )
    return Batch(
        torch.tensor([each.ids for each in samples]),
        _bits([flags for each in samples for flags in each.marks], len(TOKEN)).reshape(size, length, -1),
        _bits([each.situation for each in samples], len(CONTEXT)),
        _collate([each.first for each in samples], keys, length),
        _collate([each.second for each in samples], keys, length),
        tags.transpose(1, 2),
        torch.tensor([[[bool(each.second[0].open & bit(tag)) for tag in TAGS]] for each in samples]),
    )


def _collate(probes: Sequence[list[Row]], keys: Mapping[Key, int], length: int) -> ProbeBatch:
    shape = (len(probes), _PROBE_COUNTS[bisect_left(_PROBE_COUNTS, max(map(len, probes)))])
    rows = [row for own in probes for row in own + [_PADDING] * (shape[1] - len(own))]
    return ProbeBatch(
        _bits([row.flags for row in rows], len(PROBE)).reshape(*shape, -1),
        torch.tensor([keys[key] for row in rows for key in row.keys]).reshape(*shape, -1),
        _bits([tokens for row in rows for tokens in row.links], length).reshape(*shape, len(LINKS), length),
        _bits([row.open for row in rows], len(DECISIONS)).reshape(*shape, -1),
        _bits([row.chosen for row in rows], len(DECISIONS)).reshape(*shape, -1),
        torch.tensor([row.pointers for row in rows]).reshape(*shape, -1),
    )


def _bits(sets: Sequence[int], width: int) -> Tensor:
    return torch.from_numpy(unpack(sets, width))
