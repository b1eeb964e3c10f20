"""The English of each kind of phrase. The models share these phrases with the templates."""

import pytest
from msgspec.structs import replace

from service.booking.record import Action
from service.database import Town
from service.database.locales import emergency_number
from service.dialogue.acts import Act, Move, Plan
from service.schema import Between, NoneOf, OneOf, OpenAt, Order
from service.schema.constraints import exactly
from service.wording import Writer
from service.wording.english import article, is_countable
from service.wording.usages import USAGES
from tests.wording.town import ETERRE, MUD, REQUEST, ROWS, STUDIO, brief, worded


def about(move, row, *fields, **rest):
    return Act(move, "studio", (row,), fields, **rest)


@pytest.mark.parametrize(
    ("row", "fields", "text"),
    [
        (ETERRE, "sort ward", "éTerre is an atelier in Vieux-Québec."),
        (ETERRE, "band school", "éTerre is a moderately priced Italian atelier."),
        (ETERRE, "parking ramp", "éTerre has parking and has no wheelchair access."),
        (ETERRE, "fee kilns", "éTerre has an entry fee of $12.50 and has 3 kilns."),
        (
            ETERRE,
            "clay tel",
            "The clay for éTerre is porcelain and stoneware and the phone number is 555 0100.",
        ),
        (ETERRE, "hours", "The opening hours for éTerre are Monday to Friday 09:00 to 17:00."),
        (MUD, "ward fee", "Mud [name] {0} is in the north and has no entry fee."),
        (MUD, "deposit", "Mud [name] {0} has a deposit of $0."),
        (MUD, "ramp", "Mud [name] {0} has wheelchair access listed as “limited”."),
    ],
)
def test_facts(row, fields, text):
    assert worded(about(Move.INFORM, row, *fields.split())).text == text


@pytest.mark.parametrize(
    ("wanted", "sought"),
    [
        (
            {"sort": OneOf(("gallery", "atelier")), "ward": exactly("north")},
            "galleries or ateliers in the north",
        ),
        ({"ward": NoneOf(("old town",))}, "pottery studios outside the old town"),
        ({"school": NoneOf(("Greek",))}, "pottery studios whose tradition is not Greek"),
        ({"band": Between(high="moderate")}, "cheap or moderately priced pottery studios"),
        ({"fee": Between(high=20.0)}, "pottery studios with an entry fee of at most $20"),
        ({"kilns": Between(2.0, 4.0)}, "pottery studios with between 2 and 4 kilns"),
        (
            {"parking": exactly("no"), "ramp": exactly("yes")},
            "pottery studios with wheelchair access and no parking",
        ),
        (
            {"band": NoneOf(("expensive",)), "ward": NoneOf(("north",)), "parking": exactly("yes")},
            "pottery studios with parking outside the north and outside the expensive price range",
        ),
        ({"hours": OpenAt("2027-01-08", "21:00")}, "pottery studios open on Friday 8 January 2027 at 21:00"),
    ],
)
def test_a_search_is_said_in_full(wanted, sought):
    assert worded(Act(Move.NO_MATCH, "studio", wanted=wanted)).text == f"Sorry, there are no {sought}."


def test_only_what_some_rows_leave_unsaid_is_listed_as():
    wanted = {"ward": exactly("north"), "parking": exactly("yes")}
    counted = worded(Act(Move.COUNT, "studio", wanted=wanted, gaps=True, count=1))
    assert counted.text == "There is one pottery studio in the north listed as having parking."


def test_unknown_is_not_no():
    text = worded(about(Move.UNKNOWN, MUD, "parking")).text
    assert text == "Sorry, I don't know whether Mud [name] {0} has parking."


def test_a_row_that_may_tie_is_not_called_the_cheapest():
    text = worded(about(Move.OFFER, ETERRE, "fee", order=Order("fee"), count=1)).text
    assert text == "One of the cheapest pottery studios is éTerre. It has an entry fee of $12.50."
    text = worded(about(Move.OFFER, ETERRE, order=Order("fee"), gaps=True)).text
    assert text == "Of those that I can compare, the cheapest one is éTerre."
    assert worded(about(Move.OFFER, ETERRE, order=Order("fee"))).text == "The cheapest one is éTerre."


@pytest.mark.parametrize(
    ("locale", "day", "time", "apart"),
    [
        ("en_GB", "Friday 8 January 2027", "19:30", "1.4 km"),
        ("en_US", "Friday, January 8, 2027", "7:30 PM", "0.9 miles"),
    ],
)
def test_dates_times_and_distances_follow_the_locale(locale, day, time, apart):
    read_back = worded(Act(Move.READ_BACK, "studio", request=REQUEST), locale=locale).text
    assert (
        f"an hour at the wheel at éTerre for 1 person on {day} at {time} in the name of o'brien." in read_back
    )
    distance = worded(Act(Move.DISTANCE, "studio", (ETERRE, MUD)), locale=locale).text
    assert f"is about {apart} from Mud [name] {{0}} in a straight line." in distance


def test_a_booking_outlives_its_domain_and_keeps_the_operators_details():
    details = {"day": "friday", "stay": "2", "room_number": "12"}
    request = replace(
        REQUEST, action=Action.CANCEL, domain="guest_house", details=details, reference="AB12CD34"
    )
    assert worded(Act(Move.DONE, "guest_house", request=request)).text == (
        "I have cancelled your booking at éTerre on Friday for 2 nights (room number: 12). "
        "Your reference number is AB12CD34."
    )


def test_the_template_names_fields_by_key_and_holds_no_ones_text():
    wording = worded(
        about(Move.OFFER, MUD, "sort", "ward"),
        Act(Move.CANNOT_CHECK, texts=("a [tel] {view}",)),
        Act(Move.QUOTE, texts=("i think so. <b>Ask!</b> Why not?",)),
    )
    assert wording.text.endswith("I can't check “a [tel] {view}”. i think so. <b>Ask!</b> Why not?")
    assert wording.template == (
        "i recommend [title] . it is a [sort] in the [ward] . i can't check [words] . [answer] ."
    )


def test_a_list_is_numbered():
    text = worded(Act(Move.LIST, "studio", (ETERRE, MUD), ("ward",))).text
    assert text.endswith("(1) éTerre, in Vieux-Québec; (2) Mud [name] {0}, in the north.")


def test_a_list_says_what_each_row_is_before_where_and_what_it_has():
    text = worded(Act(Move.LIST, "studio", (ETERRE, MUD), ("tel", "ward", "sort"), count=4)).text
    assert text.startswith("Here are a few: (1) éTerre, atelier, in Vieux-Québec, whose phone number is")


def test_that_entry_is_free_is_said_once():
    row = replace(ROWS[1], facts=ROWS[1].facts | {"band": ("free",)})
    [wording] = Writer({}, "cpu").word(
        Town.of([STUDIO], [ROWS[0], row]), [brief(Plan((about(Move.INFORM, MUD, "fee", "band"),)))]
    )
    assert wording.text == "Mud [name] {0} has no entry fee."


def test_a_second_read_back_says_also_and_a_change_says_what_will_stand():
    change = Act(Move.READ_BACK, "studio", request=replace(REQUEST, action=Action.CHANGE), count=1)
    assert worded(change).text.startswith("I'm also ready to change your booking so that you have an hour at")


@pytest.mark.parametrize(
    "noun", ["an hour", "a European", "an Italian", "an 8-star", "a unit", "an école", "a 4"]
)
def test_articles(noun):
    expected, _, word = noun.partition(" ")
    assert article(word) == expected


@pytest.mark.parametrize("label", ["pool", "cash machine", "beer garden", "lift", "ramp for wheelchairs"])
def test_what_can_be_counted_has_an_article(label):
    assert is_countable(label)


@pytest.mark.parametrize(
    "label", ["parking", "wifi", "helmets", "access for dogs", "vegan food", "card payment"]
)
def test_what_cannot_be_counted_has_none(label):
    assert not is_countable(label)


@pytest.mark.parametrize(("country", "number"), [("GB", "999"), ("IT", "112"), ("BR", None), (None, None)])
def test_an_emergency_number_is_given_only_where_it_is_known(country, number):
    assert emergency_number(country) == number


def test_every_move_has_its_words():
    assert set(Move) - USAGES.keys() == {Move.STATUS}
