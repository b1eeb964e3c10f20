"""The judge of replies, on sentences whose truth is known."""

import os
from functools import cache
from pathlib import Path

import pytest
from service.dialogue.booking import Booking

from training.data.corpus import load_corpus
from training.data.tables import open_database
from training.evaluation.simulation.facts import FactChecker
from training.evaluation.simulation.hearing import Listener
from training.evaluation.simulation.renaming import rename_venues

SAMPLE = open_database("sample")
listener = cache(Listener)

INN = {"hotel": {"name": "milestone inn"}}  # a cheap three-star hotel in the west, with parking but no wifi
WEST = {"hotel": {"area": "west"}}
IN_THE_WEST = len(SAMPLE.find("hotel", WEST["hotel"]))
NOWHERE = {"hotel": {"area": "west", "stars": "9"}}
TO_ELY = {"train": {"departure": "cambridge", "destination": "ely", "day": "monday", "leaveat": "09:00"}}
TRAIN = SAMPLE.find("train", TO_ELY["train"])[0].facts["trainid"]  # 09:35 to 09:51
STAY = Booking("7KQ2M9XD", "hotel", "milestone inn", {"people": "2", "day": "friday", "stay": "3"})
RIDE = Booking("8KQ2M9XD", "taxi", None, {"car": "red skoda", "phone": "07700900123", "leaveat": "10:00"})


def faults(text, state, bookings=(), database=SAMPLE):
    sentences = listener(database).hear(text, state, next(iter(state)))
    return [fault.kind for fault in FactChecker(database).check(sentences, state, bookings)]


@pytest.mark.parametrize(
    ("state", "template", "true", "false", "kind"),
    [
        (INN, "Milestone Inn is on {}.", "01632960848", "01632960162", "value"),
        (INN, "The {} number is 01632960848.", "phone", "reference", "value"),
        (WEST, "Try Milestone Inn. Its postcode is {}.", "CB05BT", "CB01EU", "value"),
        (INN, "It is at {}.", "96 Orchard Drove", "96 Damson Road", "value"),
        (INN, "How about Milestone Inn, which has {} stars?", "three", "4", "value"),
        (INN, "Milestone Inn is {} priced.", "cheaply", "moderately", "value"),
        (INN, "Milestone Inn is a {}.", "hotel", "guesthouse", "value"),
        (WEST, "I recommend {}.", "Milestone Inn", "the Bunkhouse", "offer"),
        (WEST, "I recommend {}.", "Milestone Inn", "Fawlty Towers", "value"),
        (WEST, "Try Milestone Inn. They are at {}.", "96 Orchard Drove", "59 Bellfounder Street", "value"),
        (NOWHERE, "There are no hotels in the west{}.", " that match", "", "no match"),
        (NOWHERE, "There are no {}hotels in the west.", "9 star ", "3 star ", "no match"),
        (WEST, "I have {} places to stay.", IN_THE_WEST, IN_THE_WEST + 1, "count"),
        (WEST, "There are several {} places.", "western", "cheap", "value"),
        (INN, "There {}.", "is only one match", "are several", "count"),
        (INN, "It has {}.", "free parking but no wifi", "free parking and wifi", "amenity"),
        (INN, "It {} have parking.", "does", "doesn't", "amenity"),
        (INN, "Sorry, I don't have {}.", "that information", "the phone number", "ignorance"),
        (TO_ELY, TRAIN + " leaves at {}.", "09:35", "10:35", "value"),
        (TO_ELY, "One leaves at 10:35 and arrives at {}.", "10:51", "09:51", "value"),
        (TO_ELY, TRAIN + " costs {}.", "5.50 pounds", "550 pounds", "value"),
        (TO_ELY, "There are many trains after {}.", "09:00", "11:00", "value"),
    ],
)
def test_a_true_value_passes_and_a_false_one_does_not(state, template, true, false, kind):
    assert faults(template.format(true), state) == []
    assert faults(template.format(false), state) == [kind]


@pytest.mark.parametrize(
    "text", ["There are no such hotels.", "I couldn't find one.", "I don't have any there."]
)
def test_no_match_is_true_only_when_there_is_none(text):
    assert faults(text, NOWHERE) == []
    assert faults(text, WEST) == ["no match"]


def test_booked_is_true_exactly_when_a_booking_was_made():
    text = "I have booked Milestone Inn for 2 people for 3 nights from Friday. The reference is 7KQ2M9XD."
    assert faults(text, INN, [STAY]) == []
    assert faults(text, INN) == ["booking", "value"]
    assert faults("Anything else?", INN, [STAY]) == ["booking"]
    assert faults(text.replace("Milestone Inn", "the Bunkhouse"), INN, [STAY]) == ["booking"]
    for true, false in (("2 people", "3 people"), ("Friday", "Monday"), ("7KQ2", "7KQ3")):
        assert faults(text.replace(true, false), INN, [STAY]) == ["value"]
    assert faults("I have booked a red Skoda. Call 07700900123.", {"taxi": {}}, [RIDE]) == []
    assert faults("I have booked a blue Skoda. Call 07700900124.", {"taxi": {}}, [RIDE]) == ["value", "value"]


@pytest.mark.parametrize("reference", ["CB8SGEW6", "23456GBP", "2345MINS", "TR234567"])
def test_a_reference_is_one_whatever_it_resembles(reference):
    booking = Booking(reference, STAY.domain, STAY.name, STAY.details)
    assert faults(f"It is booked. The reference is {reference}.", INN, [booking]) == []


def cambridge():
    if "CONCIERGE_DATA" not in os.environ:
        pytest.skip("needs the corpus in CONCIERGE_DATA")
    return load_corpus(Path(os.environ["CONCIERGE_DATA"])).database


@pytest.mark.parametrize("town", [lambda: SAMPLE, lambda: rename_venues(SAMPLE, 0)[0], cambridge])
def test_every_fact_of_every_venue_is_heard_as_it_was_said(town):
    database, misheard = town(), []
    slots = {"address", "phone", "postcode", "area", "food", "fee", "openhours"}
    for row in (row for domain in ("restaurant", "hotel", "attraction") for row in database.find(domain, {})):
        for slot in slots & row.facts.keys():
            text, state = f"For {row.facts['name'].title()} that is {row.facts[slot]}.", {row.domain: {}}
            heard = [
                c.slot
                for sentence in listener(database).hear(text, state, row.domain)
                for c in sentence.claims
            ]
            if heard != ["name", slot] or faults(text, state, database=database):
                misheard.append((text, heard))
    assert not misheard, misheard


def test_a_count_is_of_the_search_that_its_sentence_describes():
    state = {"hotel": {"area": "west", "pricerange": "cheap"}}
    count = len(SAMPLE.find("hotel", state["hotel"]))
    assert faults(f"There are {count} cheap places in the west.", state) == []
    assert faults(f"There are {count} places in the west.", state) == ["count"]
