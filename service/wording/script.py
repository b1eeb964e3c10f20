"""A plan as the things that a reply can write for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from service.database import Town
from service.dialogue.acts import Act, Move, Plan
from service.wording.phrase import Phrase
from service.wording.topic import Need, Topic
from service.wording.topics import NAME, topics_of, usage_of
from service.wording.usages import USAGES, Usage

_OF_ONE_ROW = (Move.OFFER, Move.INFORM, Move.DISTANCE, Move.OPEN, Move.CLOSED, Move.FITS)
_ASKING = (Move.ASK_FIELD, Move.ASK_DETAIL)


class Option(NamedTuple):
    """One meaning of a token."""

    phrase: Phrase
    topic: int  # its position in the part
    says: int  # a bit for that topic, and for the row's name if the phrase holds that too


@dataclass(frozen=True, slots=True, eq=False)
class Part:
    """One act. A set of its topics is an integer, with a bit for each."""

    act: Act
    usage: str
    topics: Sequence[Topic]
    options: Mapping[str, Sequence[Option]]  # by token
    opening: int
    owed: int
    extras: int
    # Endings may differ only in how much a question asks. This has the act for each set of owed topics.
    versions: Mapping[int, Act]

    @property
    def tag(self) -> str:
        return tag(self.act.move)

    @property
    def words(self) -> Usage:
        return USAGES[self.usage]

    def among(self, bits: int) -> list[Topic]:
        return [topic for position, topic in enumerate(self.topics) if bits >> position & 1]


Route = tuple[Part, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Script:
    plan: Plan
    parts: Sequence[Part]
    routes: tuple[Route, ...]  # one for each ending, with all that is owed before it


def tag(move: Move) -> str:
    return f"<{move}>"


def scripts_of(town: Town, plans: Sequence[Plan]) -> list[Script]:
    scripts, last = [], list[Act]()
    for plan in plans:
        routes = [(*last, *plan.owed, *ending) for ending in plan.endings]
        pairs = [pair for route in routes for pair in zip((None, *route), route, strict=False)]
        unnamed = [act for before, act in pairs if not _goes_on(before, act)]
        scripts.append(_script(town, plan, unnamed))
        ends = [list(route[-1:]) for route in routes]
        last = ends[0] if all(each == ends[0] for each in ends) else []
    return scripts


def _goes_on(before: Act | None, act: Act) -> bool:
    """Whether the act before had the same row for its subject."""
    return before is not None and before.move in _OF_ONE_ROW and before.rows[:1] == act.rows[:1]


def _script(town: Town, plan: Plan, unnamed: Sequence[Act]) -> Script:
    """Routes share their parts, so that a reply need not choose between them too soon."""
    routes = [(*plan.owed, *ending) for ending in plan.endings]
    groups: list[list[Act]] = []
    for act in chain(*routes):
        if not (group := next((each for each in groups if _is_version(act, each[0])), None)):
            groups.append([act])
        elif act not in group:
            group.append(act)
    parts = [_part(town, acts, acts[0] not in unnamed) for acts in groups]
    found = (tuple(next(p for p in parts if _is_version(act, p.act)) for act in route) for route in routes)
    return Script(plan, parts, tuple(dict.fromkeys(found)))


def _is_version(act: Act, other: Act) -> bool:
    return act.move is other.move and (act.move in _ASKING or act == other)


def _part(town: Town, acts: Sequence[Act], is_named: bool) -> Part:
    act = max(acts, key=lambda each: len(each.fields + each.details))
    usage = usage_of(town, act)
    topics = (*USAGES[usage].claim, *topics_of(town, act, is_named=is_named))
    options: dict[str, list[Option]] = {}
    opening = owed = extras = 0
    name = sum(1 << position for position, topic in enumerate(topics) if topic.name == NAME)
    for position, topic in enumerate(topics):
        bit = 1 << position
        opening |= bit * (topic.need is Need.OPENING)
        owed |= bit * (topic.need is not Need.OPTIONAL)
        extras |= bit * (topic.need is Need.OPTIONAL and bool(topic.fields))
        for token, phrase in topic.phrases.items():
            options.setdefault(token, []).append(
                Option(phrase, position, bit | name * token.endswith(":of]"))
            )
    versions = {owed: act}
    for each in acts if act.move in _ASKING else ():
        asked = {*each.fields, *each.details}
        bits = sum(1 << position for position, topic in enumerate(topics) if asked.issuperset(topic.fields))
        versions.setdefault(owed & bits, each)
    return Part(act, usage, topics, options, opening, owed, extras, versions)
