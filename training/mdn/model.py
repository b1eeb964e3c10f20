"""The network: encoders and their fusion, the multi-hop memory, and the sketch decoder.

A turn's memory is a list of rows, each a few tokens of which the first is its head. The rows of the history's
words come first, then those of the knowledge base. Padding is masked throughout, so that nothing about a turn
depends on its batch.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from service.inference.vocabulary import END, NEVER_WRITTEN, PAD, START, UNKNOWN
from training.mdn.config import Fusion, MdnConfig
from training.mdn.fusion import GroupedGate, UngroupedGate
from training.mdn.recurrence import GruStack

LEAK = 0.1
BRIEF_SCALE = 0.3  # a brief has many tokens, which would drown the one word that is read with them


class Turns(NamedTuple):
    """All that the network is told. The domain is not part of it."""

    rows: Tensor  # (turns, rows, tokens)
    lengths: Tensor  # (turns,): how many of the rows are the history's
    brief: (
        Tensor  # (turns, tokens), read at every step of the decoder, or (turns, steps, tokens); may be empty
    )


class Reading(NamedTuple):
    """What the encoder makes of the turns."""

    states: Tensor  # (turns, words, size)
    is_word: Tensor  # (turns, words)
    tables: list[Tensor]  # hops + 1 of (turns, rows, size)
    is_row: Tensor  # (turns, rows)
    relevance: Tensor  # (turns, rows): the logits of the global pointer
    domain_weights: Tensor | None  # (turns, words, domains)
    brief: Tensor  # (turns, size), or (turns, steps, size)
    initial: Tensor  # (turns, size): the decoder's first state


class Encoder(nn.Module):
    """An integrated BiGRU and one for each domain, merged into one state for each word."""

    def __init__(self, config: MdnConfig, domains: int) -> None:
        super().__init__()
        width = 2 * config.encoder_size
        gates = {Fusion.GROUPED: GroupedGate, Fusion.UNGROUPED: UngroupedGate}
        self.gate = gates[config.fusion](domains, width) if config.fusion in gates else None
        self.grus = GruStack(2 * (1 + domains if self.gate else 1), config.size, config.encoder_size)
        self.merge = nn.Sequential(
            nn.Linear(2 * width if self.gate else width, config.size),
            nn.LeakyReLU(LEAK),
            nn.Dropout(config.dropout),
            nn.Linear(config.size, config.size),
        )

    def forward(self, embedded: Tensor, words: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor | None]:
        """The states and domain weights of `words` (turns, words), which index `embedded`."""
        count, size = self.grus.count, self.grus.size
        turns, steps = words.shape
        forwards = torch.arange(steps, device=words.device).expand_as(words)
        # Mirroring a history leaves its padding at the end, where no real word sees it.
        order = torch.stack([forwards, (lengths[:, None] - 1 - forwards) % steps], -1)  # (turns, words, 2)
        reads = words.gather(1, order.flatten(1)).view_as(order).permute(1, 2, 0).repeat(1, count // 2, 1)
        states = self.grus(embedded, reads, embedded.new_zeros(count, turns, size))
        lanes = torch.arange(count * turns, device=words.device).view(-1, 2, 1, turns).transpose(1, 3)
        aligned = states.view(-1, size).index_select(0, (order * count * turns + lanes).flatten())
        merged, weights = self.fuse(aligned.view(count // 2, -1, 2 * size))
        return merged.view(turns, steps, -1), None if weights is None else weights.view(turns, steps, -1)

    def fuse(self, states: Tensor) -> tuple[Tensor, Tensor | None]:
        """`states` is (encoders, words, width), with the integrated encoder first."""
        if self.gate is None:
            return self.merge(states[0]), None
        integrated, individual = torch.split(states, [1, self.grus.count // 2 - 1])
        weights = self.gate(individual)
        mixed = (weights.t().unsqueeze(-1) * individual).sum(0)
        return self.merge(torch.cat([integrated.squeeze(0), mixed], -1)), weights


class Mdn(nn.Module):
    """One vocabulary serves everything. Its first `writable` tokens are those that a sketch can hold."""

    def __init__(self, config: MdnConfig, vocabulary_size: int, writable: int, domains: int) -> None:
        super().__init__()
        size = config.size
        self.config, self.writable = config, writable
        self.embedding = nn.Parameter(0.3 * torch.randn(vocabulary_size, size))
        self.tables = nn.ParameterList(
            0.1 * torch.randn(vocabulary_size, size) for _ in range(config.hops + 1)
        )
        self.dropout = nn.Dropout(config.dropout)
        self.encoder = Encoder(config, domains)
        self.salience = nn.Linear(size, 1, bias=False)
        self.bridge = nn.Linear(2 * size, size)
        self.decoder = GruStack(1, size, size)
        self.attention = nn.Linear(size, size, bias=False)
        self.readout = nn.Linear(2 * size, size)
        self.output_bias = nn.Parameter(torch.zeros(writable))
        self.pointer = nn.Linear(3 * size, size)

    def read(self, turns: Turns) -> Reading:
        rows = self._drop_heads(turns.rows) if self.training else turns.rows
        distinct, words = torch.unique(rows[:, : int(turns.lengths.max()), 0], return_inverse=True)
        states, weights = self.encoder(self.dropout(self.embed(distinct)), words, turns.lengths)
        is_word = torch.arange(words.size(1), device=words.device) < turns.lengths[:, None]
        states = states * is_word[..., None]
        context = functional.pad(states, (0, 0, 0, rows.size(1) - words.size(1)))
        tables = [summed + context for summed in _sum_embeddings(rows, *self.tables)]
        is_row = rows[..., 0] != PAD
        relevance, initial = self.consult(states, is_word, tables, is_row)
        (brief,) = _sum_embeddings(turns.brief, self.embedding)
        return Reading(states, is_word, tables, is_row, relevance, weights, BRIEF_SCALE * brief, initial)

    def consult(
        self, states: Tensor, is_word: Tensor | None, tables: Sequence[Tensor], is_row: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        """Self-attention, then the hops. Gives the global pointer's logits and the decoder's first state."""
        context = _attend(self.salience(states).transpose(1, 2), is_word) @ states
        query = context
        for keys, values in pairwise(tables):
            logits = query @ keys.transpose(1, 2)
            query = query + _attend(logits, is_row) @ values
        return logits.squeeze(1), self.bridge(torch.cat([context, query], -1)).relu().squeeze(1)

    def follow(self, reading: Reading, previous: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """The decoder's features (turns, steps, 2 * size) after each of `previous`, and its last state."""
        inputs = self.dropout(self.embed(previous)) + reading.brief.view(len(previous), -1, self.config.size)
        reads = torch.arange(previous.numel(), device=previous.device).view_as(previous).t()[:, None]
        hidden = self.decoder(inputs.flatten(0, 1), reads, state[None])[:, 0].transpose(0, 1)
        attended = _attend(self.attention(hidden) @ reading.states.mT, reading.is_word) @ reading.states
        return torch.cat([hidden, attended], -1), hidden[:, -1]

    def word_logits(self, features: Tensor) -> Tensor:
        readout = self.readout(self.dropout(features)).tanh()
        return functional.linear(readout, self.embedding[: self.writable], self.output_bias)

    def point(
        self,
        features: Tensor,
        tags: Tensor,
        tables: Sequence[Tensor],
        relevance: Tensor,
        is_row: Tensor | None,
    ) -> Tensor:
        """The local pointer's log-probabilities (turns, tags, rows), from the features that wrote `tags`."""
        query = self.pointer(torch.cat([self.dropout(features), self.embed(tags)], -1))
        # Scaling the logits and the attention is scaling the keys and the values, at less cost.
        scale = relevance.sigmoid().unsqueeze(1)
        for keys, values in pairwise(tables[:-1]):
            query = query + (_attend(query @ keys.transpose(1, 2) * scale, is_row) * scale) @ values
        return _mask(query @ tables[-2].transpose(1, 2) * scale, is_row).log_softmax(-1)

    @torch.no_grad()
    def write(self, turns: Turns, bias: Tensor, max_steps: int) -> tuple[Tensor, Tensor]:
        """Greedy sketches (turns, steps), padded after their end, and the local pointer at each step.

        `bias` is added to the logits of the words at every step.
        """
        reading = self.read(turns)
        token, state = torch.full_like(turns.lengths, START)[:, None], reading.initial
        ended = torch.zeros_like(token, dtype=torch.bool)
        tokens: list[Tensor] = []
        features = []
        while len(tokens) < max_steps and not ended.all():
            feature, state = self.follow(reading, token, state)
            logits = self.word_logits(feature[:, 0]) + bias
            logits[:, NEVER_WRITTEN] = -torch.inf
            token = logits.argmax(-1, keepdim=True).masked_fill(ended, PAD)
            ended |= token == END
            tokens.append(token)
            features.append(feature)
        sketches = torch.cat(tokens, 1)
        return sketches, self.point(
            torch.cat(features, 1), sketches, reading.tables, reading.relevance, reading.is_row
        )

    def embed(self, tokens: Tensor) -> Tensor:
        return functional.embedding(tokens, self.embedding)

    def _drop_heads(self, rows: Tensor) -> Tensor:
        heads = rows[..., :1]
        dropped = (torch.rand(heads.shape, device=rows.device) < self.config.word_dropout) & (heads != PAD)
        return torch.cat([heads.masked_fill(dropped, UNKNOWN), rows[..., 1:]], -1)


def _mask(logits: Tensor, is_real: Tensor | None) -> Tensor:
    """Rules out the padding among the items of (turns, queries, items). A turn on its own has none."""
    return logits if is_real is None else logits.masked_fill(~is_real.unsqueeze(1), -torch.inf)


def _attend(logits: Tensor, is_real: Tensor | None) -> Tensor:
    return _mask(logits, is_real).softmax(-1)


def _sum_embeddings(bags: Tensor, *tables: Tensor) -> list[Tensor]:
    """For each table, the sum of the embeddings along the last axis of `bags`. Padding costs nothing."""
    is_token = bags != PAD
    sizes = is_token.sum(-1).flatten()
    tokens, starts = bags[is_token], sizes.cumsum(0) - sizes
    return [
        functional.embedding_bag(tokens, t, starts, mode="sum").view(*bags.shape[:-1], -1) for t in tables
    ]
