"""What a row itself says of a booking: an event's date, that it takes none, or a caveat."""

import pytest

from service.agent.turn import Message
from service.database import load_town
from service.dialogue.acts import Move
from service.dialogue.commands import Ambiguous, Ask, Book, Change, Constrain, Pick, Seek, Signal
from service.dialogue.state import State
from service.schema import Between
from service.wording import TEMPLATES
from tests.api.fakes import ScriptedAgent
from tests.database.test_gtfs import ABBEY, CASTLE, MILL, zipped
from tests.dialogue.talk import FRIDAY, SATURDAY, Talk, give, want

FILES = {
    "events.csv": """name,type,starts,ends,price
Old Gala,concert,2027-05-02 19:30,,£5
Dawn Chorus,walk,2027-05-03 05:00,,£5
Jazz Night,concert,2027-05-07 19:30,,£10-15
Jazz Night,concert,2027-05-14 19:30,,£12
Folk Club,concert,2027-05-08 20:00,,£8
Book Fair,fair,2027-05-01,2027-05-09,free
""",
    "restaurants.csv": """name,food,takes bookings,hours,phone,lunch price,dinner price
Chippy,fish,no,Daily 11:00-22:00,01632 960001,£5,£9
Oyster Bar,fish,yes,Daily 11:00-22:00,01632 960002,£20,£40
Supper Club,thai,,evenings in term time,01632 960003,,
""",
    "faq.csv": "question,answer\nFind me a cheap restaurant,Try the market.\n",
    "town.toml": 'locale = "en_GB"\ndomains.event.availability = { capacity = 3, counts = "people" }',
}
TABLE = give("restaurant", people="2", date=FRIDAY, time="19:00")


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    folder = tmp_path_factory.mktemp("town")
    for name, text in FILES.items():
        (folder / name).write_text(text, "utf-8")
    calendar = "service_id,date,exception_type\nweek,20270507,1"
    (folder / "feed.zip").write_bytes(zipped(calendar=None, calendar_dates=calendar))
    return load_town(folder)


@pytest.fixture
def talk(town):
    return Talk(town)


def tickets(name, **wanted):
    return [Book("event"), *want("event", name=name, **wanted), *give("event", people="2")]


def names(talk, move=Move.LIST):
    return [row.name for row in talk.rows(move)]


def test_what_is_on_leaves_out_what_is_over(talk):
    talk.say(Seek("event"))
    assert (talk.act(Move.COUNT).count, names(talk)) == (4, ["Jazz Night", "Folk Club", "Book Fair"])
    talk.say(Constrain("event", "starts", Between(SATURDAY, "2027-05-09")))
    assert names(talk) == ["Folk Club", "Book Fair"]


def test_a_booking_takes_its_events_date_and_time_and_reads_them_back(talk):
    assert talk.say(tickets("Folk Club")) == "read_back ask_consent"
    assert talk.pending.details == {"people": "2", "date": SATURDAY, "time": "20:00"}
    assert talk.say(Signal.YES).startswith("done")


def test_a_show_on_several_nights_is_listed_by_date(talk):
    assert talk.say(tickets("Jazz Night")).endswith("list ask_pick")
    talk.say(Pick("event", talk.act(Move.LIST).rows[1]))
    assert talk.pending.details["date"] == "2027-05-14"


def test_a_longer_run_asks_which_day_and_can_be_moved_within_it(talk):
    assert talk.say(tickets("Book Fair")) == "inform ask_field"
    assert talk.say(want("event", starts="2027-05-14")).startswith("no_match")
    talk.say(want("event", starts=FRIDAY))
    assert (talk.pending.name, talk.pending.details["date"]) == ("Book Fair", FRIDAY)
    talk.say(Signal.YES)
    talk.say(Change(), want("event", starts=SATURDAY))
    talk.say(Signal.YES)
    assert talk.standing == [("Book Fair", "2", SATURDAY)]


@pytest.mark.parametrize("name", ["Old Gala", "Dawn Chorus"])
def test_an_event_that_is_over_is_not_booked(talk, name):
    assert "past" in talk.say(tickets(name))
    talk.say(Signal.YES)
    assert (talk.standing, talk.state.drafts) == ([], ())


def test_an_events_places_are_counted(talk):
    talk.say(tickets("Folk Club"), give("event", people="4"))
    assert not talk.state.pending


def test_a_row_that_takes_no_bookings_gives_its_phone_number(talk):
    assert talk.say(Book("restaurant"), want("restaurant", name="Chippy"), TABLE).startswith(
        "not_bookable inform"
    )
    assert (talk.act(Move.INFORM).fields, talk.state.drafts, talk.standing) == (("phone",), (), [])


def test_it_is_not_offered_for_booking_or_chosen_for_one(talk, town):
    assert "ask_book" not in talk.say(want("restaurant", name="Chippy"))
    other = Talk(town)
    other.say(Book("restaurant"), want("restaurant", food="fish"), TABLE)
    assert other.pending.name == "Oyster Bar"


def test_hours_that_cannot_be_read_are_given_with_a_read_back(talk):
    moves = talk.say(Book("restaurant"), want("restaurant", name="Supper Club"), TABLE)
    assert (moves, talk.act(Move.INFORM).fields) == ("inform read_back ask_consent", ("hours",))


def test_a_question_about_one_of_several_prices_is_answered_with_each(talk):
    talk.say(want("restaurant", name="Chippy"), Ask("restaurant", "lunch price"))
    assert set(talk.act(Move.INFORM).fields) == {"lunch price", "dinner price"}


def test_many_readings_make_a_short_list_and_the_other_end_is_kept(talk):
    stops = tuple(f"Stop {number}" for number in range(16))
    talk.say(want("train", destination=MILL), Ambiguous("train", "departure", stops))
    assert talk.act(Move.ASK_MEANT).texts == stops[:4]
    assert "destination" in talk.state.frame("train").constraints


def route(origin, destination):
    return [
        *want("train", departure=origin, destination=destination, day=FRIDAY),
        Constrain("train", "leaveat", Between("06:00")),
    ]


@pytest.mark.parametrize(
    ("commands", "words"),
    [
        (
            [Constrain("event", "starts", Between(SATURDAY, "2027-05-09"))],
            "from Saturday 1 May 2027 to Sunday 9",
        ),
        (tickets("Folk Club"), "tickets to Folk Club for 2 people on Saturday 8 May 2027 at 20:00"),
        ([*want("event", name="Jazz Night", starts=FRIDAY), Ask("event", "price")], "£10 to £15"),
        ([Book("restaurant"), *want("restaurant", name="Chippy")], "can't book Chippy"),
        (route(ABBEY, MILL), "estimated times"),
        (route(CASTLE, MILL), "estimated times"),
    ],
)
def test_in_words(town, commands, words):
    agent = ScriptedAgent.of(town, {"this": commands})
    [outcome] = agent.respond([Message(State(), "this", TEMPLATES)])
    assert words in outcome.reply.text


def test_the_faqs_own_question_gets_its_answer(town):
    agent = ScriptedAgent.of(town, {"find me a cheap restaurant!": [Seek("restaurant")]})
    [outcome] = agent.respond([Message(State(), "find me a cheap restaurant!", TEMPLATES)])
    assert "Try the market." in outcome.reply.text
