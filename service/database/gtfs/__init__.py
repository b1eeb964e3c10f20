"""A timetable in GTFS, as https://gtfs.org/documentation/schedule/reference/ lays it down."""

from service.database.gtfs.reader import read_gtfs

__all__ = ["read_gtfs"]
