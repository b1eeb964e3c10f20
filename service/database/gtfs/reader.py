"""Reads a feed's zip."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from service.database.budget import Budget
from service.database.domains import ReadDomain
from service.database.field_index import FieldIndex
from service.database.formats.cells import as_text
from service.database.formats.files import open_zip
from service.database.gtfs import journeys
from service.database.gtfs.calendar import Calendar
from service.database.gtfs.calls import Door, read_calls
from service.database.gtfs.clocks import Clocks
from service.database.gtfs.fares import Fares
from service.database.gtfs.feed import Feed, checked_zone
from service.database.gtfs.network import TransitNetwork, Trip
from service.database.gtfs.schedule import Schedule
from service.database.gtfs.stations import Stations, short_names
from service.database.text import fold, quote
from service.errors import ConciergeError
from service.schema import NO, YES, Field, Kind, Role, Shape
from service.schema.config import DomainConfig
from service.schema.usual import make_domain, usual_column

_FLAGS = {"1": YES, "2": NO}
_BUS = "3"
_BETWEEN_ENDS = re.compile(r" (?:[-\u2013\u2014]|<?-?>|to) ")
# Each field that a trip has, with its attribute of `Trip`.
_OF_TRIPS = (
    (Field(journeys.NAME, Kind.NAME, "line", words=("route", "number", "id")), "name"),
    (Field("wheelchair", Kind.FLAG, "wheelchair access", words=("wheelchair", "accessible")), "wheelchair"),
    (Field("bikes", Kind.FLAG, "room for bikes", words=("bike", "bikes", "bicycle")), "bikes"),
    (Field("headsign", Kind.TEXT, "direction", words=("towards", "final stop", "terminus")), "headsign"),
)


def read_gtfs(key: str, path: Path, config: DomainConfig, budget: Budget) -> ReadDomain:
    with open_zip(path) as archive:
        feed = Feed(path, archive, budget)
        with feed.rows("agency", ("agency_timezone",), ("agency_id",)) as rows:
            zone, agency = next(rows, ("", ""))
            zone = checked_zone("agency_timezone", zone)
        calendar, stations = Calendar(feed), Stations.read(feed, zone)
        routes, modes = _read_routes(feed, config, agency)
        numbers, trips = _read_trips(feed, calendar, routes, config.noun or key.replace("_", " "))
        calls, on_demand = read_calls(feed, numbers, stations.stops)
        latest = int(max(calls.arrives.max(), calls.departs.max()))
        clocks = Clocks(zone, stations.timezones, calendar.first, latest)
        network = TransitNetwork(calendar, stations, trips, calls, Fares.read(feed), clocks)

    of_trips = {column.field.key: column for column in _trip_columns(trips)}
    name, *others = (column.field for column in of_trips.values())
    fields = _configured(path, [name, *_journey_fields(network, config), *others], config)
    domain = make_domain(key, config, Shape.TIMETABLE, fields)
    notes = []
    if _BUS in modes and key == "train":
        notes.append(f"{path} has buses, which replies will call trains; give them a domain in town.toml")
    if on_demand:
        notes.append(
            f"{path}: passed over the calls on demand of {on_demand:,} trips, as they have no set time"
        )
    settled = msgspec.structs.replace(
        config, file=path.name, noun=domain.noun, plural=domain.plural, booking=tuple(domain.details)
    )
    schedule = Schedule(domain, network, of_trips)
    return ReadDomain(schedule, settled, notes, timezone=zone, dates=(calendar.first, calendar.last))


def _read_routes(
    feed: Feed, config: DomainConfig, agency: str
) -> tuple[dict[str, tuple[str, str] | None], set[str]]:
    """Each route's agency and name, or None if `where` leaves it out; and the types of those kept."""
    wanted = [{*map(as_text, each if isinstance(each, tuple) else (each,))} for each in config.where.values()]
    routes: dict[str, tuple[str, str] | None] = {}
    modes = set()
    optional = ("route_type", "agency_id", "route_short_name", "route_long_name")
    with feed.rows("routes", ("route_id", *config.where), optional) as rows:
        for route, *chosen, mode, owner, short, long in rows:
            name = as_text(short or long or route)
            routes[route] = None
            if all(each in values for each, values in zip(chosen, wanted, strict=True)):
                routes[route] = owner or agency, f"route {name}" if len(name) <= 3 else name
                modes.add(mode)
    return routes, modes


def _read_trips(
    feed: Feed, calendar: Calendar, routes: Mapping[str, tuple[str, str] | None], noun: str
) -> tuple[dict[str, int | None], list[Trip]]:
    numbers: dict[str, int | None] = {}
    trips: list[Trip] = []
    optional = ("trip_short_name", "trip_headsign", "wheelchair_accessible", "bikes_allowed")
    with feed.rows("trips", ("trip_id", "route_id", "service_id"), optional) as rows:
        for trip, route, service, short, headsign, wheelchair, bikes in rows:
            numbers[trip] = None
            # A service that no calendar lists never runs.
            if (line := routes[route]) and service in calendar.services:
                numbers[trip] = len(trips)
                flags = _FLAGS.get(wheelchair, ""), _FLAGS.get(bikes, "")
                owner, towards = line[0], as_text(headsign)
                name = as_text(short) or _directed(line[1], towards, noun)
                trips.append(Trip(trip, calendar.services[service], owner, route, name, towards, *flags))
    return numbers, trips


def _directed(route: str, headsign: str, noun: str) -> str:
    """A route named for its ends, "Abbey - Castle", runs both ways, so its name alone would mislead."""
    if not _BETWEEN_ENDS.search(route):
        return route
    towards = re.sub(r"(?i)^(?:to|towards) | via .*", "", headsign)
    return f"the {towards}-bound {noun}" if towards else f"{route} line"


def _trip_columns(trips: Sequence[Trip]) -> Iterator[FieldIndex]:
    for field, attribute in _OF_TRIPS:
        cells = {number: (value,) for number, trip in enumerate(trips) if (value := getattr(trip, attribute))}
        if cells:
            yield FieldIndex(field, len(trips), list(cells), list(cells.values()))


def _journey_fields(network: TransitNetwork, config: DomainConfig) -> Iterator[Field]:
    names = network.stations.names
    aliases = short_names([name for name, count in zip(names, network.call_counts, strict=True) if count])
    spelt = {fold(name): name for name in names}
    # A station is called the same at either end of a journey.
    for end in config.fields.keys() & {journeys.ORIGIN, journeys.DESTINATION}:
        for name, given in config.fields[end].aliases.items():
            station = spelt.get(fold(name), name)
            aliases[station] = (*aliases.get(station, ()), *given)
    for key in journeys.KEYS:
        usual = usual_column(key, is_journey=True)
        kind = Kind(usual.kinds[0])
        unit = network.fares.unit if key == journeys.PRICE and network.fares else usual.unit or "{}"
        others = aliases if kind is Kind.PLACE else {}
        yield Field(key, kind, usual.label or key, usual.role, usual.words, others, unit=unit)
    calls = network.calls
    if calls.is_estimate.any() or max(calls.pickup.max(), calls.drop_off.max()) > Door.SHUT:
        yield Field(journeys.CAVEAT, Kind.TEXT, "caveat", Role.CAVEAT)


def _configured(path: Path, fields: Sequence[Field], config: DomainConfig) -> list[Field]:
    by_key = {field.key: field for field in fields}
    if config.private_columns:
        raise ConciergeError(f"{path}: a timetable has no private columns")
    for key, settings in config.fields.items():
        if key not in by_key:
            raise ConciergeError(f"{path} has no field {quote(key)}; it has {', '.join(by_key)}")
        field = by_key[key]
        by_key[key] = replace(
            field, label=settings.label or field.label, words=(*settings.words, *field.words)
        )
    return list(by_key.values())
