"""The same town with every venue renamed, to show that the agent reads names and has not learnt them."""

import random
from collections.abc import Iterator, Mapping

import msgspec

from training.data.dialogue import DomainGoal
from training.data.ontology import VENUE_DOMAINS
from training.data.tables import Database, Row

_SYLLABLES = (
    "bel",
    "cor",
    "dra",
    "fen",
    "gil",
    "hov",
    "jas",
    "kel",
    "lum",
    "mor",
    "nev",
    "pra",
    "sol",
    "tav",
    "zan",
)
_ENDINGS = ("a", "ey", "ick", "ino", "ford", "ton", "well", "by")
_ADJECTIVES = (
    "amber",
    "brass",
    "crooked",
    "drowsy",
    "hidden",
    "jolly",
    "painted",
    "quiet",
    "salty",
    "velvet",
)
_NOUNS = ("anchor", "badger", "compass", "fiddle", "heron", "kite", "otter", "pelican", "thimble", "walnut")
_KINDS = {
    "restaurant": ("kitchen", "grill", "bistro", "restaurant"),
    "hotel": ("lodge", "house", "inn", "manor"),
    "attraction": ("hall", "gardens", "court", "pavilion"),
}


def rename_venues(database: Database, seed: int) -> tuple[Database, dict[str, str]]:
    """The new database, and the new name for each old one."""
    rng = random.Random(seed)
    names: dict[str, str] = {}
    taken: set[str] = set()
    for domain in VENUE_DOMAINS:
        for old in database.values(domain, "name"):
            stem, names[old] = next((stem, name) for stem, name in _names(domain, rng) if stem not in taken)
            taken.add(stem)

    def renamed(row: Row) -> Row:
        if row.domain not in VENUE_DOMAINS:
            return row
        name = {"name": names[row.facts["name"]]}
        return msgspec.structs.replace(row, record={**row.record, **name}, facts={**row.facts, **name})

    rows = {domain: [renamed(row) for row in database.find(domain, {})] for domain in database.domains}
    return Database(f"{database.name}, renamed", rows, database.fleet), names


def _names(domain: str, rng: random.Random) -> Iterator[tuple[str, str]]:
    """Coined words and everyday ones, bare or with a word for the kind of place."""
    while True:
        coined = "".join(rng.sample(_SYLLABLES, 2)) + rng.choice(_ENDINGS)
        everyday = f"{rng.choice(_ADJECTIVES)} {rng.choice(_NOUNS)}"
        kind = rng.choice(_KINDS[domain])
        yield rng.choice(
            [
                (coined, coined),
                (coined, f"{coined} {kind}"),
                (coined, f"{coined}'s {kind}"),
                (everyday, f"the {everyday}"),
            ]
        )


def rename_goal(goal: Mapping[str, DomainGoal], names: Mapping[str, str]) -> dict[str, DomainGoal]:
    def renamed(slots: Mapping[str, str]) -> dict[str, str]:
        return {slot: names.get(value, value) for slot, value in slots.items()}

    return {
        domain: msgspec.structs.replace(part, info=renamed(part.info), fail_info=renamed(part.fail_info))
        for domain, part in goal.items()
    }
