"""Midnight, and the nights when clocks change: from the words' marks to the calendar file."""

import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo

import pytest
from icalendar import Calendar

from service.agent.context import context
from service.booking.ical import calendar_file
from service.booking.span import span_of
from service.dialogue.commands import Book, Change, Shift, Signal
from service.schema import Role
from service.understanding.marks import Day, Email, Marker, Time, choose_time
from tests.booking.towns import small_town
from tests.dialogue.talk import FRIDAY, NOW, SATURDAY, Talk, give, sample_town, table
from tests.dialogue.test_availability import text

# The instants at which clocks change in 2027. Some change at midnight, and one by half an hour.
CHANGES = {
    "Europe/London": ("2027-03-28T01:00", "2027-10-31T01:00"),
    "America/New_York": ("2027-03-14T07:00", "2027-11-07T06:00"),
    "America/Santiago": ("2027-04-04T03:00", "2027-09-05T04:00"),
    "Australia/Lord_Howe": ("2027-04-03T15:00", "2027-10-02T15:30"),
    "Asia/Kolkata": ("2027-06-01T18:30",),
}
RIDE = [Book("taxi"), *give("taxi", departure="jade lantern", destination="milestone inn")]


@cache
def marker_in(zone):
    town = replace(sample_town(), timezone=ZoneInfo(zone))
    return town, Marker(town)


def taxi(words, now=NOW, zone="Europe/London"):
    """A ride for the day and the time that the words are marked as."""
    town, marker = marker_in(zone)
    talk = Talk(town)
    talk.situation = replace(talk.situation, now=now)
    marks = marker.mark(f"a taxi {words}", context(talk.state, talk.situation))
    days = (
        give("taxi", date=day.date) if (day := next((e for e in marks if isinstance(e, Day)), None)) else []
    )
    time = choose_time(next(each for each in marks if isinstance(each, Time)), Role.DEPARTS)
    talk.say(RIDE, days, give("taxi", leaveat=time))
    return talk


def booked_instant(talk):
    if talk.state.pending:
        talk.say(Signal.YES)
    (booking,), town = talk.decision.written, talk.situation.town
    file = calendar_file(booking, span_of(booking.details, town.schema["taxi"]), town, ())
    return Calendar.from_ical(file).events[0].start


@pytest.mark.parametrize(
    ("words", "day", "time"),
    [
        ("on Friday at midnight", SATURDAY, "00:00"),
        ("on Friday at 24:00", SATURDAY, "00:00"),
        ("at 12 midnight on Friday", SATURDAY, "00:00"),
        ("at midnight on Friday night", SATURDAY, "00:00"),
        ("on Friday at half past midnight", SATURDAY, "00:30"),
        ("on Friday night at 1am", SATURDAY, "01:00"),
        ("on Friday at 00:00", FRIDAY, "00:00"),
        ("on Friday at 1am", FRIDAY, "01:00"),
        ("at midnight", "2027-05-04", "00:00"),
        ("at midnight tonight", "2027-05-04", "00:00"),
        ("tomorrow at midnight", "2027-05-05", "00:00"),
    ],
)
def test_a_time_in_the_night_is_read_back_with_its_day(words, day, time):
    details = taxi(words).pending.details
    assert (details["date"], details["leaveat"]) == (day, time)


def test_midnight_keeps_to_the_day_that_was_named():
    talk = taxi("on Friday at midnight")
    talk.say(give("taxi", leaveat="23:30"))
    assert talk.pending.details["date"] == FRIDAY
    assert taxi("on Friday at a quarter to midnight").decision.written[0].details["date"] == FRIDAY


def test_an_hour_that_does_not_exist_is_asked_for_again():
    talk = taxi("on 26 March 2028 at 1:30am")
    assert "the clocks go forward" in text(talk).lower()
    assert (talk.decision.written, talk.state.pending, talk.act("ask_detail").details) == (
        (),
        (),
        ("leaveat",),
    )


@pytest.mark.parametrize(("words", "which"), [("in 45 minutes", "before"), ("in 90 minutes", "after")])
def test_the_hour_that_comes_twice_says_which_it_is(words, which):
    assert f"({which} the clocks go back)" in text(taxi(words, datetime(2027, 10, 31, 0, 30)))


@pytest.mark.parametrize("zone", CHANGES)
def test_a_length_of_time_is_what_passes_whatever_the_clocks_do(zone):
    rng = random.Random(zone)
    for _ in range(60):
        change = datetime.fromisoformat(rng.choice(CHANGES[zone])).replace(tzinfo=UTC)
        now, wait, delay = (
            change + timedelta(minutes=rng.randint(-150, 70)),
            rng.randint(2, 99),
            rng.randint(1, 120),
        )
        talk = taxi(f"in {wait} minutes", now.astimezone(ZoneInfo(zone)).replace(tzinfo=None), zone)
        assert booked_instant(talk) == now + timedelta(minutes=wait), (now, wait)
        talk.say(Change(), Shift("taxi", "leaveat", delay))
        assert booked_instant(talk) == now + timedelta(minutes=wait + delay), (now, wait, delay)


@pytest.mark.parametrize(
    ("address", "is_valid"),
    [
        ("bob@example", False),
        ("-x@example.org", False),
        ("bob..b@example.org", False),
        ("bob@@example.org", False),
        ("bob@example..org", False),
        ("o'neil+t@mail.example.org", True),
        ("bob@163.com", True),
    ],
)
def test_an_email_address_is_taken_whole_and_checked(address, is_valid):
    booking = '[domains.restaurant]\nbooking = ["date", "time", "people", "email"]\n[domains.restaurant.a'
    talk = Talk(small_town(**{"[domains.restaurant.a": booking}))
    marks = marker_in("UTC")[1].mark(
        f"it's '{address}', for dinner@7pm.", context(talk.state, talk.situation)
    )
    assert [mark.text for mark in marks if isinstance(mark, Email)] == [address]
    moves = talk.say(table("Olive", email=address))
    assert moves.startswith("done") if is_valid else moves == "out_of_range ask_detail"
