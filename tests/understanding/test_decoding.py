"""What is made of the network's chances. They are given here by hand, so no weights play a part."""

from datetime import datetime

import numpy as np
import pytest
from tokenizers import Tokenizer

from service.booking.record import Action, Request
from service.database.landmarks import STATION, area_key
from service.dialogue.acts import Act, Move
from service.dialogue.commands import (
    Alarm,
    Ambiguous,
    Ask,
    Book,
    Cancel,
    Constrain,
    Give,
    Near,
    Note,
    Seek,
    Show,
    Signal,
    Unheld,
    Which,
)
from service.schema import Between, NoneOf, OneOf
from service.understanding.clauses import TAGS, Clauses, Tag
from service.understanding.context import Context
from service.understanding.decisions import Verdict, bit
from service.understanding.decoding import CommandDecoder
from service.understanding.findings import Finding
from service.understanding.marks import Marker
from service.understanding.network import TOKENIZER
from service.understanding.probes import first_probes, second_probes
from service.understanding.slots import slots_by_domain
from service.understanding.utterance import Utterance


@pytest.fixture(scope="module")
def decoded(tracker_bundle, sample_town):
    """Each leaning is (decision, chance, "domain.key", words), of which the last two may be left off."""
    tokenizer = Tokenizer.from_buffer(tracker_bundle.read(TOKENIZER))
    marker, topics = Marker(sample_town), slots_by_domain(sample_town)
    context = Context(datetime(2027, 3, 16, 9))

    def run(text, *leanings, tags=(), context=context, after=""):
        text = after + text
        utterance = Utterance(sample_town, context, text, tokenizer.encode(text), marker.mark(text, context))
        utterance = utterance.within((len(after), len(text)), ()) if after else utterance
        slots = {key: topic.slots for key, topic in topics.items() if key in ("hotel", "restaurant")}
        probes = first_probes(utterance, topics) + second_probes(utterance, topics, slots, has_order=True)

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

        chances = np.zeros((len(utterance.ids), len(TAGS)), np.float32)
        for tag, words in tags:
            start = text.index(words)
            chances[utterance.tokens(start, start + len(words)), TAGS.index(tag)] = 1
        found = [finding(*each) for each in leanings]
        return CommandDecoder(utterance, Clauses(utterance, chances), found).commands()

    return run


RESTAURANT = (Verdict.RAISED, 0.99, "restaurant")
HOTEL = (Verdict.RAISED, 0.99, "hotel")


def test_no_decision_is_no_guess(decoded):
    assert decoded("hmm so well") == [Signal.UNCLEAR]
    assert decoded("hmm so well", (Verdict.RAISED, 0.4, "hotel")) == [Signal.UNCLEAR]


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
        (0.45, [Seek("restaurant"), Signal.UNSURE]),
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


def test_a_name_and_a_day_pick_out_one_booking(decoded):
    leanings = [(Verdict.TO_CANCEL, 0.9, "", words) for words in ("bamboo basket", "friday")]
    commands = decoded("cancel bamboo basket on friday", (Verdict.CANCEL, 0.99), *leanings)
    assert commands == [Cancel(Which(name="bamboo basket", date="2027-03-19"))]


def test_a_value_that_was_passed_over_is_admitted_unless_it_is_an_aside(decoded):
    text, seek = "a restaurant, we had thai before", (Verdict.SEEK, 0.9, "restaurant")
    admitted = [Seek("restaurant"), Unheld("restaurant", "thai", False), Signal.UNSURE]
    assert decoded(text, RESTAURANT, seek, (Verdict.IS, 0.15, "restaurant.food", "thai")) == admitted
    assert decoded(text, RESTAURANT, seek) == [Seek("restaurant"), Signal.UNSURE]
    assert decoded(text, RESTAURANT, seek, tags=[(Tag.ASIDE, "we had thai before")]) == [Seek("restaurant")]


ORDER = (
    *(RESTAURANT, (Verdict.BOOK, 0.99, "restaurant")),
    *((Verdict.IS, 0.99, "restaurant.date", "Friday"), (Verdict.IS, 0.99, "restaurant.time", "7pm")),
)


def test_a_note_is_the_words_that_are_tagged_and_its_numbers_leave_no_doubt(decoded):
    note = "we need 2 high chairs"
    commands = decoded(
        f"book it for Friday at 7pm, {note}", *ORDER, (Verdict.NOTE, 0.9), tags=[(Tag.NOTE, note)]
    )
    assert Note(note) in commands
    assert Signal.UNSURE not in commands


def test_a_party_that_is_told_in_parts_is_their_sum_and_is_read_back(decoded):
    tags = [(Tag.ONE_GUEST, "me"), (Tag.TWO_GUESTS, "parents"), (Tag.GUESTS, "3")]
    summed = (Verdict.GUESTS, 0.9, "restaurant.people")
    commands = decoded("just me, both parents, 3 cousins", RESTAURANT, summed, tags=tags)
    assert commands == [Give("restaurant", "people", "6"), Signal.UNSURE]


@pytest.mark.parametrize(("chance", "is_sure"), [(0.999, True), (0.92, False)])
def test_a_yes_to_a_read_back_needs_more_than_another_yes(decoded, chance, is_sure):
    request = Request(Action.MAKE, "restaurant", "jade lantern", {})
    read_back = Context(datetime(2027, 3, 16, 9), said=[Act(Move.READ_BACK, "restaurant", request=request)])
    assert decoded("go on", (Signal.YES, chance)) == [Signal.YES]
    assert (Signal.UNSURE not in decoded("go on", (Signal.YES, chance), context=read_back)) is is_sure


@pytest.mark.parametrize(("chance", "pointer"), [(0.99, Signal.EMERGENCY), (0.6, Alarm())])
def test_an_emergency_that_is_less_than_sure_is_only_an_alarm(decoded, chance, pointer):
    commands = decoded("a hotel", HOTEL, (Verdict.SEEK, 0.9, "hotel"), (Signal.EMERGENCY, chance))
    assert commands[:2] == [pointer, Seek("hotel")]


def test_a_reference_that_was_passed_over_is_looked_up(decoded):
    assert Show(Which(reference="AB23CD45")) in decoded("hello, ref AB23CD45", (Signal.GREET, 0.99))


@pytest.mark.parametrize(
    ("text", "leanings", "is_sure"),
    [
        ("What time will it pick us up?", [], True),
        ("Could it pick us up at 7?", [], False),
        ("Could it be a bit later?", [(Verdict.CHANGE, 0.3)], False),
    ],
)
def test_doubt_about_a_question_after_a_yes_counts_only_if_it_may_alter_the_booking(
    decoded, text, leanings, is_sure
):
    request = Request(Action.MAKE, "taxi", None, {})
    read_back = Context(datetime(2027, 3, 16, 9), said=[Act(Move.READ_BACK, "taxi", request=request)])
    commands = decoded(text, *leanings, context=read_back, after="Yes please. ")
    assert commands[0].is_question
    assert (Signal.UNSURE not in commands) is is_sure


@pytest.mark.parametrize(("chance", "cleared"), [(0.9, [Note("")]), (0.6, [])])
def test_new_words_replace_a_note_only_if_that_is_clear(decoded, chance, cleared):
    leanings = (Verdict.NOTE, 0.99), (Verdict.NO_NOTE, chance)
    commands = decoded("make the note a big dog", *leanings, tags=[(Tag.NOTE, "a big dog")])
    assert [each for each in commands if isinstance(each, Note)] == [*cleared, Note("a big dog")]


@pytest.mark.parametrize(("place", "key"), [("station", STATION), ("centre", area_key("centre"))])
def test_how_far_can_be_from_a_place_that_is_no_row(decoded, place, key):
    commands = decoded(f"how far is it from the {place}", HOTEL, (Verdict.ASK, 0.99, "hotel"))
    assert Near("hotel", key, is_question=True) in commands


@pytest.mark.parametrize(("held", "is_admitted"), [("2027-03-22", False), ("2027-03-21", True)])
def test_a_day_that_is_held_already_is_not_called_unchecked(decoded, held, is_admitted):
    context = Context(datetime(2027, 3, 16, 9), details={"restaurant": {"date": held}})
    leanings = (
        (Verdict.IS, 0.99, "restaurant.food", "thai"),
        (Verdict.IS, 0.35, "restaurant.date", "22 March"),
    )
    commands = decoded("thai for 22 March", RESTAURANT, *leanings, context=context)
    assert (Unheld("restaurant", "22 March", is_question=False) in commands) == is_admitted
    assert Signal.UNSURE in commands


def test_a_question_that_has_an_answer_is_not_also_off_topic(decoded):
    leanings = (Signal.OFF_TOPIC, 0.95), (Verdict.ASK, 0.99, "hotel.address")
    assert decoded("wheres the place", HOTEL, *leanings) == [Ask("hotel", "address"), Signal.UNSURE]
