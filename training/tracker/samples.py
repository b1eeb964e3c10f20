"""Examples as the network takes them, and batches of those."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from random import Random
from typing import NamedTuple

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.utils._pytree import tree_map_only

from service.database import Town
from service.dialogue.commands import Cancel, Change, Show
from service.understanding.clauses import TAGS
from service.understanding.context import Context
from service.understanding.decisions import DECISIONS, UNHELD, bit
from service.understanding.features import CONTEXT, LINKS, PROBE, TOKEN, context_flags, unpack
from service.understanding.marks import Marker
from service.understanding.probes import MOST_PROBES, Probe, first_probes, second_probes
from service.understanding.slots import Key, slots_by_domain
from service.understanding.utterance import MOST_TOKENS, Span, Utterance
from training.batching import chunks
from training.tracker.command_targets import CommandTargets, raised_domains
from training.tracker.example import Example
from training.tracker.targets import Targets

DISTRACTED = 0.15  # of examples are also asked about a domain that they do not raise
_IGNORED = -100
# Batches come in few shapes, because kernels are compiled and kept for each.
_SIZES = (4, 8, 12, 16, 24, 32, 48, 64)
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
    request: int  # its tokens
    first: list[Row]
    second: list[Row]
    unheld: list[int]  # the tokens of wishes, and of questions
    tags: list[int]  # for each tag, a set of tokens
    tagged: list[bool]


@dataclass(frozen=True, slots=True)
class Labelled:
    utterance: Utterance
    first: list[Probe]
    second: list[Probe]
    targets: Targets  # of the first probes and then the second


@lru_cache(maxsize=256)
def marker_of(town: Town) -> Marker:
    return Marker(town)


_slots_of = lru_cache(maxsize=256)(slots_by_domain)


def utterance_of(town: Town, context: Context, text: str, tokenizer: Tokenizer) -> Utterance | None:
    """None if the text is empty, or too long to be read at once."""
    encoding = tokenizer.encode(text)
    if not 2 < len(encoding) <= MOST_TOKENS:
        return None
    return Utterance(town, context, text, encoding, marker_of(town).mark(text, context))


def probes_for(
    request: Utterance, raised: Sequence[str], rng: Random, *, has_order: bool
) -> tuple[list[Probe], list[Probe]]:
    """The first and the second, as they would be if the first were answered rightly, or nearly so."""
    slots, domains = _slots_of(request.town), list(raised)
    if rng.random() < DISTRACTED:
        likely = [
            key
            for key in slots
            if key == request.context.domain or request.named[key, None] or request.valued[key, None]
        ]
        domains.append(rng.choice([key for key in likely if key not in domains] or list(slots)))
    own = {key: slots[key].slots for key in domains}
    return first_probes(request, slots), second_probes(request, slots, own, has_order=has_order)


def label(example: Example, tokenizer: Tokenizer, rng: Random) -> Labelled | None:
    if not (utterance := utterance_of(example.town, example.context, example.text, tokenizer)):
        return None
    has_order = any(isinstance(each, Change | Cancel | Show) for each in example.commands)
    first, second = probes_for(utterance, raised_domains(example), rng, has_order=has_order)
    return Labelled(utterance, first, second, CommandTargets(utterance, [*first, *second], example))


def sample_of(labelled: Labelled) -> Sample:
    utterance, targets = labelled.utterance, labelled.targets
    rows = []
    for index, probe in enumerate([*labelled.first, *labelled.second]):
        chosen, pointers = targets.chosen[index] & targets.open[index], _PADDING.pointers
        if chosen and index in targets.pointers and (tokens := utterance.tokens(*targets.pointers[index])):
            pointers = (tokens[0], tokens[-1])
        rows.append(Row(probe.flags, probe.keys, probe.links, targets.open[index], chosen, pointers))
    count = len(labelled.first)
    return Sample(
        utterance.ids,
        utterance.token_flags,
        context_flags(utterance.context),
        utterance.request_tokens,
        rows[:count],
        rows[count:],
        _token_sets(utterance, UNHELD, targets.unheld_spans),
        _token_sets(utterance, TAGS, targets.tags),
        [tag in targets.tagged for tag in TAGS],
    )


def _token_sets(utterance: Utterance, names: Sequence[str], spans: Iterable[tuple[str, Span]]) -> list[int]:
    sets = dict.fromkeys(names, 0)
    for name, span in spans:
        sets[name] |= utterance.token_set(*span)
    return list(sets.values())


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
    request: Tensor
    first: ProbeBatch
    second: ProbeBatch
    unheld: Tensor  # (batch, tokens, 2)
    is_unheld_known: Tensor  # (batch, 1, 2)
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


def collate(samples: Sequence[Sample], keys: Mapping[Key, int], device: str = "cpu") -> Batch:
    size, length = len(samples), len(samples[0].ids)

    def by_token(sets: Iterable[list[int]]) -> Tensor:
        return _bits([each for own in sets for each in own], length).reshape(size, -1, length).transpose(1, 2)

    batch = Batch(
        torch.tensor([each.ids for each in samples]),
        _bits([flags for each in samples for flags in each.marks], len(TOKEN)).reshape(size, length, -1),
        _bits([each.situation for each in samples], len(CONTEXT)),
        _bits([each.request for each in samples], length),
        _collate([each.first for each in samples], keys, length),
        _collate([each.second for each in samples], keys, length),
        by_token(each.unheld for each in samples),
        torch.tensor([[[bool(each.second[0].open & bit(kind)) for kind in UNHELD]] for each in samples]),
        by_token(each.tags for each in samples),
        torch.tensor([[each.tagged] for each in samples]),
    )
    moved: Batch = tree_map_only(Tensor, lambda each: each.to(device), batch)
    return moved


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
