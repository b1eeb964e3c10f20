from datetime import datetime

import pytest

from service.booking.record import Action, Request
from service.database import Row, Town
from service.dialogue.acts import Act, Move
from service.schema import Domain, Role
from service.schema.details import DETAILS
from service.understanding.context import Context
from service.understanding.marks import (
    Day,
    Duration,
    Email,
    Marker,
    Money,
    Number,
    Party,
    Period,
    Phone,
    Position,
    Reference,
    Step,
    Time,
    choose_period,
    choose_time,
    typical_time,
)
from service.understanding.marks.codes import find_codes

NOW = datetime(2027, 5, 5, 10, 0)  # a Wednesday
CAFE = Domain("cafe", "cafe", "cafes", details=DETAILS)
ROWS = [Row("cafe", key, key.title(), {}, {}) for key in ("ash", "elm", "oak")]


def marks(text, kind=object, locale="en_GB", **context):
    found = Marker(Town.of([CAFE], [], locale=locale)).mark(text, Context(NOW, **context))
    return [mark for mark in found if isinstance(mark, kind)]


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("tonight", "2027-05-05"),
        ("this evening", "2027-05-05"),
        ("for this night", "2027-05-05"),
        ("tommorow please", "2027-05-06"),
        ("the day after tomorrow", "2027-05-07"),
        ("two days after today", "2027-05-07"),
        ("yesterday", "2027-05-04"),
        ("on Wednesday", "2027-05-12"),
        ("the day after?", "2027-05-06"),
        ("this Wednesday", "2027-05-05"),
        ("Friday's table", "2027-05-07"),
        ("next Friday", "2027-05-14"),
        ("Tues next week", "2027-05-11"),
        ("last Friday", "2027-04-30"),
        ("a week on Friday", "2027-05-14"),
        ("a week tomorrow", "2027-05-13"),
        ("the 14th", "2027-05-14"),
        ("on the 2nd", "2027-06-02"),
        ("the 3rd of next month", "2027-06-03"),
        ("the twenty-first of June", "2027-06-21"),
        ("Sat., Aug. 7, 2027", "2027-08-07"),
        ("3 May", "2028-05-03"),
        ("3 May 2020", "2020-05-03"),
        ("29 Feb", "2028-02-29"),
        ("07/06", "2027-06-07"),
        ("6/25/27", "2027-06-25"),
        ("2027-06-07", "2027-06-07"),
        ("23-Sep-2027", "2027-09-23"),
        ("in three days", "2027-05-08"),
        ("in half a week", "2027-05-08"),
        ("in a fortnight", "2027-05-19"),
        ("in 15 hours", "2027-05-06"),
        ("the last Friday of this month", "2027-05-28"),
        ("first Monday in September", "2027-09-06"),
        ("New Year\u2019s Eve", "2027-12-31"),
        ("Easter Monday", "2028-04-17"),
        ("St. Patrick's Day", "2028-03-17"),
        ("next Friday the 14th", "2027-05-14"),
        ("this Friday (7 May)", "2027-05-07"),
        ("next month on the 15th", "2027-06-15"),
        ("the first of the month", "2027-06-01"),
        ("the end of June", "2027-06-30"),
        ("three Tuesdays from now", "2027-05-25"),
        ("the day after next", "2027-05-07"),
        ("7-Jun-28", "2028-06-07"),
        ("Jan 1st '29", "2029-01-01"),
        ("June 7 twenty twenty eight", "2028-06-07"),
        ("20270607", "2027-06-07"),
        ("mothers day", "2028-03-26"),
        ("Presidents' Day", "2028-02-21"),
        ("pancake day", "2028-02-29"),
        ("2moro", "2027-05-06"),
        ("7. June 2027", "2027-06-07"),
        ("the 7th day of next month", "2027-06-07"),
        ("the start of June", "2027-06-01"),
        ("the last day of the year", "2027-12-31"),
        ("next week, Friday", "2027-05-14"),
        ("Friday of the week after next", "2027-05-21"),
        ("the Friday before Christmas", "2027-12-24"),
        ("in 3 working days", "2027-05-10"),
        ("this time next week", "2027-05-12"),
        ("1am tonight", "2027-05-06"),
        ("a table for 2 tonight at 8pm", "2027-05-05"),
        ("for twelve tonight", "2027-05-05"),
        ("make it 3 on Friday night", "2027-05-07"),
        ("tonight after midnight", "2027-05-06"),
        ("Friday night at 1", "2027-05-08"),
        ("Friday at 1am", "2027-05-07"),
        ("a room tonight, we land at 1am", "2027-05-05"),
    ],
)
def test_dates(text, date):
    assert [(day.date, day.has_wrong_weekday) for day in marks(text, Day)] == [(date, False)]


def test_the_locale_orders_day_and_month_and_says_whose_dollar():
    assert marks("07/06", Day, "en_US")[0].date == "2027-07-06"
    assert marks("$20", Money, "en_CA")[0].currency == "CAD"


@pytest.mark.parametrize("text", ["Saturday 9 May", "Friday the 13th", "June 1st, Monday"])
def test_a_weekday_that_does_not_fit_is_noted(text):
    assert [day.has_wrong_weekday for day in marks(text, Day)] == [True]


@pytest.mark.parametrize(
    ("text", "time"), [("friday 21 at 4pm", "16:00"), ("at 9.am", "09:00"), ("30 minutes later", "10:30")]
)
def test_one_time_is_read(text, time):
    assert [mark.readings for mark in marks(text, Time)] == [(time,)]


def test_later_counts_from_what_was_said_before_if_anything_was():
    assert not marks("30 minutes later", Time | Day, details={"cafe": {"time": "19:00"}})


def test_the_ends_of_a_span_are_dates_too():
    assert [day.date for day in marks("from the 3rd to the 5th of June", Day)[1:]] == [
        "2027-06-03",
        "2027-06-05",
    ]


@pytest.mark.parametrize(
    ("text", "date"),
    [("the 27th", "2027-07-27"), ("the 2nd", "2027-08-02"), ("Thursday the 27th", "2027-05-27")],
)
def test_a_day_of_the_month_is_the_nearest_to_the_date_under_discussion(text, date):
    (day,) = marks(text, Day, domain="cafe", details={"cafe": {"date": "2027-07-28"}})
    assert (day.date, day.has_wrong_weekday) == (date, False)


def test_a_bare_number_is_a_day_only_when_one_was_asked_for():
    asked = [Act(Move.ASK_DETAIL, "cafe", details=("date",))]
    assert marks("14", Day) == []
    assert marks("14", Day, said=asked)[0].date == "2027-05-14"


@pytest.mark.parametrize(
    ("text", "date", "nights"),
    [
        ("from Friday to Sunday", "2027-05-07", 2),
        ("Tuesday until Thursday", "2027-05-11", 2),
        ("fri-mon", "2027-05-07", 3),
        ("Friday and Saturday night", "2027-05-07", 2),
        ("from Friday 4 June to Sunday 6 June", "2027-06-04", 2),
        ("Friday 4 June till Sunday the 6th", "2027-06-04", 2),
        ("between 30 June and the 2nd", "2027-06-30", 2),
        ("21st to 24th May", "2027-05-21", 3),
        ("from 21 May to 24 May", "2027-05-21", 3),
        ("3-5 June", "2027-06-03", 2),
        ("June 3rd to 7th", "2027-06-03", 4),
        ("tomorrow, checking out on Monday", "2027-05-06", 4),
        ("next weekend", "2027-05-15", 2),
        ("the last weekend of January", "2028-01-29", 2),
        ("the first weekend in June", "2027-06-05", 2),
    ],
)
def test_stays(text, date, nights):
    stay = marks(text, Day)[0]
    assert (stay.date, stay.nights, stay.has_wrong_weekday) == (date, nights, False)


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("7pm", "19:00"),
        ("at7.30 P.M.", "19:30"),
        ("12am", "00:00"),
        ("05:15", "05:15"),
        ("5:15", "05:15 17:15"),
        ("1930", "19:30"),
        ("19h30", "19:30"),
        ("730pm", "19:30"),
        ("6 20 in the evening", "18:20"),
        ("six forty-five", "06:45 18:45"),
        ("nine oh five a m", "09:05"),
        ("half seven", "07:30 19:30"),
        ("a quarter to one", "00:45 12:45"),
        ("at ten to eight tonight", "19:50"),
        ("a quarter to twelve in the morning", "11:45"),
        ("a quarter to twelve at night", "23:45"),
        ("an hour before 7:30pm", "18:30"),
        ("12 noon", "12:00"),
        ("12:00 noon", "12:00"),
        ("afternoon 3:30", "15:30"),
        ("1 at night", "01:00"),
        ("Friday morning at 8", "08:00"),
        ("sevenish", "07:00 19:00"),
        ("at one", "01:00 13:00"),
        ("in an hour and a half", "11:30"),
        ("in a half hour", "10:30"),
        ("in 1 hr 30", "11:30"),
        ("8 in the late evening", "20:00"),
        ("right now", "10:00"),
        ("5-30pm", "17:30"),
        ("seventeen hundred hours", "17:00"),
        ("7 in the am", "07:00"),
        ("quarter of eight", "07:45 19:45"),
    ],
)
def test_times(text, readings):
    assert [" ".join(time.readings) for time in marks(text, Time)] == [readings]


@pytest.mark.parametrize(
    ("text", "role", "clues", "time"),
    [
        ("at 7", Role.TIME, {}, "19:00"),
        ("at 11", Role.TIME, {}, "11:00"),
        ("at 12", Role.TIME, {}, "12:00"),
        ("breakfast for four people at 8", Role.TIME, {}, "08:00"),
        ("good morning, at 8 please", Role.TIME, {}, "20:00"),
        ("at 9", Role.TIME, {"is_open": lambda time: time < "17:00"}, "09:00"),
        ("at 9", Role.TIME, {"is_daytime": True}, "09:00"),
        ("at 3", Role.TIME, {"is_daytime": True}, "15:00"),
        ("make it 10", Role.TIME, {"near": "20:00"}, "22:00"),
        ("at 6", Role.DEPARTS, {}, "18:00"),
        ("the 6:15", Role.DEPARTS, {}, "06:15"),
        ("by 12:30", Role.ARRIVES, {}, "12:30"),
    ],
)
def test_the_half_of_the_day_is_chosen(text, role, clues, time):
    assert choose_time(marks(text, Time)[-1], role, marks(text), **clues) == time


@pytest.mark.parametrize(
    ("text", "role", "ends"),
    [
        ("between 9 and 11", Role.DEPARTS, ("09:00", "11:00")),
        ("between 7 and 9", Role.TIME, ("19:00", "21:00")),
        ("7-9pm", Role.DEPARTS, ("19:00", "21:00")),
        ("from 9 to 5pm", Role.TIME, ("09:00", "17:00")),
        ("from ten to eleven", Role.DEPARTS, ("10:00", "11:00")),
        ("11am till 2", Role.DEPARTS, ("11:00", "14:00")),
        ("in the afternoon", Role.DEPARTS, ("12:00", "18:00")),
    ],
)
def test_periods(text, role, ends):
    assert [choose_period(period, role) for period in marks(text, Period)] == [ends]


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("just me", 1),
        ("half a dozen people", 6),
        ("I'm on my own", 1),
        ("my wife and I would like to eat", 2),
        ("just me and my dad", 2),
        ("for a couple", 2),
        ("three couples", 6),
        ("two adults and a child", 3),
        ("2 adults 2 kids", 4),
        ("me and 3 friends", 4),
        ("myself plus two", 3),
        ("I'm coming with two colleagues", 3),
        ("me, my parents and our twins", 5),
        ("a family of five", 5),
        ("for me, Priya and Tom", 3),
        ("Ava Stone and I would like a table", 2),
        ("the four of us", 4),
        ("for two people and I need parking", 2),
        ("book me 4 people", 4),
        ("2 people and 3 nights", 2),
    ],
)
def test_parties(text, size):
    assert [party.size for party in marks(text, Party)] == [size]


@pytest.mark.parametrize(
    ("text", "kind", "amount", "unit"),
    [
        ("three nights", Duration, 3, "days"),
        ("a 2-night stay", Duration, 2, "days"),
        ("for a week", Duration, 7, "days"),
        ("1.5 hours", Duration, 90, "minutes"),
        ("half an hour earlier", Step, -30, "minutes"),
        ("push it back 20 mins", Step, 20, "minutes"),
        ("the day before", Step, -1, "days"),
        ("an extra night", Step, 1, "days"),
        ("extend the stay by two nights", Step, 2, "days"),
        ("one more person", Step, 1, "people"),
        ("one of us can't come", Step, -1, "people"),
        ("two fewer", Step, -2, "any"),
    ],
)
def test_lengths_and_steps(text, kind, amount, unit):
    assert [(mark.amount, mark.unit) for mark in marks(text, kind)] == [(amount, unit)]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("twenty-five", [25]),
        ("two hundred and five", [205]),
        ("1,500", [1500]),
        ("3.5 stars", [3.5]),
        ("four and a half", [4.5]),
        ("-2 people", [-2]),
        ("3-4 stars", [3, 4]),
        ("for 2 on 9 May at 8pm, under £30", [2]),
        ("for 4 in the evening", [4]),
        ("for 2 10pm", [2]),
        ("a table for 4 may be enough", [4]),
    ],
)
def test_numbers(text, values):
    assert [number.value for number in marks(text, Number)] == values


@pytest.mark.parametrize(
    ("text", "amount", "currency"),
    [("£12.50", 12.5, "GBP"), ("twenty quid", 20, "GBP"), ("30€", 30, "EUR"), ("$1,200", 1200, "USD")],
)
def test_money(text, amount, currency):
    assert [(money.amount, money.currency) for money in marks(text, Money)] == [(amount, currency)]


@pytest.mark.parametrize(
    ("text", "indexes"),
    [
        ("the second one", (1,)),
        ("number 3", (2,)),
        ("2", (1,)),
        ("the middle one", (1,)),
        ("the last", (-1,)),
        ("second to last", (-2,)),
        ("the first two", (0, 1)),
        ("the last two", (-2, -1)),
        ("both", ()),
    ],
)
def test_positions(text, indexes):
    assert [position.indexes for position in marks(text, Position, listed=ROWS)] == [indexes]


@pytest.mark.parametrize(
    ("text", "kind", "code"),
    [
        ("ring 07700 900123.", Phone, "07700 900123"),
        ("it's +1 (510) 555-0100", Phone, "+1 (510) 555-0100"),
        ("06 12 34 56 78", Phone, "06 12 34 56 78"),
        ("jo.7@mail.example.org.", Email, "jo.7@mail.example.org"),
        ("ref 7gawk763", Reference, "7GAWK763"),
    ],
)
def test_a_code_is_nothing_else(text, kind, code):
    assert [(type(mark), mark.text) for mark in marks(text)] == [(kind, code)]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("the 31st of February", Day),
        ("open 24/7", Day),
        ("near M33 4ND", Day),
        ("6.30-10", Day),
        ("may I have the first train", Day),
        ("an ice cream sundae", Day),
        ("at 25:00", Time),
        ("7:75", Time),
        ("it has to be one from there", Time),
        ("4 people for 3 nights", Time),
        ("for 2 hours", Time),
        ("me and my wife and the kids", Party),
        ("a couple of nights", Party),
        ("one more person", Party),
        ("a table for Nandos and I need parking", Party),
        ("we sat in the sun", Day),
        ("Studio54", Number),
        ("2027-06-07", Phone),
        ("1800-2000", Phone),
    ],
)
def test_what_is_not_marked(text, kind):
    assert marks(text, kind) == []


@pytest.mark.parametrize(
    ("text", "time"), [("evening", "19:00"), ("morning", "10:00"), ("between 7.10pm and 7.40pm", "19:10")]
)
def test_a_period_stands_for_no_odd_minute(text, time):
    assert [typical_time(period) for period in marks(text, Period)] == [time]


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("any concerts in June?", [("2027-06-01", 29)]),
        ("what's on in May", [("2027-05-05", 26)]),
        ("during February", [("2028-02-01", 28)]),
        ("August 2028", [("2028-08-01", 30)]),
        ("next month", [("2027-06-01", 29)]),
        ("this week", [("2027-05-05", 4)]),
        ("next week", [("2027-05-10", 6)]),
        ("Friday next week", [("2027-05-14", None)]),
        ("in June 7", [("2027-06-07", None)]),
        ("the first Monday in June", [("2027-06-07", None)]),
        ("may I come in", []),
    ],
)
def test_a_whole_month_or_week_ends_on_its_last_day(text, days):
    gigs = Domain("gig", "gig", "gigs", fields={"date": DETAILS["date"]})
    found = Marker(Town.of([gigs], [])).mark(text, Context(NOW))
    assert [(each.date, each.nights) for each in found if isinstance(each, Day)] == days


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("Saturday at 8", "2027-05-22"),
        ("home on Sunday", "2027-05-23"),
        ("on Tuesday", "2027-05-11"),
        ("this Saturday", "2027-05-08"),
    ],
)
def test_a_bare_weekday_is_within_the_stay_that_is_read_back(text, date):
    stay = Request(Action.MAKE, "cafe", "ash", {"date": "2027-05-21", "stay": "2"})
    assert marks(text, Day, said=[Act(Move.READ_BACK, "cafe", request=stay)])[0].date == date


def test_a_bare_weekday_is_within_the_stay_that_the_message_gives():
    assert marks("21-23 May, and dinner on the Saturday", Day)[-1].date == "2027-05-22"


def test_no_part_of_an_email_address_is_a_reference():
    assert [type(mark).__name__ for mark in find_codes("solara63@example.com")] == ["Email"]
    assert [type(mark).__name__ for mark in find_codes("solara63")] == ["Reference"]
