"""The codes by which people know their bookings."""

import random
import re
import secrets

# No 0, O, 1 or I, which people confuse. Eight of these hold 40 bits.
_ALPHABET = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ"
_REFERENCE = re.compile(
    r"\b(?=[a-z]*[0-9])(?=[0-9]*[a-z])(?![0-9]+[a-z]{4,}\b)[a-z0-9]{8}\b",  # but not "10people"
    re.IGNORECASE | re.ASCII,
)
MAX_QUOTED = 3


def new_reference(secret_seed: bytes | None = None) -> str:
    """Always a mix of letters and digits, so that it cannot be taken for a word or a number."""
    choose = random.Random(secret_seed).choice if secret_seed else secrets.choice
    while True:
        reference = "".join(choose(_ALPHABET) for _ in range(8))
        if _REFERENCE.fullmatch(reference):
            return reference


def quoted_references(text: str) -> list[str]:
    """The first few words that have the form of a reference, whoever they were issued to."""
    return list(dict.fromkeys(word.upper() for word in _REFERENCE.findall(text)))[:MAX_QUOTED]
