"""The first MultiWOZ evaluation (Budzianowski et al. 2018), by which the MTSS paper scores its models.

It reads a domain from each placeholder. Ours name none, so they take the domain of the recorded turn.
"""

import random
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sacrebleu import BLEU

from service.text import is_placeholder
from training.data.dialogue import Dialogue, DomainGoal
from training.data.domains import GENERAL
from training.data.tables import Database
from training.evaluation.reporting import percent
from training.evaluation.venues import SEARCHED_DOMAINS

DRAWS = 20  # Inform and Success are the mean of this many seeded passes, for each draws venues at random

Reply = Sequence[str]

_REQUESTABLE = frozenset({"phone", "address", "postcode", "trainid"})
# The slots that share one placeholder in the first delexicalisation.
_SHARED = {
    "count": ("stars", "people", "stay", "duration"),
    "time": ("leaveat", "arriveby"),
    "place": ("departure", "destination"),
    "price": ("fee",),
}
_MERGED = {slot: shared for shared, slots in _SHARED.items() for slot in slots}


@dataclass(frozen=True, slots=True)
class OriginalScores:
    inform: float
    success: float
    bleu: float


class _Search(NamedTuple):
    """One domain of a goal. Venues are given by their keys."""

    results: list[list[str]]  # of the gold state, at each reply that names a venue
    fitting: Collection[str]
    may_offer_nothing: bool


def score_original(
    dialogues: Sequence[Dialogue],
    database: Database,
    replies: Mapping[str, Sequence[Reply]],
    references: Mapping[str, Sequence[Reply]],
) -> OriginalScores:
    """Replies and references are tokens with placeholders, by dialogue id. The state is the gold one."""
    scored = [dialogue for dialogue in dialogues if dialogue.id in replies]
    informed = succeeded = 0
    for dialogue in scored:
        stated = [
            {_slot(token) for token in reply if is_placeholder(token)} for reply in replies[dialogue.id]
        ]
        searches = list(_searches(dialogue, stated, database))
        rng = random.Random(dialogue.id)
        passes = sum(all(_is_informed(search, rng) for search in searches) for _ in range(DRAWS))
        informed += passes
        succeeded += passes * _answers_requests(dialogue, stated)
    bleu = original_bleu(
        [reply for dialogue in scored for reply in replies[dialogue.id]],
        [reference for dialogue in scored for reference in references[dialogue.id]],
    )
    total = DRAWS * len(scored)
    return OriginalScores(percent(informed, total), percent(succeeded, total), bleu)


def original_bleu(replies: Sequence[Reply], references: Sequence[Reply]) -> float:
    """Corpus BLEU-4, in which a start and an end token count as words."""
    scorer = BLEU(force=True, tokenize="none", smooth_method="none")
    score = scorer.corpus_score(
        list(map(_as_first_written, replies)), [list(map(_as_first_written, references))]
    )
    return round(float(score.score), 2)


def _as_first_written(reply: Reply) -> str:
    def respell(token: str) -> str:
        if is_placeholder(token):
            return f"[{_MERGED.get(_slot(token), _slot(token))}]"
        return "[count]" if token.isdigit() else token

    return " ".join(("_GO", *map(respell, reply), "_EOS"))


def _slot(placeholder: str) -> str:
    return placeholder[1:-1].rstrip("23")  # the digit marks a reply's second or third entity


def _domains(dialogue: Dialogue) -> Iterator[str]:
    """Each turn's domain. A general turn keeps the one before it."""
    domain = GENERAL
    for turn in dialogue.turns:
        domain = domain if turn.domain == GENERAL else turn.domain
        yield domain


def _searches(dialogue: Dialogue, stated: Sequence[set[str]], database: Database) -> Iterator[_Search]:
    for domain, goal in dialogue.goal.items():
        if domain in SEARCHED_DOMAINS and "name" not in goal.info:
            results = [
                [row.key for row in database.find(domain, turn.state.get(domain, {}))]
                for turn, slots, about in zip(dialogue.turns, stated, _domains(dialogue), strict=True)
                # A train's id sets off a look-up in every domain, as it does in the original.
                if "trainid" in slots or ("name" in slots and about == domain != "train")
            ]
            fitting = {row.key for row in database.find(domain, goal.info)}
            yield _Search(results, fitting, domain == "train" and "trainid" not in goal.requests)


def _is_informed(search: _Search, rng: random.Random) -> bool:
    """One venue is drawn, and kept until a result that is not empty leaves it out."""
    offered = None
    for venues in search.results:
        if venues and offered not in venues:
            offered = rng.choice(venues)
    return search.may_offer_nothing if offered is None else offered in search.fitting


def _answers_requests(dialogue: Dialogue, stated: Sequence[set[str]]) -> bool:
    provided = set()
    for turn, slots, domain in zip(dialogue.turns, stated, _domains(dialogue), strict=True):
        provided |= {
            ("train" if slot == "trainid" else domain, slot)
            for slot in slots
            if slot != "reference" or domain in turn.booked
        }
    return all((domain, slot) in provided for domain, goal in dialogue.goal.items() for slot in _wanted(goal))


def _wanted(goal: DomainGoal) -> frozenset[str]:
    return _REQUESTABLE.intersection(goal.requests).union(["reference"] if goal.book else [])
