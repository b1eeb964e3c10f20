"""Which of the eight domains a turn belongs to."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from training.data.dialogue import Act
from training.data.ontology import DOMAINS, State

GENERAL = "general"
TURN_DOMAINS = (*DOMAINS, GENERAL)

_KEYWORDS = {
    "police": re.compile(r"police|parkside|robb|mugg|stole|theft|accident|disput|collision", re.I),
    "hospital": re.compile(r"hospital|addenbrooke|department|injur|\bhurt|\bward\b", re.I),
    "taxi": re.compile(r"\btaxi|\bcab\b", re.I),
    "train": re.compile(r"\btrains?\b(?! station)|\btr\d{4}", re.I),
    "restaurant": re.compile(r"restaurant|\bfood\b|\btable\b|\bdine\b", re.I),
    "hotel": re.compile(r"hotel|guest ?house|\bnights\b|place to stay", re.I),
    "attraction": re.compile(r"attraction|museum|college|entrance fee|places to go", re.I),
}
_FAREWELL = re.compile(
    r"thank|bye\b|welcome|that(?:'s| is| will be) (?:all|it)|(?:good|great|nice) day", re.I
)
_FACT = re.compile(r"\d|address|located", re.I)


def changed_domains(before: State, after: State) -> list[str]:
    """The domains that gained a slot-value pair."""
    return [domain for domain, slots in after.items() if slots.items() - before.get(domain, {}).items()]


def turn_domain(
    user: str, system: str, acts: Sequence[Act], changed: Sequence[str], previous: str, goal: Collection[str]
) -> str:
    """By the reply's acts, else the change of state, else the words, else the domain last spoken of."""
    named = Counter(act.domain for act in acts if act.domain in DOMAINS)
    if named:
        return max(named, key=lambda domain: (named[domain], domain in changed))
    if changed:
        return previous if previous in changed else changed[0]
    if any(act.domain == "booking" for act in acts) and previous != GENERAL:
        return previous
    if _FAREWELL.search(f"{user} {system}") and not _FACT.search(system):
        return GENERAL
    # Police and hospital turns have no acts but general ones, so only the words can tell.
    for text in (system, user):
        for domain in goal:
            if _KEYWORDS[domain].search(text):
                return domain
    unlabelled = not acts or previous in ("police", "hospital")
    return previous if unlabelled or _FACT.search(system) else GENERAL
