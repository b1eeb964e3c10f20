import pytest

from service.database.plain_hours import to_english, to_notation, with_days_joined
from service.schema import OpenAt

FRIDAY, SATURDAY, SUNDAY, CHRISTMAS = "2026-01-09", "2026-01-10", "2026-01-11", "2026-12-25"


@pytest.mark.parametrize(
    ("hours", "date", "time", "is_open"),
    [
        ("Mo-Fr 09:00-17:00", FRIDAY, "09:00", True),
        ("Mo-Fr 09:00-17:00", FRIDAY, "17:00", False),
        ("Mo-Fr 09:00-17:00", SATURDAY, None, False),
        ("Mo-Fr 09:00-17:00; PH off", CHRISTMAS, "10:00", False),
        ("Sa 22:00-03:00", SUNDAY, "02:00", True),
        ("Sa 22:00-03:00", SUNDAY, None, False),
        ("24/7", SUNDAY, None, True),
        ("Fri 10pm to 4am, Sat 10pm to 2am", SATURDAY, "03:00", True),
        ("from 12:00 to 22:00 every day", FRIDAY, "04:00", False),
        ("sunrise-sunset", FRIDAY, "07:30", None),
        ("Mo-Su 18:00+", FRIDAY, "23:30", None),
        ('"by appointment"', FRIDAY, "10:00", None),
        ("daily from 9 a.m. to 5 p.m. except in term", FRIDAY, "10:00", None),
        ("Sa 19:00-24:00;Mo-Fr", FRIDAY, "01:00", None),
        ("Sa 19:00-24:00;Mo-Fr", SATURDAY, "20:00", True),
        ("12:00-15:00; Mo-Sa", SUNDAY, "13:00", None),
        ('Mo-Fr 09:00-17:00 || "by appointment"', SATURDAY, "10:00", None),
        ('Mo-Fr 09:00-17:00 || "by appointment"', FRIDAY, "10:00", True),
        ("9 to 5", FRIDAY, "23:00", False),
        ("9:00-5:00", FRIDAY, "23:00", False),
        ("9 to 5", FRIDAY, None, None),
        ("Mo-Sa", FRIDAY, "04:00", None),
        ("24/7", "friday", None, None),
        ("24/7", "9999-12-31", None, None),
        ("", FRIDAY, None, None),
    ],
)
def test_open_closed_or_unknown(town_of, hours, date, time, is_open):
    town = town_of({"bars.json": [{"name": "Tap", "hours": hours}], "town.toml": 'locale = "en_GB"'})
    when = OpenAt(date, time)
    assert town.is_open(town.rows("bar")[0], when) is is_open
    assert len(town.find("bar", {"hours": when})) == (is_open is True)


def test_a_days_hours_run_past_midnight_and_unreadable_ones_are_gaps(town_of):
    town = town_of({"bars.csv": 'name,hours\nTap,"Fr,Sa 12:00-14:00,19:00-02:00"\nKeg,ask at the door\n'})
    tap, keg = town.rows("bar")
    assert town.hours(tap, SATURDAY) == [("12:00", "14:00"), ("19:00", "26:00")]
    assert (town.hours(tap, SUNDAY), town.hours(keg, SUNDAY)) == ([], None)
    assert town.has_gaps("bar", "hours")


@pytest.mark.parametrize(
    ("english", "notation"),
    [
        ("Mon-Tue 9am-5:30pm", "Mo 09:00-17:30, Tu 09:00-17:30"),
        ("it opens on sunday from 2:00 p.m. to midnight", "Su 14:00-24:00"),
        ("Sun 9:00-12:00 and 13:00-17:00", "Su 09:00-12:00,13:00-17:00"),
        ("Sun 10:00-12:00", None),
        ("Fri 10:00-17:00; Sat 2:00-5:00", None),
        ("Sat 09:00-12:00 and 13:00-17:00; Sun closed", "Sa 09:00-12:00,13:00-17:00"),
        ("Sat 9 to 5", "Sa 09:00-17:00"),
        ("Sat 09:00-5:00", "Sa 09:00-17:00"),
        ("Sat 2 to 5 pm", "Sa 14:00-17:00"),
        ("Sat 7-2am", "Sa 19:00-02:00"),
        ("Fri 8.30-5.30, Sat 9-12 and 2-4", "Fr 08:30-17:30, Sa 09:00-12:00,14:00-16:00"),
        ("Sat 9am-5pm, Sun by appointment", "Sa 09:00-17:00, Su unknown"),
        ("Sat 9am-5pm. Closed on bank holidays", "Sa 09:00-17:00; PH off"),
        ("Sat 0900 - 1300", "Sa 09:00-13:00"),
        ("Sat 7 to 11", None),
        ("Sat 10 to 2", None),
        ("Sat 7am to 9", None),
        ("daily 9am-5pm, Sunday 10am-4pm", None),
        ("from may to september", None),
    ],
)
def test_english_is_read_only_where_it_is_plain(english, notation):
    assert to_notation(english) == notation


def test_notation_is_said_in_english():
    assert (
        to_english("Mo-Fr 09:00-17:00;Su,PH off")
        == "Monday to Friday 09:00 to 17:00; Sunday, public holidays closed"
    )


def test_a_column_for_each_day_makes_the_hours(town_of):
    days = "Monday,Tuesday,Wednesday,Thursday,Friday,Saturday"
    town = town_of(
        {"libraries.csv": f"name,{days}\nHale,{'9am-5pm,' * 4}Closed,10am-1pm\nSale,{'9am-5pm,' * 5}\n"}
    )
    hale, sale = town.rows("library")
    assert list(town.schema["library"].fields) == ["name", "hours"]
    assert (town.hours(hale, FRIDAY), town.hours(hale, SATURDAY)) == ([], [("10:00", "13:00")])
    assert town.hours(sale, SATURDAY) is None


@pytest.mark.parametrize(
    ("hours", "said"),
    [
        ("Monday 9-17:30; Tuesday 09:00-17:30; Wednesday 9-17:30", "Monday to Wednesday 9-17:30"),
        ("Friday 9am-1pm; Saturday Closed; Sunday closed", "Friday 9am-1pm; Saturday and Sunday Closed"),
        ("Monday 9am-5pm; Wednesday 9am-5pm", "Monday 9am-5pm; Wednesday 9am-5pm"),
    ],
)
def test_days_in_a_row_with_equal_hours_are_said_together(hours, said):
    assert with_days_joined(hours) == said


@pytest.mark.parametrize(
    ("config", "date", "is_open"),
    [
        ('locale = "en_GB"', "2027-01-01", False),
        ('locale = "en_GB"', "2027-03-29", None),  # Easter Monday, on which Scotland works
        ('locale = "en_GB"', "2027-03-30", True),
        ('locale = "en_GB"\nregion = "ENG"', "2027-03-29", False),
        ('locale = "en_GB"\nregion = "ENG"', "2027-08-30", False),
        ('locale = "en_GB"\nregion = "SCT"', "2027-08-30", True),
        ('locale = "en_US"', "2027-07-05", False),
        ('timezone = "Europe/Rome"', "2027-06-02", False),
        ("", "2027-01-01", True),
    ],
)
@pytest.mark.parametrize("hours", ["Mo-Fr 09:00-17:00; PH off", "Mo-Su 09:00-17:00; Su,PH off"])
def test_public_holidays(town_of, hours, config, date, is_open):
    town = town_of({"bars.json": [{"name": "Tap", "hours": hours}], "town.toml": config})
    assert town.is_open(town.rows("bar")[0], OpenAt(date, "10:00")) is is_open
    assert len(town.find("bar", {"hours": OpenAt(date)})) == (is_open is True)
