"""Capacities, lengths and staff, as town.toml and the columns give them."""

import msgspec
import pytest

from service.database.folder import read_folder
from service.errors import ConciergeError
from service.schema.config import parse_config
from tests.booking.towns import small_town, write_town
from tests.processes import run_concierge


@pytest.mark.parametrize(
    ("cell", "minutes"),
    [("45", 45), ("45 mins", 45), ("1 hr", 60), ("1.5 hours", 90), ("1h30", 90), ("01:15:00", 75), ("", 60)],
)
def test_a_length_is_read_as_people_write_it(cell, minutes):
    (row,) = small_town(**{"45 min": cell}).named("service", "haircut")
    assert row.limits.minutes == minutes


def test_a_bare_number_under_a_heading_of_hours_is_hours():
    town = small_town(**{"45 min": "0.75", "duration": "length (hours)"})
    assert [row.limits.minutes for row in town.rows("service")] == [45, 90]


def test_a_private_column_can_give_the_capacity():
    town = small_town(
        **{"[domains.restaurant.a": '[domains.restaurant]\nprivate = ["seats"]\n[domains.restaurant.a'}
    )
    (row,) = town.named("restaurant", "fig")
    assert (row.limits.capacity, "seats" in row.record) == (4, False)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("Greek,4", "Greek,lots", 'row 3, column "seats": expected a whole number'),
        ("45 min", "45-60 min", 'row 2, column "duration": expected a length'),
        ('"seats"', '"chairs"', 'no column "chairs"'),
        ("minutes = 90", "minutes = 0", "minutes"),
        ("minutes = 90", "length = 90", "`length` is not a setting"),
        ('"rooms"', '"beds"', "choose from bookings, people, rooms"),
        ('with = "stylist"', 'with = "barber"', "`with` must name another domain"),
        ('["date", "time"]', '["date"]', 'unless `booking` has "time"'),
    ],
)
def test_a_limit_that_cannot_be_kept_stops_the_start(old, new, complaint):
    with pytest.raises(ConciergeError, match=complaint):
        small_town(**{old: new})


def test_the_settings_that_are_written_out_keep_the_limits(tmp_path):
    config = read_folder(write_town(tmp_path)).config
    again = parse_config(msgspec.toml.encode(config).decode()).domains
    assert (again["service"].staff, again["restaurant"].availability.capacity) == ("stylist", "seats")


def test_the_check_shows_the_limits(tmp_path):
    printed = run_concierge(tmp_path, "check", str(write_town(tmp_path))).stdout
    assert "Capacity in people: 2 to 6; a booking lasts 90 minutes" in printed
    assert "Has no capacity; a booking lasts 45 to 90 minutes; each takes one stylist" in printed
