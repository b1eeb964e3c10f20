"""Opening hours from a column of opening times and one of closing times."""

import pytest

from service.schema import Kind, OpenAt

MONDAY, SUNDAY = "2027-05-03", "2027-05-09"


@pytest.fixture
def court(town_of):
    """The town and its one row."""

    def court(headings, cells):
        town = town_of({"courts.csv": f"name,{headings}\nOak,{cells}\n"})
        return town, town.rows("court")[0]

    return court


@pytest.mark.parametrize(
    ("headings", "cells", "said"),
    [
        ("Opens,Closes", "07:00,22:00", "07:00 to 22:00"),
        ("Opening time,Closing time", "7am,10.30pm", "07:00 to 22:30"),
        ("Opening times,Closing times", "09:00:00,17:00:00", "09:00 to 17:00"),
        ("open,close", "18:00,midnight", "18:00 to 24:00"),
        ("From,To", "10:00,12:00", "10:00 to 12:00"),
        ("Opens,Closes", "7:00,11:00", "from 7:00 until 11:00"),
        ("Opens,Closes,Days", "10:00,12:00,Mon-Fri", "Monday to Friday 10:00 to 12:00"),
        ("Opens,Closes,Open days", "9am,5pm,Tue/Sat", "Tuesday, Saturday 09:00 to 17:00"),
    ],
)
def test_they_make_one_field(court, headings, cells, said):
    town, row = court(headings, cells)
    _, field = town.schema["court"].fields.values()
    assert (field.kind, field.spellings.get(row.value(field), row.value(field))) == (Kind.HOURS, said)


@pytest.mark.parametrize(
    ("headings", "cells"),
    [("Opens,Closes", "March,October"), ("From,To", "4.50,9.30"), ("Open,Close", "y,n")],
)
def test_other_cells_make_no_hours(court, headings, cells):
    assert court(headings, cells)[1].facts.keys() == {"name", *headings.split(",")}


def test_without_days_no_day_is_vouched_for(court):
    town, row = court("Opens,Closes", "07:00,22:00")
    assert [town.is_open(row, OpenAt(SUNDAY, time)) for time in (None, "10:00", "23:00")] == [
        None,
        None,
        False,
    ]
    found = [len(town.find("court", {"hours": OpenAt(SUNDAY, time)})) for time in (None, "10:00", "23:00")]
    assert found == [0, 1, 0]


def test_a_column_of_days_settles_them(court):
    town, row = court("Opens,Closes,Days", "18:00,02:00,weekdays")
    asked = [(MONDAY, "19:00"), (MONDAY, "17:00"), ("2027-05-08", "01:00"), (SUNDAY, "19:00")]
    assert [town.is_open(row, OpenAt(*each)) for each in asked] == [True, False, True, False]


WEEK = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


@pytest.mark.parametrize(
    "pair",
    ["{0:.3} Open,{0:.3} Close", "{0} opening,{0} closing", "open_{0:.3},close_{0:.3}", "{0} from,{0} to"],
)
def test_a_pair_of_columns_for_each_day(court, pair):
    town, row = court(",".join(map(pair.format, WEEK)), "9am,5pm," * 5 + "10:00,12:00,Closed,")
    assert row.facts.keys() == {"name", "hours"}
    asked = [(MONDAY, "16:00"), (MONDAY, "18:00"), ("2027-05-08", "11:00"), (SUNDAY, "11:00")]
    assert [town.is_open(row, OpenAt(*each)) for each in asked] == [True, False, True, False]


@pytest.mark.parametrize("sunday", [",", "10:00,", ",16:00", "2:00,5:00"])
def test_a_doubtful_pair_is_not_taken_for_closed(court, sunday):
    town, row = court(",".join(map("{0} open,{0} close".format, WEEK)), "9am,5pm," * 6 + sunday)
    assert town.is_open(row, OpenAt(SUNDAY, "18:00")) is None


def test_a_day_whose_whole_column_is_blank_is_not_taken_for_closed(court):
    town, row = court(",".join(WEEK), "9am-5pm," * 6)
    assert town.is_open(row, OpenAt(SUNDAY, "11:00")) is None


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("Mon - Fri,Sat,Sun", "9-5,10am-1pm,Closed"),
        ("hours_mon_fri,hours_sat,hours_sun", "09:00-17:00,10:00-13:00,closed"),
        ("Weekday hours,Saturday hours", "9am-5pm,10am-1pm"),
        ("working hours", "Mo-Fr 09:00-17:00; Sa 10:00-13:00"),
        ("Surgery hours", "Mon-Fri 9am-5pm; Sat 10am-1pm"),
    ],
)
def test_hours_are_known_by_their_cells_whatever_the_heading(court, headings, cells):
    town, row = court(headings, cells)
    asked = [(MONDAY, "16:00"), (MONDAY, "23:00"), ("2027-05-08", "11:00"), (SUNDAY, "11:00")]
    assert [town.is_open(row, OpenAt(*each)) for each in asked] == [True, False, True, False]


def test_a_row_for_each_day_makes_one_venue(town_of):
    rows = "Oak,north,Monday,09:00,17:00\nOak,north,Sunday,10:00,13:00\nOak,south,Monday,08:00,16:00\n"
    town = town_of({"courts.csv": f"name,area,day,open,close\n{rows}"})
    hours = [[town.hours(row, day) for day in (MONDAY, SUNDAY)] for row in town.rows("court")]
    assert hours == [[[("09:00", "17:00")], [("10:00", "13:00")]], [[("08:00", "16:00")], []]]
