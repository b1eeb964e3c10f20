"""Learns what a question is about, apart from how it is put, so that a reworded one finds its FAQ entry.

The encoder is left as it is. A small network weighs its tokens and turns their mean, to bring together the
catalogue's phrasings of one field, and each of DSTC9's questions and its answer.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from random import Random

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from service.database import Town
from training.data.outside import Outside
from training.tracker.corpora import faq
from training.tracker.encoder import COMPUTED, WIDTH, by_length, quickly
from training.tracker.grammar.entries import load_catalogue
from training.tracker.grammar.notation import Choice, Phrasing, parse
from training.tracker.model import TrackerModel

STEPS, RATE, TEMPERATURE = 400, 2e-3, 0.07
_PHRASINGS = 32  # of each field
_FIELDS_PER_STEP = 128
_DECAY = 0.5
_FRAMES = {
    "has": ("do you have {}?", "is there {}?", "does it offer {}?", "they have {}.", "it does not have {}."),
    "does": ("do you {}?", "does it {}?", "they do not {}."),
    "can": ("can I {}?", "is it possible to {} there?", "could we {}?", "yes, you can {}."),
    "adj": ("is it {}?", "it is {}."),
    "names": ("what is your {}?", "tell me about the {}"),
    "ask": ("{}?",),
    "wish": ("{}, is that ok?", "{}"),
}

Pair = tuple[str, str]


class Subject(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.weigh = nn.Sequential(nn.Linear(WIDTH, 64), nn.GELU(), nn.Linear(64, 1))
        self.turn = nn.Linear(WIDTH, WIDTH)
        nn.init.zeros_(self.turn.weight)
        nn.init.zeros_(self.turn.bias)

    def forward(self, meanings: Tensor) -> Tensor:
        """(batch, tokens, width) to (batch, width). A token that is all zeros adds nothing."""
        mean = functional.normalize((self.weigh(meanings * WIDTH**0.5).sigmoid() * meanings).sum(1), dim=-1)
        return functional.normalize(mean + self.turn(mean), dim=-1)


def learn_subjects(
    model: TrackerModel, tokenizer: Tokenizer, outside: Outside, town: Town, seed: int
) -> Subject:
    rng = Random(seed)
    torch.manual_seed(seed)
    fields, venues = list(_fields(rng)), _venues(outside, town)
    texts = [
        *(each for own in fields for each in own),
        *(each for own in venues for pair in own for each in pair),
    ]
    meanings = dict(_meanings(model, by_length(tokenizer, dict.fromkeys(texts))))
    subject = Subject()
    optimizer = torch.optim.AdamW(subject.parameters(), RATE, weight_decay=_DECAY)

    def loss(pairs: Sequence[Sequence[str]]) -> Tensor:
        a, b = (subject(pad_sequence([meanings[pair[side]] for pair in pairs], True)) for side in (0, 1))
        logits, places = a @ b.T / TEMPERATURE, torch.arange(len(pairs))
        return functional.cross_entropy(logits, places) + functional.cross_entropy(logits.T, places)

    for step in range(STEPS):
        optimizer.param_groups[0]["lr"] = RATE * (1 - step / STEPS)
        optimizer.zero_grad()
        phrasings = [rng.sample(own, 2) for own in rng.sample(fields, _FIELDS_PER_STEP)]
        torch.autograd.backward(loss(phrasings) + loss(rng.choice(venues)) / 2)
        optimizer.step()
    return subject.eval()


def _meanings(
    model: TrackerModel, batches: Iterable[tuple[Sequence[str], Tensor]]
) -> Iterator[tuple[str, Tensor]]:
    for texts, ids in batches:
        with torch.no_grad(), quickly():
            states = model.tuned(model.frozen(ids).to(COMPUTED))[1]
        yield from zip(texts, functional.normalize(states.float(), dim=-1), strict=True)


def _fields(rng: Random) -> Iterator[list[str]]:
    for entry in load_catalogue("all").fields.values():
        forms = [form for form in _FRAMES if getattr(entry, form)]
        said = [(form, _said(parse(getattr(entry, form)), rng)) for form in forms * _PHRASINGS]
        # One framing of each phrase first, so that no phrase is left out for another's second.
        framed = [
            rng.choice(_FRAMES[form]).format(words) for form, words in [*dict.fromkeys(said), *said] if words
        ]
        if len(own := list(dict.fromkeys(framed))[:_PHRASINGS]) > 1:
            yield own


def _said(phrasing: Phrasing, rng: Random) -> str | None:
    """None if it needs a value."""
    parts = [_said(rng.choice(node.options), rng) if isinstance(node, Choice) else node for node in phrasing]
    words = [part for part in parts if isinstance(part, str)]
    return "".join(words) if len(words) == len(parts) else None


def _venues(outside: Outside, town: Town) -> list[list[Pair]]:
    """The questions and answers of each venue that is not held out."""
    pairs = defaultdict(list)
    for question in faq.about_venues(outside, town, held_out=False):
        pairs[question.row].append(question.entry.nameless())
    return list(pairs.values())
