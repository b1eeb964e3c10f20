"""One thing that an act speaks of, with each way of putting it."""

from collections.abc import Mapping
from enum import IntEnum, auto
from typing import NamedTuple

from service.wording.phrase import Phrase, literal


class Need(IntEnum):
    OPTIONAL = auto()
    OWED = auto()
    OPENING = auto()  # owed in the act's first sentence, for the rest would mislead without it


class Topic(NamedTuple):
    """Each phrase is true by itself: it holds its value's label, unit and "with" or "without"."""

    name: str  # a role or a kind, never a field's key
    phrases: Mapping[str, Phrase]  # by the token that a model writes
    need: Need = Need.OPENING
    fields: tuple[str, ...] = ()

    def token(self, form: str) -> str | None:
        token = token_for(self.name, form)
        return token if token in self.phrases else None


def token_for(name: str, form: str) -> str:
    return f"[{name}:{form}]"


def single(name: str, phrase: Phrase, need: Need = Need.OPENING) -> Topic:
    return Topic(name, {f"[{name}]": phrase}, need)


def in_forms(name: str, forms: Mapping[str, Phrase], need: Need, fields: tuple[str, ...] = ()) -> Topic:
    return Topic(name, {token_for(name, form): phrase for form, phrase in forms.items()}, need, fields)


def in_words(name: str, wordings: tuple[str, ...], need: Need = Need.OPENING) -> Topic:
    """Set phrases, such as "there are no". Each is one token, so that no word can come between."""
    return Topic(name, {words: literal(words) for words in wordings}, need)
