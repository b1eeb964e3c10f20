"""What columns say together, or twice."""

import pytest

from service.errors import ConciergeError
from service.schema import YES, Role
from service.schema.constraints import exactly


@pytest.mark.parametrize(
    "address",
    [
        "5 Mill Lane, Fenton",
        "Ground Floor, Corn Exchange, Mill Road, Fenton",
        "5 Mill Lane, Fenton, Staffordshire",
        "5 Mill Lane, Fenton ST4 1AA",
        "Via Roma 5, 00100 Fenton",
    ],
)
def test_the_locality_follows_the_street(town_of, address):
    town = town_of(
        {"inns.csv": f'name,address\nOak,"{address}"\nElm,"1 High St, Hale"\nAsh,"2 High St, Hale"\n'}
    )
    assert town.rows("inn")[0].facts["locality"] == ("Fenton",)


def test_a_city_is_the_area_unless_it_tells_nothing_or_there_is_a_better(town_of):
    def area(cities, suburbs):
        cells = zip(cities, suburbs.ljust(len(cities)), strict=True)
        rows = "".join(f"Inn {n},{city},{suburb}\n" for n, (city, suburb) in enumerate(cells))
        field = (
            town_of({"inns.csv": f"name,addr:city,addr:suburb\n{rows}"}).schema["inn"].field_for(Role.AREA)
        )
        return field and field.key

    assert area("AAAAABBBBB", "") == area("AAAAABBBBB", "CD") == "addr:city"
    assert area("AAAAABBBBB", "CCCDDD") == "addr:suburb"
    assert area("AAAAAAAAAB", "") is None


def test_a_diet_in_several_columns_is_one_field(town_of):
    rows = "A,yes,,\nB,,vegan,\nC,,,thai;vegan\nD,no,vegan,\nE,,,thai\n"
    town = town_of({"inns.csv": f"name,diet:vegan,diet,cuisine\n{rows}"})
    assert "diet" not in town.schema["inn"].fields
    assert [row.name for row in town.find("inn", {"diet:vegan": exactly(YES)})] == ["A", "B", "C"]


def test_a_bars_cuisine_is_not_bar(town_of):
    town = town_of({"bars.csv": "name,cuisine\nTap,bar\nKeg,Bar;barbecue\n"})
    assert town.values("bar", "cuisine") == ("barbecue",)


def test_an_owners_mobile_is_not_the_phone_number(town_of):
    town = town_of({"inns.csv": "name,Owner mobile,Tel\nA,07700 900111,01632 960001\nB,07700 900112,\n"})
    assert town.schema["inn"].field_for(Role.PHONE).key == "Tel"


@pytest.mark.parametrize(
    "table", ["Cut,Salon\n£9,Snip\n£8,Trim\n", "id,Outfit,address\n1,Snip,1 High St\n2,Trim,2 High St\n"]
)
def test_names_under_an_unusual_heading(town_of, table):
    assert [row.name for row in town_of({"hairdressers.csv": table}).rows("hairdresser")] == ["Snip", "Trim"]


@pytest.mark.parametrize(
    "table",
    [
        "Person,wage\nAnn,9\nBob,8\n",
        "Plot,address\nA1,1 High St\nA2,2 High St\n",
        "Sort,area\nhair,N\nhair,S\n",
    ],
)
def test_other_first_columns_are_not_taken_for_names(town_of, table):
    with pytest.raises(ConciergeError, match="no column is known to name the rows"):
        town_of({"hairdressers.csv": table})
