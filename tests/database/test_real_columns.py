"""Columns as public data sets and owners' own sheets have them."""

import pytest

from service.schema import Between, Kind, Role
from service.schema.constraints import exactly
from tests.database.test_config import run_check


def names(town, **wanted):
    return [row.name for row in town.find("inn", wanted)]


def test_a_total_is_passed_over_but_not_a_venue_of_that_name(town_of):
    assert names(town_of({"inns.csv": "name,beds,area\nOak,3,north\nTotal,3,\n"})) == ["Oak"]
    assert names(town_of({"inns.csv": "name,beds,area\nOak,3,north\nTotal,3,east\n"})) == ["Oak", "Total"]


def test_both_columns_of_one_heading_are_read_and_both_can_be_private(town_of):
    files = {"inns.csv": "name,cuisine,cuisine,phone,phone\nOak,thai,lao,01632 960001,01632 960002\n"}
    facts = town_of(files).rows("inn")[0].facts
    assert (facts["cuisine"], facts["phone 2"]) == (("thai", "lao"), ("01632 960002",))
    assert "01632" not in str(
        town_of(files | {"town.toml": 'domains.inn.private = ["phone"]'}).rows("inn")[0]
    )


@pytest.mark.parametrize(
    ("heading", "config", "bookable"),
    [
        ("Has Table booking", "", [True, False, True]),
        ("Takes reservations?", "", [True, False, True]),
        ("Booking required", "", [True, True, True]),
        ("Diary", 'domains.inn = { bookable = "diary", private = ["diary"] }', [True, False, True]),
    ],
)
def test_only_a_no_prevents_booking(town_of, heading, config, bookable):
    town = town_of({"inns.csv": f"name,{heading}\nOak,Yes\nElm,No\nAsh,\n", "town.toml": config})
    assert [row.is_bookable for row in town.rows("inn")] == bookable


@pytest.mark.parametrize(
    ("config", "bookable"),
    [("", [True, False, False]), ('domains.inn.bookable = "reservations"', [True, True, False])],
)
def test_each_column_on_booking_can_prevent_it_unless_one_is_chosen(town_of, config, bookable):
    inns = "name,Takes bookings,Reservations\nOak,yes,yes\nElm,no,yes\nAsh,yes,no\n"
    town = town_of({"inns.csv": inns, "town.toml": config})
    assert [row.is_bookable for row in town.rows("inn")] == bookable


@pytest.mark.parametrize(
    ("heading", "takes", "refuses"),
    [
        ("Reservations", "Essential", "Not accepted"),
        ("Booking", "No booking needed", "Walk-ins only"),
        ("No reservations", "no", "yes"),
        ("Sold out", "0", "1"),
        ("Status", "On sale", "Sold out"),
    ],
)
def test_other_ways_to_say_that_a_row_cannot_be_booked(town_of, heading, takes, refuses):
    town = town_of({"inns.csv": f"name,{heading}\nOak,{takes}\nElm,{refuses}\n"})
    assert [row.is_bookable for row in town.rows("inn")] == [True, False]


@pytest.mark.parametrize(
    ("heading", "config", "order"),
    [
        ("Aggregate rating", "", ["Ash", "Yew", "Oak", "Elm"]),
        ("rating", 'domains.inn.order = "file"', ["Oak", "Elm", "Ash", "Yew"]),
        ("stars", "", ["Oak", "Elm", "Ash", "Yew"]),
    ],
)
def test_rows_are_offered_by_their_visitors_rating(town_of, heading, config, order):
    town = town_of({"inns.csv": f"name,{heading}\nOak,3\nElm,0\nAsh,4\nYew,4\n", "town.toml": config})
    assert names(town) == order


def test_a_visitors_rating_of_0_is_none_but_an_inspectors_is_real(town_of):
    town = town_of({"inns.csv": "name,rating,hygiene rating\nOak,0,0\nElm,4.5,5\nAsh,Not rated,3\n"})
    assert (town.values("inn", "rating"), town.values("inn", "hygiene rating")) == ((4.5,), (5, 0, 3))


def test_a_location_is_searched_unless_it_holds_addresses(town_of):
    rows = "".join(f'Inn {each},"Town{each}, France"\n' for each in "abcdefghijklmnopqrstuvwxyz")
    assert names(town_of({"inns.csv": f"name,Location\n{rows}"}), Location=exactly("Townb, France")) == [
        "Inn b"
    ]
    field = town_of({"inns.csv": "name,Location\nOak,12 High Street\n"}).schema["inn"].fields["Location"]
    assert (field.kind, field.role) == (Kind.TEXT, Role.OTHER)


@pytest.mark.parametrize(
    ("currency", "unit"), [("EUR", "€{}"), ("Dollar($)", "${}"), ("Indian Rupees(Rs.)", "{} Indian Rupees")]
)
def test_a_column_gives_the_currency(town_of, currency, unit):
    table = f"name,Average Cost for two,Currency\nOak,40,{currency}\n"
    _, price = town_of({"inns.csv": table, "town.toml": 'locale = "en_GB"'}).schema["inn"].fields.values()
    assert (price.role, price.unit) == (Role.PRICE, unit)


def test_prices_in_several_currencies_are_stated_and_not_compared(town_of):
    town = town_of({"inns.csv": "name,price,currency\nOak,40,EUR\nElm,4000,JPY\n"})
    assert town.values("inn", "price") == ("€40", "¥4000")


@pytest.mark.parametrize(
    "table",
    [
        "name,minPrice,maxPrice,currency\nOak,20,50,EUR\nElm,60,60,EUR\n",
        "name,Price from (€),Price to (€)\nOak,20,50\nElm,60,\n",
        "name,price\nOak,€20-50\nElm,€60\n",
    ],
)
def test_a_least_and_a_most_are_one_price(town_of, table):
    town = town_of({"inns.csv": table})
    assert [row.facts["price"] for row in town.rows("inn")] == [(20, 50), (60,)]
    assert town.schema["inn"].keys(Role.PRICE) == ["price"]
    assert town.schema["inn"].fields["price"].unit == "€{}"
    assert names(town, price=Between(30, 40)) == names(town, price=Between(None, 25)) == ["Oak"]


def test_codes_are_no_amounts(town_of):
    town = town_of({"inns.csv": "name,POSTAL,BLK\nOak,109684,123457\nElm,238801,765431\n"})
    assert town.rows("inn")[0].facts == {"name": ("Oak",), "POSTAL": ("109684",)}


@pytest.mark.parametrize(
    ("table", "config", "zone"),
    [
        ("name,lat,lon\nOak,48.39,-4.48\n", "", "Europe/Paris, from the coordinates"),
        ("name,timezone\nOak,Asia/Tokyo\n", "", "Asia/Tokyo, from a column"),
        ("name\nOak\n", 'locale = "en_IE"', "Europe/Dublin, from the locale"),
    ],
)
def test_the_time_zone_is_taken_from_the_data(folder_of, table, config, zone):
    assert f"Time zone: {zone}" in run_check(folder_of({"inns.csv": table, "town.toml": config}))


def test_the_start_says_when_the_time_zone_is_only_the_computers(town_of, caplog):
    town_of({"inns.csv": "name\nOak\n", "town.toml": 'locale = "en_US"'})
    assert "only this computer's" in caplog.text
