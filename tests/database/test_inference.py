import random
import re

import pytest

from service.errors import ConciergeError
from service.schema import Kind, Role, Shape
from service.schema.constraints import exactly


@pytest.fixture
def read(town_of):
    """The field that a column makes, if any, and each row's values in it."""

    def read(column, *cells, config=""):
        records = [{"name": f"Inn {number}", column: cell} for number, cell in enumerate(cells)]
        town = town_of({"inns.json": records, "town.toml": config})
        return town.schema["inn"].fields.get(column), [row.facts.get(column) for row in town.rows("inn")]

    return read


@pytest.mark.parametrize(
    ("column", "cells", "kind", "role", "label"),
    [
        ("outdoor_seating", ["yes", "terrace"], Kind.FLAG, Role.OTHER, "outdoor seating"),
        ("diet:vegan", ["only"], Kind.FLAG, Role.OTHER, "vegan food"),
        ("wheelchair", ["limited"], Kind.FLAG, Role.OTHER, "wheelchair access"),
        ("hasSauna", ["1", "0"], Kind.FLAG, Role.OTHER, "sauna"),
        ("Horses allowed", ["Y"], Kind.FLAG, Role.OTHER, "access for horses"),
        ("fee", ["yes", "no"], Kind.FLAG, Role.OTHER, "fee"),
        ("Telephone", [1632960001], Kind.TEXT, Role.PHONE, "phone number"),
        ("Ward", ["Old Town"], Kind.CHOICE, Role.AREA, "area"),
        ("Price", ["£", "££"], Kind.CHOICE, Role.PRICE, "price"),
        ("Price", ["£5", "free"], Kind.NUMBER, Role.PRICE, "price"),
        ("Price", ["£5", "€6"], Kind.TEXT, Role.PRICE, "price"),
        ("Pitch per night", ["£24", "£11.50"], Kind.NUMBER, Role.PRICE, "pitch price per night"),
        ("Cut from (£)", ["28", "12.50"], Kind.NUMBER, Role.PRICE, "starting cut price"),
        ("Adults", ["4,50 €", "free"], Kind.NUMBER, Role.PRICE, "price for adults"),
        ("Deposit", ["$50"], Kind.NUMBER, Role.PRICE, "deposit"),
        ("Load", ["50 pounds"], Kind.NUMBER, Role.OTHER, "load"),
        ("Takes", ["tents", "caravans"], Kind.CHOICE, Role.OTHER, "accepted types"),
        ("Made from", ["oak"], Kind.CHOICE, Role.OTHER, "made-from entry"),
        ("Walk-ins?", ["Y"], Kind.FLAG, Role.OTHER, "walk-in service"),
        ("Accepts vouchers", ["Y"], Kind.FLAG, Role.OTHER, "provision for vouchers"),
        ("Sells stamps", ["Y"], Kind.FLAG, Role.OTHER, "stamps"),
        ("Open late", ["Y"], Kind.FLAG, Role.OTHER, "open-late status"),
        ("Licensed", ["Y"], Kind.FLAG, Role.OTHER, "licensed status"),
        ("Indoor", ["Y"], Kind.FLAG, Role.OTHER, "indoor facilities"),
        ("level", ["beginner"], Kind.CHOICE, Role.OTHER, "level"),
        ("height", ["2m"], Kind.NUMBER, Role.OTHER, "height"),
        ("Building", ["Annexe"], Kind.CHOICE, Role.OTHER, "building"),
        ("Roof terrace", ["Y"], Kind.FLAG, Role.OTHER, "roof terrace"),
        ("Pay by phone", ["Y", "N"], Kind.FLAG, Role.OTHER, "pay-by-phone status"),
        ("Check-up fee", ["£25"], Kind.NUMBER, Role.PRICE, "check-up fee"),
        ("Locker", ["£1", "80p", "50p"], Kind.NUMBER, Role.PRICE, "locker price"),
        ("Price", ["£5", "80c"], Kind.TEXT, Role.PRICE, "price"),
        ("Pool heat", ["28c", "30c"], Kind.NUMBER, Role.OTHER, "pool heat"),
        ("Double bed", ["Y"], Kind.FLAG, Role.OTHER, "double bed"),
        ("Pool table", ["Y"], Kind.FLAG, Role.OTHER, "pool table"),
        ("addr:city", ["Fenton", "Hale"], Kind.CHOICE, Role.AREA, "city"),
        ("sport", ["tennis;squash", "tennis"], Kind.CHOICE, Role.OTHER, "sport"),
        ("licence", ["AB-1234", "AB-1235"], Kind.TEXT, Role.OTHER, "licence"),
        ("permit", ["00123", "00124"], Kind.TEXT, Role.OTHER, "permit"),
        ("page", ["https://inn.example"], Kind.TEXT, Role.WEBSITE, "page"),
        ("Description", ["Cosy"], Kind.TEXT, Role.DESCRIPTION, "description"),
        ("Story", ["An old mill with a garden by the weir."], Kind.TEXT, Role.DESCRIPTION, "story"),
        ("orario", ["Mo-Fr 09:00-17:00"], Kind.HOURS, Role.OTHER, "orario"),
        ("Doors", ["7.30pm", "8.15pm"], Kind.TEXT, Role.OTHER, "doors"),
        ("Low season (£/week)", ["450"], Kind.NUMBER, Role.PRICE, "low season price"),
        ("happy_hours", ["Mo-Fr 17:00-18:00"], Kind.TEXT, Role.OTHER, "happy hours"),
    ],
)
def test_kinds_roles_and_labels(read, column, cells, kind, role, label):
    field, _ = read(column, *cells, config=f'[domains.inn.fields."{column}"]')
    assert (field.kind, field.role, field.label) == (kind, role, label)


@pytest.mark.parametrize("column", ["id", "osm_id", "OBJECTID", "brand:wikidata", "name:fr", "addr:country"])
def test_ids_and_a_maps_own_tags_make_no_field(read, column):
    assert read(column, "12")[0] is None


@pytest.mark.parametrize("column", ["indoor", "level", "height", "building", "roof_shape"])
def test_a_map_has_more_tags_of_its_own(town_of, column):
    assert list(town_of({"inns.csv": f"osm_id,name,{column}\n1,Oak,yes\n"}).schema["inn"].fields) == ["name"]


@pytest.mark.parametrize(
    ("column", "cells", "odd"),
    [
        ("rate", ["£1", "£2", "ask"], "ask"),
        ("rate", ["£1", "£2", "€3"], "€3"),
        ("walk", ["1 km", "2 km", "500 m"], "500 m"),
    ],
)
def test_the_cell_that_keeps_a_column_from_being_numbers_is_named(read, caplog, column, cells, odd):
    assert read(column, *cells)[0].kind is not Kind.NUMBER
    assert f'row 3, column "{column}": "{odd}" is not a number like the others' in caplog.text


def test_a_number_among_words_is_no_cause_for_a_warning(read, caplog):
    read("surface", "clay", "grass", "3G")
    assert "number" not in caplog.text.replace("a_number", "")


def test_a_price_is_per_ticket_but_not_in_multiwoz(sample, cambridge):
    labels = [town.schema["train"].fields["price"].label for town in (sample, cambridge)]
    assert labels == ["price per ticket", "price"]


def test_a_yes_with_more_to_say_is_a_yes_unless_it_has_a_reservation(read):
    cells = ["Yes - on leads", "Yes (£4)", "Yes, garden only"]
    assert read("dogs", *cells)[1] == [("yes",), ("yes",), ("yes, garden only",)]


def test_a_list_or_html_in_a_cell_is_read_as_its_words(read):
    assert read("amenities", '["Wifi", "Caf\\u00e9"]')[1] == [("Wifi", "Café")]
    assert read("description", "<p>A keep &amp; moat.<br>Free tours.</p>")[1] == [
        ("A keep & moat. Free tours.",)
    ]


def test_replies_leave_out_the_html_in_a_name(town_of):
    town = town_of({"inns.csv": "name,area\n<b>Oak</b> B&amp;B,north\nElm & Co,east\n"})
    assert list(town.schema["inn"].name.spellings.values()) == ["Oak B&B"]


def test_flags(read):
    cells = ["TRUE", "only", "designated", "No", "limited", "NA", None]
    assert read("wheelchair", *cells)[1] == [("yes",)] * 3 + [("no",), ("limited",), None, None]


@pytest.mark.parametrize(
    ("column", "cells", "config", "unit", "amounts"),
    [
        ("price", ["£1,200", "£ 3.50"], "", "£{}", [1200, 3.5]),
        ("price", ["12,50 €"], "", "{} €", [12.5]),
        ("price", [12], 'locale = "en_US"', "${}", [12]),
        ("hourly rate", ["£1.50", "£2.20", "80p"], "", "£{}", [1.5, 2.2, 0.8]),
        ("price", ["$2", "80c", "75¢"], "", "${}", [2, 0.8, 0.75]),
        ("price", ["1,50 €", "80 cents"], "", "{} €", [1.5, 0.8]),
        ("price", ["£1/hr", "80p/hr"], "", "£{}/hr", [1, 0.8]),
        ("Price (€)", ["1.50", "80c"], "", "€{}", [1.5, 0.8]),
        ("price", [12], "", "{}", [12]),
        ("Price (£)", [12], "", "£{}", [12]),
        ("Length (km)", ["2.5"], "", "{} km", [2.5]),
        ("stars", ["4*", "3-star", "★★"], "", "{} stars", [4, 3, 2]),
        ("fee", ["1 pound", "2 pounds", "free"], "", "{} pounds", [1, 2, 0]),
    ],
)
def test_units_come_from_the_cells_the_heading_or_the_locale(read, column, cells, config, unit, amounts):
    field, values = read(column, *cells, config=config)
    assert (field.unit, values) == (unit, [(amount,) for amount in amounts])


@pytest.mark.parametrize(
    ("cells", "cheap"),
    [(["£££", "£", "££"], "£"), (["££", "£££"], "££"), (["luxury", "budget"], "budget"), (["3", "1"], "1")],
)
def test_the_lowest_price_range_is_cheap(read, cells, cheap):
    field, _ = read("price_range", *cells)
    assert field.ranks[0] == cheap
    assert [value for value, aliases in field.aliases.items() if "cheap" in aliases] == [cheap]


def test_spellings_of_one_value_are_merged_and_tags_are_said_as_words(read):
    field, values = read("cuisine", "Ice cream, thai", "ice_cream", "ice_cream;Thai", "thai")
    assert values == [("ice_cream", "thai"), ("ice_cream",), ("ice_cream", "thai"), ("thai",)]
    assert field.spellings == {"ice_cream": "ice cream", "thai": "Thai"}


def test_an_export_from_openstreetmap(town_of, caplog):
    export = (
        "name,alt_name,amenity,addr:housenumber,addr:street,phone,contact:phone,stars,cuisine,cuisine_1\n"
        "Da Ugo,Ugo's,restaurant,8,Via Roma,,+39 06 1,4S,pizza,fish\n"
        ",,restaurant,,,,,,,\n"
        "Zio,,restaurant,,,+39 06 2,,3,,\n"
    )
    town = town_of({"restaurants.csv": export, "town.toml": 'locale = "it_IT"'})
    assert town.rows("restaurant")[0].facts == {
        "name": ("Da Ugo",),
        "cuisine": ("pizza", "fish"),
        "addr:street": ("Via Roma",),
        "address": ("Via Roma 8",),
        "phone": ("+39 06 1",),
    }
    assert town.schema["restaurant"].name.aliases == {"Da Ugo": ("Ugo's",)}
    assert "skipped 1 of the restaurants for having no name" in caplog.text
    assert re.search('row 2, column "stars": .* found "4S"; it is taken as unknown', caplog.text)


@pytest.mark.parametrize(
    ("file", "key", "plural"),
    [
        ("sports_centres.csv", "sports_centre", "sports centres"),
        ("Libraries.csv", "library", "libraries"),
        ("fenton_libraries.csv", "fenton_library", "libraries"),
        ("churches.csv", "church", "churches"),
        ("campus.csv", "campus", "campuses"),
        ("police.csv", "police", "police stations"),
        ("bike-hire.csv", "bike_hire", "bike hire shops"),
    ],
)
def test_a_files_name_gives_the_domain(town_of, file, key, plural):
    assert town_of({file: "name\nA\n"}).schema[key].plural == plural


@pytest.mark.parametrize("heading", ["Library", "Library name", "Branch Name", "TITLE"])
def test_the_column_of_names_is_found(town_of, heading):
    assert town_of({"libraries.csv": f"Ward,{heading}\nNorth,Hale\n"}).rows("library")[0].name == "Hale"


@pytest.mark.parametrize(("to", "config"), [("", ""), ("Isle", 'domains.ferry.private = ["To"]')])
def test_a_timetable_that_lacks_a_part_of_every_journey_says_which(town_of, to, config):
    ferries = f"Service,From,To,Day,Departs,Arrives\nF1,Quay,{to},Mon,09:05,09:40\n"
    with pytest.raises(ConciergeError, match='needs each journey\'s "destination"'):
        town_of({"ferries.csv": ferries, "town.toml": config})


@pytest.mark.parametrize("day", ["Mon", "Mon.", "MONDAY"])
def test_a_spreadsheet_of_journeys_is_a_timetable(town_of, day):
    town = town_of(
        {"ferries.csv": f"Service,From,To,Day,Departs,Arrives\nF1,Quay,Isle,{day},9:05 pm,21:40:00\n"}
    )
    [row] = town.find("ferry", {"Day": exactly("2026-01-05")})
    assert (town.schema["ferry"].shape, row.key) == (
        Shape.TIMETABLE,
        "ferry/f1/monday/quay/isle/21:05/21:40/1",
    )


@pytest.mark.parametrize("column", ["address", "id", "location"])
def test_a_row_keeps_its_key_whatever_becomes_of_the_others(town_of, column):
    def keys(records):
        return {row.record[column]: row.key for row in town_of({"inns.json": records}).rows("inn")}

    chain = [{"name": "Chain", column: f"52.{number}, 0.1"} for number in range(6)]
    all_keys = keys(chain)
    assert len(set(all_keys.values())) == len(chain)
    for size in (1, 3, 6):
        assert keys(random.Random(size).sample(chain, size)).items() <= all_keys.items()
