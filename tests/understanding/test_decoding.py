"""What is made of the network's chances. They are given here by hand, so no weights play a part."""

from datetime import datetime

import pytest
from tokenizers import Tokenizer

from service.dialogue.commands import (
    Ambiguous,
    Book,
    Cancel,
    Constrain,
    Give,
    Seek,
    Show,
    Signal,
    Unheld,
    Which,
)
from service.schema import Between, NoneOf, OneOf
from service.understanding.context import Context
from service.understanding.decisions import Verdict, bit
from service.understanding.decoding import decode
from service.understanding.findings import Finding
from service.understanding.marks import Marker
from service.understanding.network import TOKENIZER
from service.understanding.probes import first_probes, second_probes
from service.understanding.scene import Scene
from service.understanding.slots import topics_of


@pytest.fixture(scope="module")
def decoded(tracker_bundle, sample_town):
    """Each leaning is (decision, chance, "domain.key", words), of which the last two may be left off."""
    tokenizer = Tokenizer.from_buffer(tracker_bundle.read(TOKENIZER))
    marker, topics = Marker(sample_town), topics_of(sample_town)
    context = Context(datetime(2027, 3, 16, 9))

    def run(text, *leanings):
        scene = Scene(sample_town, context, text, tokenizer.encode(text), marker.mark(text, context))
        slots = {key: topic.slots for key, topic in topics.items() if key in ("hotel", "restaurant")}
        probes = first_probes(scene, topics) + second_probes(scene, topics, slots, has_order=True)

        def finding(decision, chance, target="", words=""):
            for probe in probes:
                span = probe.mark and (probe.mark.start, probe.mark.end)
                own = ".".join(filter(None, (probe.domain, probe.slot and probe.slot.field.key)))
                if probe.decisions & bit(decision) and (own, text[slice(*span)] if span else "") == (
                    target,
                    words,
                ):
                    return Finding(decision, chance, probe, span)
            raise LookupError((decision, target, words))

        return decode(scene, [finding(*each) for each in leanings])

    return run


RESTAURANT = (Verdict.RAISED, 0.99, "restaurant")
HOTEL = (Verdict.RAISED, 0.99, "hotel")


def test_no_decision_is_no_guess(decoded):
    assert decoded("hmm so well") == [Signal.UNCLEAR]
    assert decoded("hmm so well", (Verdict.RAISED, 0.4, "hotel")) == [Signal.UNCLEAR]


@pytest.mark.parametrize(
    ("text", "leaning", "wanted"),
    [
        ("2-3 stars", Verdict.IS, Between(2, 3)),
        ("3 to 5 stars", Verdict.FROM, Between(3, 5)),
        ("at least 3 stars", Verdict.IS, Between(3, None)),
        ("fewer than 3 stars", Verdict.FROM, Between(None, 2)),
        ("nothing under 3 stars", Verdict.FROM, Between(3, None)),
        ("not far, and up to 3 stars", Verdict.FROM, Between(None, 3)),
    ],
)
def test_the_words_beside_a_number_settle_its_side_unless_they_are_negated(decoded, text, leaning, wanted):
    assert Constrain("hotel", "stars", wanted) in decoded(text, HOTEL, (leaning, 0.9, "hotel.stars", "3"))


def test_another_two_people_is_only_a_step(decoded):
    with pytest.raises(LookupError):
        decoded("another 2 people", RESTAURANT, (Verdict.IS, 0.9, "restaurant.people", "another 2 people"))


def test_a_number_goes_to_the_likelier_slot_only_and_leaves_no_doubt_unsaid(decoded):
    commands = decoded(
        "make it 7",
        RESTAURANT,
        (Verdict.IS, 0.7, "restaurant.people", "7"),
        (Verdict.IS, 0.6, "restaurant.time", "7"),
    )
    assert commands == [Give("restaurant", "people", "7"), Signal.UNSURE]


def test_two_likely_uses_of_one_number_leave_doubt(decoded):
    commands = decoded(
        "make it 7",
        RESTAURANT,
        (Verdict.IS, 0.97, "restaurant.people", "7"),
        (Verdict.IS, 0.95, "restaurant.time", "7"),
    )
    assert commands == [Give("restaurant", "people", "7"), Signal.UNSURE]


def test_one_area_can_serve_two_domains(decoded):
    commands = decoded(
        "a hotel and a restaurant, both in the east",
        HOTEL,
        RESTAURANT,
        (Verdict.IS, 0.9, "hotel.area", "east"),
        (Verdict.IS, 0.9, "restaurant.area", "east"),
    )
    assert commands == [Constrain(domain, "area", OneOf(("east",))) for domain in ("hotel", "restaurant")]


@pytest.mark.parametrize(
    ("use", "constraint"),
    [
        (Verdict.IS, OneOf((3,))),
        (Verdict.NOT, NoneOf((3,))),
        (Verdict.FROM, Between(3)),
        (Verdict.ABOVE, Between(4)),
        (Verdict.UP_TO, Between(high=3)),
        (Verdict.BELOW, Between(high=2)),
    ],
)
def test_each_use_of_a_number(decoded, use, constraint):
    assert decoded("3 stars", HOTEL, (use, 0.9, "hotel.stars", "3")) == [
        Constrain("hotel", "stars", constraint)
    ]


@pytest.mark.parametrize(
    ("chance", "commands"),
    [
        (0.95, [Book("restaurant")]),
        (0.8, [Book("restaurant"), Signal.UNSURE]),
        (0.55, [Signal.UNCLEAR]),
    ],
)
def test_an_order_needs_confidence(decoded, chance, commands):
    assert decoded("book it", RESTAURANT, (Verdict.BOOK, chance, "restaurant")) == commands


def test_a_yes_with_an_unread_value_is_unsure(decoded):
    assert decoded("yes please", (Signal.YES, 0.99)) == [Signal.YES]
    assert decoded("yes, on Friday", (Signal.YES, 0.99)) == [Signal.YES, Signal.UNSURE]


def test_a_value_that_was_nearly_taken_is_named(decoded):
    commands = decoded(
        "a restaurant, thai",
        RESTAURANT,
        (Verdict.SEEK, 0.9, "restaurant"),
        (Verdict.IS, 0.45, "restaurant.food", "thai"),
        (Verdict.NOT, 0.45, "restaurant.food", "thai"),
    )
    assert commands == [Seek("restaurant"), Unheld("restaurant", "thai", False), Signal.UNSURE]


def test_a_value_that_has_no_other_use_is_taken_with_doubt(decoded):
    commands = decoded("a restaurant, thai", RESTAURANT, (Verdict.IS, 0.45, "restaurant.food", "thai"))
    assert commands == [Constrain("restaurant", "food", OneOf(("thai",))), Signal.UNSURE]


def test_a_price_in_another_currency_is_not_searched_by(decoded):
    commands = decoded("a hotel under $200", HOTEL, (Verdict.SEEK, 0.9, "hotel"))
    assert commands == [Seek("hotel"), Unheld("hotel", "$200", False), Signal.UNSURE]


def test_close_domains_are_asked_about(decoded):
    commands = decoded(
        "something cheap", (Verdict.RAISED, 0.45, "hotel"), (Verdict.RAISED, 0.4, "restaurant")
    )
    assert commands == [Ambiguous(None, None, ("hotel", "restaurant")), Signal.UNSURE]


@pytest.mark.parametrize(
    ("text", "which"),
    [
        ("cancel bamboo basket on friday", [Which(name="bamboo basket", date="2027-03-19")]),
        ("cancel bamboo basket and friday", [Which(name="bamboo basket"), Which(date="2027-03-19")]),
    ],
)
def test_and_parts_two_bookings(decoded, text, which):
    marks = [mark for mark in ("bamboo basket", "on friday", "friday") if mark in text]
    leanings = [(Verdict.TO_CANCEL, 0.9, "", words) for words in (marks[0], marks[-1])]
    assert decoded(text, (Verdict.CANCEL, 0.99), *leanings) == [Cancel(each) for each in which]


def test_a_value_that_was_passed_over_is_searched_by_or_after_a_negation_admitted(decoded):
    seek = (Verdict.SEEK, 0.9, "restaurant")
    assert Constrain("restaurant", "food", OneOf(("thai",))) in decoded("thai for us", RESTAURANT, seek)
    assert Constrain("restaurant", "outdoor_seating", OneOf(("yes",))) in decoded(
        "outdoor seating then", RESTAURANT, seek
    )
    assert decoded("never thai for us", RESTAURANT, seek)[1:] == [
        Unheld("restaurant", "thai", False),
        Signal.UNSURE,
    ]


ORDER = (
    *(RESTAURANT, (Verdict.BOOK, 0.99, "restaurant")),
    *((Verdict.IS, 0.99, "restaurant.date", "Friday"), (Verdict.IS, 0.99, "restaurant.time", "7pm")),
)


def test_an_order_with_a_clause_that_nothing_reads_is_not_plain(decoded):
    assert Signal.UNSURE not in decoded("Hi, book it for Friday at 7pm, please. Thanks!", *ORDER)
    assert Signal.UNSURE in decoded("book it for Friday at 7pm, window seat", *ORDER)


@pytest.mark.parametrize("amount", ["two tables", "three hours"])
def test_an_amount_that_a_booking_has_no_detail_for_is_admitted(decoded, amount):
    assert Unheld("restaurant", amount, False) in decoded(f"book {amount} on Friday at 7pm", *ORDER)


def test_a_reference_that_was_passed_over_is_looked_up(decoded):
    assert Show(Which(reference="AB23CD45")) in decoded("hello, ref AB23CD45", (Signal.GREET, 0.99))


def test_a_limit_that_no_field_takes_is_admitted(decoded):
    commands = decoded("a hotel between 100 and 150", HOTEL, (Verdict.SEEK, 0.9, "hotel"))
    assert Unheld("hotel", "between 100 and 150", False) in commands


def test_a_negation_is_spent_on_the_value_that_follows_it(decoded):
    commands = decoded(
        "not a guesthouse under 100", HOTEL, (Verdict.FROM, 0.9, "hotel.price_per_night", "100")
    )
    (wanted,) = [each.constraint for each in commands if getattr(each, "field", "") == "price_per_night"]
    assert wanted.low is None
