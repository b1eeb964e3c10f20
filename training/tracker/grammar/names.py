"""Invented names, addresses and codes."""

from random import Random

from training.tracker.grammar.entries import Catalogue, DomainEntry

_REFERENCE_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ"


def venue(rng: Random, catalogue: Catalogue, entry: DomainEntry) -> str:
    if entry.rows:
        return _fill(rng, catalogue, rng.choice(entry.rows.split("|")))
    if rng.random() < 0.05:
        return rng.choice(catalogue.words["awkward"])
    form = rng.choice(catalogue.words["venue_form"])
    sign = rng.choice((entry.signs or entry.keys.replace("_", " ").title()).split("|"))
    return _fill(rng, catalogue, form.replace("SIGN", sign))


def invented(rng: Random, catalogue: Catalogue, kind: str) -> str:
    """A station, an address, a person, a phone or an email."""
    return _fill(rng, catalogue, rng.choice(catalogue.words[f"{kind}_form"]))


def reference(rng: Random) -> str:
    mixed = rng.choices(_REFERENCE_LETTERS + "23456789", k=5)
    return "".join(
        [rng.choice(_REFERENCE_LETTERS), *mixed, rng.choice("23456789"), rng.choice(_REFERENCE_LETTERS)]
    )


def _fill(rng: Random, catalogue: Catalogue, form: str) -> str:
    """Each `{list}` becomes one of its words, and each `#` a digit."""
    filled = form.format_map(
        {name: rng.choice(words) for name, words in catalogue.words.items() if name in form}
    )
    return "".join(str(rng.randint(1, 9)) if letter == "#" else letter for letter in filled)


def slang(rng: Random) -> str:
    """A word that means nothing but what an operator says that it does."""
    onset = rng.choice(("b", "ch", "d", "fl", "gr", "k", "m", "n", "pl", "sk", "sn", "t", "w", "z"))
    return (
        onset + rng.choice("aeiou") + rng.choice(("bble", "ff", "gg", "nk", "rp", "sh", "zzer", "mbo", "dge"))
    )
