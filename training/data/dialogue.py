"""A corpus dialogue, with domains, slots and values spelt as `training.data.ontology` spells them."""

import msgspec

from training.data.ontology import State


class Act(msgspec.Struct, frozen=True):
    domain: str  # also "booking" and "general"
    intent: str  # lowercase: "inform", "request", "nooffer", "book", "reqmore", ...
    slot: str  # empty where the act has none
    value: str  # empty where the corpus gives none
    text: str = ""  # the value as it was written


class Turn(msgspec.Struct, frozen=True):
    """A user's message and the reply to it."""

    user: str
    system: str
    state: State  # after the message
    booked: dict[str, list[dict[str, str]]]  # domain -> the bookings made so far, this reply's included
    user_acts: tuple[Act, ...]
    system_acts: tuple[Act, ...]
    user_spans: tuple[Act, ...]
    system_spans: tuple[Act, ...]
    domain: str  # one of the seven, or "general"


class DomainGoal(msgspec.Struct, frozen=True):
    info: dict[str, str]
    requests: tuple[str, ...]
    book: dict[str, str]
    fail_info: dict[str, str]
    fail_book: dict[str, str]


class Dialogue(msgspec.Struct, frozen=True):
    id: str  # lowercase, with no extension
    goal: dict[str, DomainGoal]  # in the order that the user pursues them
    turns: tuple[Turn, ...]
