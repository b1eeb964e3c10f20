"""The encoder and the attentive decoder, which the teachers and the student have in common."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

from service.inference.hred import MAX_REPLY_TOKENS
from service.inference.vocabulary import END, NEVER_WRITTEN, PAD, START

_ROWS_PER_GROUP = 32


@dataclass(frozen=True)
class Sizes:
    """The paper's sizes. It names no dropout."""

    embedding: int = 50
    hidden: int = 150
    dropout: float = 0.1


class Cue(NamedTuple):
    """What the decoder is given for each reply."""

    action: Tensor  # (replies, hidden): its initial state
    message: Tensor  # (replies, message length, hidden): what it attends to
    mask: Tensor  # (replies, message length): true at the message's tokens
    facts: Tensor  # (replies, steps, any width): read at each step. The paper's models have no width

    def select(self, rows: Tensor) -> "Cue":
        return Cue(*(part.index_select(0, rows) for part in self))


class Encoded(NamedTuple):
    states: Tensor  # (tokens, hidden): one utterance after another
    lengths: Tensor  # (utterances,)

    def summaries(self) -> Tensor:
        """The last state of each utterance."""
        return self.states.index_select(0, self.lengths.cumsum(0) - 1)

    def padded(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        """The states of some utterances as (rows, longest, hidden), and the mask of their tokens."""
        lengths = self.lengths[rows, None]
        offsets = torch.arange(int(lengths.max()), device=rows.device)
        mask = offsets < lengths
        positions = self.lengths.cumsum(0)[rows, None] - lengths + offsets * mask
        return self.states.index_select(0, positions.flatten()).view(*mask.shape, -1), mask


class Encoder(nn.Module):
    def __init__(self, vocabulary_size: int, sizes: Sizes) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary_size, sizes.embedding)
        self.dropout = nn.Dropout(sizes.dropout)
        self.lstm = nn.LSTM(sizes.embedding, sizes.hidden, batch_first=True)

    def forward(self, utterances: Tensor) -> Encoded:
        states = _over_tokens(utterances, lambda _, ids: self.lstm(self.dropout(self.embedding(ids)))[0])
        return Encoded(states, (utterances != PAD).sum(1))


class Decoder(nn.Module):
    def __init__(self, vocabulary_size: int, sizes: Sizes, facts_size: int = 0) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary_size, sizes.embedding)
        self.dropout = nn.Dropout(sizes.dropout)
        self.lstm = nn.LSTM(sizes.embedding + facts_size, sizes.hidden, batch_first=True)
        self.query = nn.Linear(sizes.hidden, sizes.hidden, bias=False)
        self.readout = nn.Linear(2 * sizes.hidden, sizes.hidden)
        self.output = nn.Linear(sizes.hidden, vocabulary_size)

    def forward(self, cue: Cue, replies: Tensor) -> Tensor:
        """Teacher-forced logits, one row for each of `replies[replies != PAD]`."""

        def read(rows: Tensor, ids: Tensor) -> Tensor:
            previous = nn.functional.pad(ids[:, :-1], (1, 0), value=START)
            group = cue.select(rows)
            return self._read(group, previous, _initial_state(group))[0]

        return self._logits(_over_tokens(replies, read))

    @torch.no_grad()
    def generate(self, cue: Cue, bias: Tensor | None = None) -> list[list[int]]:
        """Greedy replies without their end token. One that reaches no end is empty.

        bias: (replies, 1, vocabulary), added to the logits at every step
        """
        replies = torch.full((len(cue.action), MAX_REPLY_TOKENS + 1), PAD, device=cue.action.device)
        rows = torch.arange(len(replies), device=replies.device)
        token, state = torch.full_like(replies[:, :1], START), _initial_state(cue)
        for step in range(replies.size(1)):
            features, state = self._read(cue, token, state)
            logits = self._logits(features) + (0 if bias is None else bias[rows])
            logits[..., NEVER_WRITTEN] = -torch.inf
            token = logits.argmax(-1)
            replies[rows, step] = token[:, 0]
            going = (token[:, 0] != END).nonzero()[:, 0]
            if not len(going):
                break
            if len(going) < len(rows):
                rows, token, cue = rows[going], token[going], cue.select(going)
                state = (state[0][:, going], state[1][:, going])
        return [reply[: reply.index(END)] if END in reply else [] for reply in replies.tolist()]

    def _read(
        self, cue: Cue, previous: Tensor, state: tuple[Tensor, Tensor]
    ) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        steps = previous.size(1)
        facts = cue.facts[:, :steps].expand(-1, steps, -1)
        hidden, state = self.lstm(torch.cat([self.dropout(self.embedding(previous)), facts], -1), state)
        scores = self.query(hidden) @ cue.message.mT  # (replies, steps, message length)
        attended = scores.masked_fill(~cue.mask[:, None], -torch.inf).softmax(-1) @ cue.message
        return torch.cat([hidden, attended], -1), state

    def _logits(self, features: Tensor) -> Tensor:
        logits: Tensor = self.output(self.dropout(self.readout(features).tanh()))
        return logits


def _initial_state(cue: Cue) -> tuple[Tensor, Tensor]:
    return cue.action[None], torch.zeros_like(cue.action)[None]


def _over_tokens(ids: Tensor, compute: Callable[[Tensor, Tensor], Tensor]) -> Tensor:
    """`compute(rows, their ids)` at each real token of `ids`, in reading order.

    Rows of like length are run together, so that little work is spent on padding. A packed sequence would
    spend none, but on a CPU its backward pass is quadratic in the length.
    """
    lengths = (ids != PAD).sum(1)
    starts = lengths.cumsum(0) - lengths
    positions = torch.empty(int(lengths.sum()), dtype=torch.long, device=ids.device)
    results, done = [], 0
    for rows in torch.split(lengths.argsort(descending=True, stable=True), _ROWS_PER_GROUP):
        group = ids[rows, : int(lengths[rows[0]])]
        row, column = (group != PAD).nonzero(as_tuple=True)
        positions[starts[rows[row]] + column] = done + row * group.size(1) + column
        results.append(compute(rows, group).flatten(0, 1))
        done += group.numel()
    return torch.cat(results).index_select(0, positions)
