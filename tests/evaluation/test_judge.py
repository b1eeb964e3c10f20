"""The judge passes true replies, and fails each with a falsehood planted in its text."""

from dataclasses import replace
from datetime import datetime

import pytest

from service.agent.session import Session
from service.dialogue.commands import (
    Ask,
    Book,
    Browse,
    Browsing,
    Cancel,
    Constrain,
    Either,
    Give,
    Note,
    ProseMatch,
    Signal,
    Then,
    Total,
    Unheld,
    Vacancies,
    WrongWeekday,
)
from service.schema import Between, NoneOf, OpenAt
from service.schema.constraints import exactly
from tests.booking.towns import small_town
from tests.dialogue.talk import FRIDAY, give, table, want
from training.evaluation.simulation import totals
from training.evaluation.simulation.judge import Judge
from training.evaluation.simulation.mentions import Lexicon

INN = Constrain("hotel", "name", exactly("milestone inn"))
ROOM = [Give("hotel", "people", "2"), Give("hotel", "date", "2027-03-12"), Give("hotel", "stay", "3")]
TRAIN = [
    Constrain("train", "departure", exactly("cambridge")),
    Constrain("train", "destination", exactly("ely")),
    Constrain("train", "day", exactly("2027-03-12")),
    Constrain("train", "leaveat", Between("10:00")),
]
COUNT = Browse("restaurant", Browsing.COUNT)
ITALIAN, NORTH = Constrain("restaurant", "food", exactly("italian")), exactly("north")


@pytest.fixture(scope="module")
def judged(town, understanding_agent):
    """The last reply's text after these messages, and a function that gives the faults of any other."""
    usual = Lexicon(town)

    def run(*messages, town=town):
        agent = replace(understanding_agent, town=town, fixed_now=datetime(2027, 3, 9, 8))
        lexicon = usual if town is usual.town else Lexicon(town)
        session = Session(agent, "templates")
        outcomes = [(session.send("hello", commands), session.bookings) for commands in messages]

        def faults(text):
            judge = Judge(lexicon)
            for outcome, bookings in outcomes:
                reply = replace(outcome.reply, text=text) if outcome is outcomes[-1][0] else outcome.reply
                found = judge.check("hello", reply, bookings, outcome.written)
            return {fault.kind for fault in found}

        true = outcomes[-1][0].reply.text
        assert not faults(true), true
        return true, faults

    return run


@pytest.fixture(scope="module")
def inn(town):
    return town.find("hotel", {"name": INN.constraint})[0].facts


def planted(text, old, new):
    assert old in text
    return text.replace(old, new)


def test_a_value_must_be_the_named_rows_own(judged, inn, town):
    _, faults = judged([INN])
    phone, other = inn["phone"][0], next(v for v in town.values("hotel", "phone") if v not in inn["phone"])
    assert not faults(f"The phone number for Milestone Inn is {phone}.")
    for lie in (
        f"The phone number for Milestone Inn is {other}.",
        "The phone number for Milestone Inn is 01632000000.",
        f"The postcode for Milestone Inn is {phone}.",
        f"The phone number for Skylark Motor Inn is {phone}.",
        f"I found Milestone Inn. Its phone number is {other}.",
        f"Milestone Inn has {inn['stars'][0] + 1:g} stars.",
        f"Milestone Inn has {inn['price_per_night'][0]:g} stars.",
        f"Milestone Inn is in the {'south' if inn['area'] != ('south',) else 'north'}.",
        "I recommend the Imaginary Arms.",
        "Milestone Inn is at [address].",
    ):
        assert faults(lie) == {"value"}, lie


def test_a_flag_is_held_to_its_yes_or_no(judged, inn):
    _, faults = judged([INN])
    has, lacks = "Milestone Inn has parking.", "Milestone Inn has no parking."
    true, false = (has, lacks) if inn["parking"] == ("yes",) else (lacks, has)
    assert (faults(true), faults(false)) == (set(), {"value"})


def test_an_admission_is_no_claim_about_a_search(judged):
    _, faults = judged([INN])
    assert not faults("I have no way to check that.")


def test_ignorance_of_what_the_row_says_is_false(judged):
    _, faults = judged([INN])
    assert faults("Sorry, I don't know the postcode for Milestone Inn.") == {"ignorance"}


def test_a_count_is_of_just_the_search_that_its_text_states(judged, town):
    text, faults = judged([ITALIAN, Constrain("restaurant", "area", NoneOf(("north",))), COUNT])
    count = len(town.find("restaurant", {"food": ITALIAN.constraint, "area": NoneOf(("north",))}))
    for old, new in (
        (f" {count} ", f" {count + 1} "),
        (" outside the north", ""),
        ("outside", "in"),
        ("Italian", "cheap Italian"),
        ("Italian", "Thai"),
    ):
        assert "count" in faults(planted(text, old, new)), (old, new)
    assert faults("Sorry, there are no Italian restaurants outside the north.") == {"no match"}


def test_no_match_may_not_be_more_sweeping_than_the_search(judged):
    text, faults = judged(
        [Constrain("restaurant", "food", exactly("martian")), Constrain("restaurant", "area", NORTH)]
    )
    assert faults(planted(text, "martian ", "")) == {"no match"}


def test_a_journeys_times_and_ends_keep_their_places(judged):
    text, faults = judged(TRAIN)
    assert faults(text.replace("leaves", "@").replace("arrives", "leaves").replace("@", "arrives")) == {
        "value"
    }
    assert "count" in faults(planted(text, "Friday", "Monday"))


def test_a_date_is_held_to_its_weekday(judged):
    true, faults = judged([INN, WrongWeekday("hotel", "2027-03-14")])
    assert faults(planted(true, "Sunday", "Monday")) == {"value"}
    assert faults(f"Actually, {true}") == set()
    assert faults(planted(f"Actually, {true}", "Sunday", "Monday")) == {"value"}


def test_open_and_closed_are_held_to_the_hours(judged):
    name = Constrain("restaurant", "name", exactly("forno rosso"))
    text, faults = judged([name, Ask("restaurant", "openhours", OpenAt("2027-03-12", "04:00"))])
    assert faults(planted(text, "is closed", "is open")) == {"hours"}


def test_a_booking_is_told_as_it_was_written(judged):
    text, faults = judged([INN, Book("hotel"), *ROOM])
    assert "booking" in faults(planted(text, "2 people", "3 people"))
    assert "booking" in faults(planted(text, "until Monday 15", "until Friday 12"))
    assert "booking" in faults(planted(text, "Milestone Inn", "Skylark Motor Inn"))
    assert "booking" in faults(planted(text, "booked", "cancelled"))
    assert faults(text.partition(" Your reference")[0] + " Your reference number is ABCD2345.") == {"value"}
    assert faults("Can I help you with anything else?") == {"booking"}


def test_a_read_back_says_everything_and_claims_nothing(judged):
    text, faults = judged([INN, Book("hotel"), *ROOM], [Cancel()])
    assert faults(planted(text, " for 3 nights", "")) == {"read-back"}
    assert "booking" in faults(planted(text, "I'm ready to cancel", "I have cancelled"))
    judged([INN, Book("hotel"), *ROOM], [Cancel()], [Signal.YES])


@pytest.mark.parametrize("opening", ["Try Yum!", "Yum!... is here.", "Yum! is “shut at times.”"])
def test_a_stop_in_a_name_or_a_quotation_ends_its_sentence(town, opening):
    first, second = Lexicon(town).read(f"{opening} It is near Atlantis.", ["Yum!"])
    assert [[each.text for each in sentence.mentions] for sentence in (first, second)] == [
        ["Yum!"],
        ["Atlantis"],
    ]


def test_a_total_is_held_to_its_working(judged):
    text, faults = judged([INN, *ROOM])
    assert faults(planted(text, "£135", "£90")) == {"value"}
    assert faults(planted(text, "£135 (3 nights", "£90 (2 nights")) == {"value"}
    assert faults(planted(text, "£135 (3 nights at £45", "£150 (3 nights at £50")) == {"value"}


def test_a_trips_total_is_held_to_each_price_and_to_its_sum(judged):
    tickets = [*TRAIN, Book("train"), Give("train", "people", "2")]
    text, faults = judged([INN, Book("hotel"), *ROOM], tickets, [Signal.YES], [Total()])
    total = text.partition("that makes ")[2].split()[0]
    assert faults(planted(text, total, "£135")) == {"value"}
    assert faults(planted(text, "Milestone Inn", "Osier Park Hotel")) == {"value"}


def test_what_a_row_costs_is_its_price_for_its_period(judged, inn):
    text, faults = judged([INN, Ask("hotel", "price_per_night")])
    assert faults(planted(text, "£45", f"£{inn['stars'][0]:g}")) == {"value"}
    assert faults(planted(text, "a night", "a week")) == {"value"}


def test_each_listed_row_keeps_its_own_values(judged):
    text, faults = judged([*want("hotel", area="north"), Browse("hotel", Browsing.LIST)])
    assert faults(planted(text, "£150", "£45")) == {"value"}
    assert faults(planted(text, "2-star", "4-star")) == {"value"}


def test_a_count_of_alternatives_is_of_both(judged):
    text, faults = judged([Either("restaurant", ({"food": exactly("thai")}, {"area": NORTH})), COUNT])
    assert "count" in faults(planted(text, " or restaurants in the north", ""))


def test_a_note_is_told_in_the_words_that_are_kept(judged):
    order = [*table(), Note("Ann has 2 allergies. Thanks")]
    text, faults = judged(order)
    assert faults(planted(text, " (note: “Ann has 2 allergies. Thanks”)", "")) == {"read-back"}
    text, faults = judged(order, [Signal.YES], [Note("A high chair")], [Signal.YES])
    assert faults(planted(text, "2 allergies", "no allergies")) == {"booking"}


def test_a_clash_and_what_is_to_come_are_held_to_their_bookings(judged):
    text, faults = judged(table(), table("jade lantern"))
    assert faults(text.replace("18:00", "18:30", 1)) == {"booking"}
    text, faults = judged([*table(), Then(), Book("hotel"), INN])
    assert faults(planted(text, "Milestone Inn", "Osier Park Hotel")) == {"value"}


def test_a_quotation_from_a_listing_is_in_it(judged, town):
    row = town.find("restaurant", {"name": exactly("amber palace")})[0]
    words = "Rich Mughal cooking under chandeliers."
    text, faults = judged([Unheld("restaurant", "grand", False, fits=(ProseMatch(row.key, words),))])
    assert faults(planted(text, "chandeliers", "9 stars")) == {"value"}


def test_a_time_on_a_twelve_hour_clock_keeps_its_half_of_the_day(judged, town):
    american = replace(town, locale="en_US")
    text, faults = judged(table(), town=american)
    assert "booking" in faults(planted(text, "6:00 PM", "6:00 AM"))
    text, faults = judged(
        [*want("restaurant", name="forno rosso"), Ask("restaurant", "openhours")], town=american
    )
    assert faults(planted(text, "12:00 PM", "12:00 AM")) == {"value"}


def test_free_and_full_times_are_held_to_the_bookings(judged):
    filling, town = table("Olive", people="6", time="18:00"), small_town()
    asking = [*want("restaurant", name="Olive"), Vacancies("restaurant"), *give("restaurant", date=FRIDAY)]
    text, faults = judged(filling, [Signal.START_OVER], asking, town=town)
    assert faults(planted(text, "19:30", "19:00")) == {"room"}
    assert faults(planted(text, "Olive", "Fig")) == {"room"}
    text, faults = judged(filling, table("Olive", time="19:00"), town=town)
    assert faults(planted(text, "at 19:00", "at 20:00")) == {"room"}
    text, faults = judged(table("Fig", people="5"), town=town)
    assert faults(planted(text, "up to 4", "up to 3")) == {"room"}


@pytest.mark.parametrize(("share", "wrong"), [("£45", []), ("£40", [", or £40 a head"])])
def test_a_share_of_a_total_is_checked(share, wrong):
    text = f"Milestone Inn comes to £90 (2 nights at £45 a night), or {share} a head."
    assert list(totals.mistakes(text, [])) == wrong
    assert totals.as_prices(text) == "Milestone Inn costs £45 a night."
