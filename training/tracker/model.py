"""The tracker's network: an encoder of the text, and probes that ask questions of it."""

from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from service.understanding.clauses import TAGS
from service.understanding.decisions import DECISIONS, GROUPS, UNHELD
from service.understanding.features import CONTEXT, LINKS, PROBE, TOKEN
from service.understanding.utterance import MOST_TOKENS
from training.tracker.encoder import WIDTH as ENCODER_WIDTH
from training.tracker.encoder import FrozenLayers, TunedLayers, attend, load_pretrained, sentence_of

WIDTH, HEADS, KEYS = 128, 4, 3
_RELATIONS = len(LINKS) + 2 + KEYS + 1  # links, nearness on each side, likeness to each key, and the best
_POOLS = 5  # of the tokens in a probe's mark, on each side of it, naming its field, and most like its key
_LIKENESS_SCALE = 4.0
_NEVER = -1e4
_START_BIAS = -4.0  # nearly every decision is "no"


# These small products come in too many shapes for bfloat16, whose kernels are compiled for each.
@torch.autocast("cpu", enabled=False)  # type: ignore[untyped-decorator]
def _product(a: Tensor, b: Tensor) -> Tensor:
    return a.float() @ b.float()


@torch.autocast("cpu", enabled=False)  # type: ignore[untyped-decorator]
def _attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None) -> Tensor:
    return attend(queries.float(), keys.float(), values.float(), HEADS, bias)


class Block(nn.Module):
    """Attention from some items to others, then a feed-forward layer."""

    def __init__(self, relations: int = 0) -> None:
        super().__init__()
        self.first_norm, self.second_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.query, self.source = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, 2 * WIDTH)
        self.merge = nn.Linear(WIDTH, WIDTH)
        self.widen, self.narrow = nn.Linear(WIDTH, 2 * WIDTH), nn.Linear(2 * WIDTH, WIDTH)
        # Each head starts with a liking for some relations between a probe and a token.
        self.liking = nn.Parameter(torch.randn(HEADS, relations)) if relations else None

    def forward(
        self,
        items: Tensor,
        others: Tensor | None = None,
        relations: Tensor | None = None,
        bias: Tensor | None = None,
    ) -> Tensor:
        """With no `others`, the items attend to each other."""
        normed = self.first_norm(items)
        keys, values = self.source(normed if others is None else others).split(WIDTH, -1)
        if self.liking is not None and relations is not None:
            liked = _product(relations, self.liking.T).permute(0, 3, 1, 2)
            bias = liked if bias is None else liked + bias
        items = items + self.merge(_attend(self.query(normed), keys, values, bias))
        output: Tensor = items + self.narrow(functional.relu(self.widen(self.second_norm(items))))
        return output


class Reading(nn.Module):
    """Adds the marks and the context to the encoder's states, and tags each token."""

    def __init__(self) -> None:
        super().__init__()
        self.text = nn.Linear(2 * ENCODER_WIDTH, WIDTH)
        self.marks, self.situation = nn.Linear(len(TOKEN), WIDTH), nn.Linear(len(CONTEXT), WIDTH)
        self.hint = nn.Linear(len(TOKEN) + len(CONTEXT), ENCODER_WIDTH, bias=False)
        nn.init.zeros_(self.hint.weight)
        self.block, self.norm = Block(), nn.LayerNorm(WIDTH)
        self.tag = nn.Sequential(nn.Linear(3 * WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, len(TAGS)))
        nn.init.constant_(self.tag.get_parameter("2.bias"), _START_BIAS)

    def hinted(self, lower: Tensor, marks: Tensor, situation: Tensor) -> Tensor:
        """So that the tuned layers know a venue's name from the same words in their usual sense."""
        hints: Tensor = self.hint(torch.cat([marks, situation[:, None].expand(-1, marks.shape[1], -1)], -1))
        return lower + hints

    def forward(
        self, middle: Tensor, last: Tensor, marks: Tensor, situation: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        context = self.situation(situation)
        states = self.text(torch.cat([middle, last], -1)) + self.marks(marks) + context[:, None]
        states = self.norm(self.block(states))
        before, after = (
            torch.cat([states[:, :1], states[:, :-1]], 1),
            torch.cat([states[:, 1:], states[:, -1:]], 1),
        )
        return states, context, self.tag(torch.cat([before, states, after], -1)).float()


class Probes(nn.Module):
    nearness: Tensor
    groups: Tensor

    def __init__(self, key_dropout: float = 0.3) -> None:
        super().__init__()
        self.key_dropout = key_dropout
        self.flags = nn.Linear(len(PROBE), 2 * WIDTH)
        self.elsewhere = nn.Parameter(torch.randn(WIDTH) / 2)  # marks the tokens of other requests
        self.key = nn.Linear(ENCODER_WIDTH, WIDTH, bias=False)
        self.pools, self.whole = nn.Linear(_POOLS * WIDTH, 2 * WIDTH), nn.Linear(WIDTH, 2 * WIDTH)
        self.likeness = nn.Linear(2 * KEYS + 1, WIDTH)
        self.first, self.among, self.second = Block(_RELATIONS), Block(), Block(_RELATIONS)
        self.norm = nn.LayerNorm(WIDTH)
        self.decide, self.point = nn.Linear(WIDTH, len(DECISIONS)), nn.Linear(WIDTH, 2 * WIDTH)
        self.best, self.back = nn.Linear(1, WIDTH), Block(_RELATIONS)
        self.unheld = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, len(UNHELD)))
        nn.init.constant_(self.decide.bias, _START_BIAS)
        nn.init.normal_(self.flags.weight, std=0.15)
        distance = torch.arange(MOST_TOKENS)[:, None] - torch.arange(MOST_TOKENS)
        self.register_buffer(
            "nearness", torch.where(distance > 0, 0.7 ** (distance - 1), 0), persistent=False
        )
        groups = torch.tensor([[decision in group for group in GROUPS] for decision in DECISIONS])
        self.register_buffer("groups", groups.float(), persistent=False)

    def forward(
        self,
        meanings: Tensor,
        states: Tensor,
        context: Tensor,
        request: Tensor,
        flags: Tensor,
        keys: Tensor,
        links: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Logits of the decisions, the pointers and the unheld tokens. A probe with no flags is padding."""
        batch, length = int(states.shape[0]), states.shape[1]
        request = request[..., None]  # (batch, tokens, 1)
        states, meanings = states + (1 - request) * self.elsewhere, meanings * request
        is_real = flags.amax(-1, keepdim=True).to(states.dtype)  # (batch, probes, 1)
        likeness = (
            _product(keys.reshape(batch, -1, ENCODER_WIDTH), meanings.transpose(1, 2)) * _LIKENESS_SCALE
        )
        likeness = likeness.reshape(batch, -1, KEYS, length)
        own = likeness[:, :, 0]
        best = own.amax(1, keepdim=True)  # how well any probe accounts for each token
        inside, nearness = links[:, :, 0], self.nearness[:length, :length]
        sides = [_product(inside, each).clamp(max=1) * (1 - inside) for each in (nearness, nearness.T)]
        relations = torch.cat([links, likeness, torch.stack([*sides, best.expand_as(own)], 2)], 2)
        relations = relations.transpose(2, 3)  # (batch, probes, tokens, relations)

        pooled = [inside, links[:, :, 1], (own * 3).softmax(-1), *(side**3 for side in sides)]
        weights = functional.normalize(torch.stack(pooled, 2), 1, -1)
        pools = _product(weights.reshape(batch, -1, length), states).reshape(batch, -1, _POOLS * WIDTH)
        peaks = likeness.amax(-1)
        summary = torch.cat([peaks, likeness.mean(-1), peaks[..., :1] - best.amax(-1, keepdim=True)], -1)
        key = keys[:, :, 0]
        if self.training:  # a field must be known by its likeness to the words, as an unseen one will be
            key = key * (torch.rand_like(is_real) > self.key_dropout)
        # The probe gates the words: "from" speaks for an origin, and against a destination.
        nature, gate = self.flags(flags).split(WIDTH, -1)
        words, gated = (
            self.pools(pools) + self.whole((states * request).sum(1) / request.sum(1))[:, None]
        ).split(WIDTH, -1)
        probes = nature + words + gate * gated + self.key(key * 4) + self.likeness(summary) + context[:, None]

        padding = (1 - is_real).transpose(1, 2)[:, None] * _NEVER
        probes = self.first(probes, states, relations)
        probes = self.among(probes, bias=padding)
        probes = self.norm(self.second(probes, states, relations))

        pointers = _product(self.point(probes).reshape(batch, -1, WIDTH), states.transpose(1, 2))
        pointers = pointers.reshape(batch, -1, 2, length) * WIDTH**-0.5 + own[:, :, None]
        tokens = states + self.best(best.transpose(1, 2))
        tokens = self.back(tokens, probes, relations.transpose(1, 2), padding)
        return self.decide(probes).float(), pointers, self.unheld(tokens).float()

    def odds(self, logits: Tensor, is_open: Tensor) -> tuple[Tensor, Tensor]:
        """Of each open decision against none of its group, and their sum for each group, with none's 1."""
        odds = logits.clamp(max=40).exp() * is_open
        return odds, 1 + odds @ self.groups


class TrackerModel(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.frozen, self.tuned = FrozenLayers(), TunedLayers()
        self.reading, self.probes = Reading(), Probes()

    @classmethod
    def pretrained(cls, seed: int) -> Self:
        torch.manual_seed(seed)
        model = cls()
        load_pretrained(model.frozen, model.tuned)
        return model

    def forward(self, ids: Tensor, marks: Tensor, situation: Tensor) -> tuple[Tensor, ...]:
        """As in `service.understanding.network.Encoded`."""
        *encoded, tags = self.read(self.frozen(ids), marks, situation)
        return *encoded, tags.sigmoid()

    def read(self, lower: Tensor, marks: Tensor, situation: Tensor) -> tuple[Tensor, ...]:
        middle, last = self.tuned(self.reading.hinted(lower, marks, situation))
        return (
            functional.normalize(last, dim=-1),
            sentence_of(last),
            *self.reading(middle, last, marks, situation),
        )
