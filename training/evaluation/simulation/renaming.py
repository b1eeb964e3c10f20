"""The same town with every venue renamed, to show that the agent reads names and has not learnt them."""

import random
from collections.abc import Iterator, Mapping
from dataclasses import replace

import msgspec

from service.database import Row, Town
from service.database.town import index
from training.data.dialogue import DomainGoal
from training.data.ontology import VENUE_DOMAINS

_SYLLABLES = ("bel", "cor", "dra", "fen", "gil", "hov", "jas", "kel", "lum", "mor", "nev", "pra")
_ENDINGS = ("a", "ey", "ick", "ino", "ford", "ton", "well", "by")
_ADJECTIVES = ("amber", "brass", "crooked", "drowsy", "hidden", "jolly", "painted", "quiet", "salty")
_NOUNS = ("anchor", "badger", "compass", "fiddle", "heron", "kite", "otter", "pelican", "thimble", "walnut")
_KINDS = {
    "restaurant": ("kitchen", "grill", "bistro", "restaurant"),
    "hotel": ("lodge", "house", "inn", "manor"),
    "attraction": ("hall", "gardens", "court", "pavilion"),
}


def rename_venues(town: Town, seed: int) -> tuple[Town, dict[str, str]]:
    """The new town, and the new name for each old one."""
    rng = random.Random(seed)
    names: dict[str, str] = {}
    taken: set[str] = set()
    for domain in VENUE_DOMAINS:
        for old in map(str, town.values(domain, "name")):
            stem, names[old] = next((stem, name) for stem, name in _names(domain, rng) if stem not in taken)
            taken.add(stem)

    def renamed(row: Row) -> Row:
        name = names[row.name]
        record, facts = {**row.record, "name": name}, {**row.facts, "name": (name,)}
        return msgspec.structs.replace(row, name=name, record=record, facts=facts)

    tables = {key: index(town.schema[key], list(map(renamed, town.rows(key)))) for key in VENUE_DOMAINS}
    return replace(town, indices={**town.indices, **tables}), names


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
