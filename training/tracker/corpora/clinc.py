"""CLINC150: requests that no town serves, small talk, and a few intents that are ours."""

import re
from collections.abc import Iterator
from random import Random

from service.database import Town
from service.dialogue.commands import (
    Ask,
    Book,
    Browse,
    Cancel,
    Constrain,
    Give,
    Near,
    Refer,
    Seek,
    Show,
    Signal,
    Sort,
    Unheld,
    Which,
)
from training.data.outside import Outside
from training.tracker.corpora import contexts, cues
from training.tracker.corpora.labels import Labels
from training.tracker.example import Example

OUT_OF_SCOPE = "oos"
# A search may fairly begin with any of these.
RELATED = frozenset(
    {
        "restaurant_suggestion",
        "restaurant_reservation",
        "restaurant_reviews",
        "accept_reservations",
        "how_busy",
    }
    | {"cancel_reservation", "confirm_reservation", "meal_suggestion", "book_hotel", "travel_suggestion"}
    | {"uber", "directions", "distance"}
)
_ANSWERS = {"yes": Signal.YES, "no": Signal.NO, "maybe": Signal.DECLINE}
_SIGNALS = {
    "greeting": Signal.GREET,
    "goodbye": Signal.BYE,
    "thank_you": Signal.THANK,
    "repeat": Signal.REPEAT,
    "cancel": Signal.NEVER_MIND,
    **dict.fromkeys(("are_you_a_bot", "what_can_i_ask_you", "what_is_your_name"), Signal.HELP),
    **dict.fromkeys(("who_made_you", "who_do_you_work_for"), Signal.HELP),
}
_SEARCHES = {
    "restaurant_suggestion": "restaurant",
    "restaurant_reservation": "restaurant",
    "book_hotel": "hotel",
    "uber": "taxi",
}
_DOUBTFUL = {"change_user_name", "change_language", "report_fraud", "current_location"}
_MAY_BE_OURS = re.compile(
    r"restaurant|hotel|museum|\btrain\b|taxi|hospital|police|emergency|911|ambulance|attraction"
    r"|\bfire\b|stole"
)
_ABOUT_A_BOOKING = re.compile(
    r"(?:please |can you |could you |i (?:need|want|would like|'d like) (?:you )?to )*(?:cancel"
    r"|confirm|check|verify)"
    r" (?:on )?(?:my|the|our) (dinner |table |restaurant )?reservations?(?: please)?"
)


def messages(outside: Outside, split: str) -> list[tuple[str, str]]:
    """Each with its intent."""
    parts = outside.read("clinc150/data_full.json", dict[str, list[tuple[str, str]]])
    name = "train" if split == "train" else "val"
    return parts[name] + parts[f"oos_{name}"]


def examples(outside: Outside, town: Town, split: str, random: Random) -> Iterator[Example]:
    chosen = messages(outside, split)
    for text, intent in random.sample(chosen, len(chosen)):
        moment = contexts.any_question if intent in _ANSWERS or intent == "repeat" else contexts.any_moment
        labels = Labels(town, moment(town, random), text)
        _label(labels, intent, random)
        if labels.commands:
            yield labels.example()


def _label(labels: Labels, intent: str, random: Random) -> None:
    text = labels.text
    if signal := (_ANSWERS | _SIGNALS).get(intent):
        if "cancel" not in text:  # That may be an order to cancel a booking.
            labels.add(signal)
        labels.doubt(Signal.THANK, *([Signal.NO, Signal.UNSURE] if intent in ("maybe", "cancel") else []))
    elif domain := _SEARCHES.get(intent):
        order = cues.BOOKS.search(text) or (
            domain == "taxi" and re.search(r"\b(?:get|need|call|order|want)\b", text)
        )
        labels.add(Book(domain) if order and intent != "restaurant_suggestion" else Seek(domain))
        labels.doubt(Ask, Book, Browse, Constrain, Give, Near, Refer, Sort, Unheld)
    elif intent in ("how_busy", "restaurant_reviews"):
        labels.context = contexts.offered(labels.town, random.choice(labels.town.rows("restaurant")))
        labels.add(Unheld("restaurant", text, is_question=True), (0, len(text)))
        labels.doubt(Constrain)
    elif found := intent.endswith("_reservation") and _ABOUT_A_BOOKING.fullmatch(text):
        which = Which("restaurant" if found[1] else None)
        labels.add(Cancel(which) if "cancel" in text else Show(which))
    elif intent not in RELATED | _DOUBTFUL and not _MAY_BE_OURS.search(text):
        labels.add(Signal.OFF_TOPIC)
