"""MultiWOZ's messages as commands, and its replies as acts."""

from dataclasses import replace

import pytest

from service.dialogue.acts import Move
from service.dialogue.commands import Ask, Book, Constrain, Give, Pick, Refer, Show, Signal
from service.schema import Anything, Between, OneOf
from service.schema.calendar import next_weekday
from service.schema.constraints import exactly
from training.data.delexicalise import Delexicaliser
from training.data.dialogue import Dialogue, DomainGoal, Turn
from training.data.reply_acts import ReplyReader, acts_of
from training.tracker.corpora import contexts
from training.tracker.corpora.multiwoz import MultiWoz

OFFER = ("A place to stay, please.", "How about the Old Dovecote? Shall I book it?", "hotel", {})


@pytest.fixture(scope="module")
def last_of(corpus):
    """The last example of some turns, each a message, a reply, a domain and the values noted in it."""
    multiwoz = MultiWoz(corpus, corpus.town)

    def last(*exchanges):
        turns, state = [], {}
        for message, reply, domain, noted in exchanges:
            state = state | {domain: state.get(domain, {}) | noted}
            turns.append(Turn(message, reply, state, {}, (), (), (), (), domain))
        goal = {domain: DomainGoal(slots, (), {}, {}, {}) for domain, slots in state.items()}
        return multiwoz.turns(Dialogue("a", goal, tuple(turns)))[-1].example

    return last


def test_each_number_has_its_own_detail_and_words(last_of):
    noted = {"people": "2", "stay": "2", "day": "friday", "name": "the old dovecote"}
    example = last_of(OFFER, ("Yes, book two nights for 2 people from Friday.", "", "hotel", noted))
    friday = next_weekday("friday", example.context.now.date()).isoformat()
    details = [Give("hotel", "stay", "2"), Give("hotel", "people", "2"), Give("hotel", "date", friday)]
    assert example.commands == [Signal.YES, Book("hotel"), *details]
    assert [example.text[slice(*spans[0])] for spans in example.spans.values()] == ["two", "2", "Friday"]
    assert example.context.focus["hotel"].name == "the old dovecote"


@pytest.mark.parametrize(
    ("message", "noted", "commands"),
    [
        ("Yes please.", {"name": "the old dovecote"}, [Signal.YES]),
        ("Don't book it yet.", {}, [Signal.DECLINE]),
        ("Does it have parking?", {"parking": "yes"}, [Ask("hotel", "parking")]),
        ("Is it in the north?", {"area": "north"}, [Ask("hotel", "area", exactly("north"))]),
        ("It doesn't need to have parking.", {"parking": "no"}, [Constrain("hotel", "parking", Anything())]),
        ("North or east.", {"area": "north"}, [Constrain("hotel", "area", OneOf(("north", "east")))]),
        ("At least 3 stars.", {"stars": "3"}, [Constrain("hotel", "stars", Between(3.0))]),
    ],
)
def test_a_label_is_what_the_user_meant(last_of, message, noted, commands):
    assert last_of(OFFER, (message, "", "hotel", noted)).commands == commands


def test_a_value_that_the_words_do_not_bear_out_teaches_nothing(last_of):
    assert ("hotel", "area") in last_of(("A hotel, please.", "", "hotel", {"area": "north"})).unlabelled
    assert ("hotel", "area") in last_of(("Not in the north.", "", "hotel", {"area": "north"})).unlabelled
    assert ("hotel", "area") not in last_of(("In the north.", "", "hotel", {"area": "north"})).unlabelled


def test_a_value_from_another_domain_is_referred_to(last_of):
    noted = {"departure": "the old dovecote", "arriveby": "19:00"}
    example = last_of(OFFER, ("I need a taxi from the hotel, to arrive by 7pm.", "", "taxi", noted))
    assert example.commands == [
        Book("taxi"),
        Refer("taxi", "departure", "hotel"),
        Give("taxi", "arriveby", "19:00"),
    ]


def test_positions_count_through_the_recorded_list(last_of):
    listing = ("A hotel, please.", "I have the Old Dovecote and Milestone Inn. Which one?", "hotel", {})
    example = last_of(listing, ("The second.", "", "hotel", {"name": "milestone inn"}))
    assert [row.name for row in example.context.listed] == ["the old dovecote", "milestone inn"]
    assert example.commands == [Pick("hotel", example.context.listed[1].key)]


def test_asking_for_a_reference_shows_a_booking_only_if_there_is_one(last_of):
    booked = ("Book it. I need the reference number.", "Booked, reference AB12CD34.", "hotel", {})
    assert last_of(OFFER, booked).commands == [Book("hotel")]
    assert last_of(OFFER, booked, ("What was the reference?", "", "hotel", {})).commands == [Show()]


@pytest.mark.parametrize(
    ("reply", "acts"),
    [
        ("I have 3 hotels. Which area would you like?", [(Move.COUNT,), (Move.ASK_FIELD, "area")]),
        ("Try Milestone Inn. It is in the north. Shall I book it?", [(Move.OFFER, "area"), (Move.ASK_BOOK,)]),
        ("Their phone is 01223000111. Anything else?", [(Move.INFORM, "phone"), (Move.ASK_MORE,)]),
        (
            "There are no hotels there. Would you try another area?",
            [(Move.NO_MATCH,), (Move.ASK_RELAX, "area")],
        ),
        ("For how many people, and how many nights?", [(Move.ASK_DETAIL, "people", "stay")]),
        ("Booking was successful. Your reference is AB12CD34.", [(Move.DONE,)]),
        ("Sorry, the booking was unsuccessful.", [(Move.REFUSED,)]),
        ("You're welcome. Goodbye!", [(Move.WELCOME,), (Move.FAREWELL,)]),
    ],
)
def test_a_reply_is_read_with_no_labels(corpus, reply, acts):
    reader = ReplyReader(corpus.town)
    context = replace(contexts.offered(corpus.town, reader.venue("the old dovecote")), filling="hotel")
    sentences = reader.read(Delexicaliser(corpus.database).reply(reply, {}, "hotel"), "hotel", context)
    assert [(act.move, *act.fields, *act.details) for act in acts_of(sentences)] == acts


def test_a_question_that_names_no_field_leaves_them_all_open(corpus):
    reader = ReplyReader(corpus.town)
    context = contexts.offered(corpus.town, reader.venue("the old dovecote"))
    reply = Delexicaliser(corpus.database).reply("Do you have any preferences?", {}, "hotel")
    [question] = acts_of(reader.read(reply, "hotel", context))
    assert (question.move, question.fields) == (Move.ASK_FIELD, ())
    assert {"area", "pricerange"} <= set(question.extras)
