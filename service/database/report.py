"""What was made of a town's files: in words for the operator, and as a town.toml."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import count
from pathlib import Path

import msgspec

from service.database.columns.privacy import table_header
from service.database.domains import ReadDomain
from service.database.folder import ReadTown
from service.database.holidays import regions_of
from service.database.hours import has_holidays, has_no_days, is_understood
from service.database.layout import CONFIG
from service.database.row import Row
from service.database.text import quote
from service.database.town import Town
from service.errors import ConciergeError
from service.schema import YES, Between, Domain, Field, Kind, Role, Shape, Value
from service.schema.constraints import exactly
from service.schema.usual import singular

_WIDTH = 120
_EXAMPLES = 4
_MESSAGES = 3


def report(read: ReadTown) -> str:
    town, config = read.town, read.config
    zone = f"{town.timezone}, from {read.zone_source}" if read.zone_source else unknown_zone(town)
    locale = town.locale + " (not set in town.toml)" * (not config.locale)
    lines = [town.name, f"  Time zone: {zone}", f"  Locale: {locale}", f"  Contact: {town.contact or 'none'}"]
    lines.append(f"  FAQ: {len(town.faq):,} answers")
    for each in read.domains.values():
        lines += ["", *_describe(town, each)]
    if read.notes:
        lines += ["", "Skipped or doubtful:", *(f"  {note}" for note in read.notes)]
    messages = [
        message for domain in town.schema.values() for message in [*_messages(town, domain)][:_MESSAGES]
    ]
    return "\n".join([*lines, "", "Try:", *(f"  {message}" for message in messages)])


def unknown_zone(town: Town) -> str:
    line = 'timezone = "Europe/London"'
    return f"{town.timezone}, which is only this computer's. Add a line such as {line} to {CONFIG}"


def save_config(read: ReadTown, folder: Path) -> str:
    """Says what it did. An earlier file's settings carry over, but its comments do not, so it is kept."""
    content = msgspec.toml.encode(read.config)
    path = next((each for each in folder.iterdir() if each.name.lower() == CONFIG), folder / CONFIG)
    names = (path.with_name(f"{CONFIG}.{number}.bak") for number in count(1))
    backup = next(name for name in names if not name.exists()) if path.exists() else None
    try:
        if backup:
            backup.write_bytes(path.read_bytes())
        path.write_bytes(content)
    except OSError as error:
        raise ConciergeError(f"cannot write {path}: {error.strerror}") from error
    return f"Wrote {path}." + (f" The one before is now {backup.name}." if backup else "")


def _describe(town: Town, read: ReadDomain) -> Iterator[str]:
    domain = read.index.domain
    rows = town.rows(domain.key)
    size = "booked only" if domain.shape is Shape.SERVICE else f"{len(rows):,} {domain.plural}"
    yield f"{domain.key}: {size}" + (f", from {read.config.file}" if read.config.file else "")
    if read.dates:
        first, last = read.dates
        yield f"  Runs from {first} to {last}" + ", which is past" * (last < date.today())
    yield f"  A booking asks for: {', '.join(domain.required)}" if domain.details else "  Cannot be booked"
    if domain.availability:
        yield f"  {_limits(domain, rows)}"
    yield "  Visitors can ask for these, and search by all but text:"
    fields = domain.fields.values()
    described = [(each.key, each.kind, each.role.replace(Role.OTHER, ""), _phrase(each)) for each in fields]
    widths = [max(map(len, column)) for column in zip(*described, strict=True)]
    for field, cells in zip(fields, described, strict=True):
        known = "" if read.dates or not rows else f"{sum(field.key in row.facts for row in rows):,}"
        examples = ", ".join(_written(field, each) for each in town.values(domain.key, field.key)[:_EXAMPLES])
        what = "  ".join(map(str.ljust, cells, widths))
        line = f"    {what}  {known:>{len(f'{len(rows):,}')}}  {examples}"
        yield line.rstrip() if len(line) <= _WIDTH else f"{line[: _WIDTH - 1]}…"
    for field in fields:
        if field.kind is Kind.HOURS:
            yield from _hours(town, domain, field)
    if domain.shape is Shape.VENUES:
        yield from _guesses(read)
        yield f"  With coordinates: {sum(row.position is not None for row in rows):,}"
    others = {
        "API clients also see": read.unused,
        "Private": read.config.private_columns,
        "Held back": read.held_back,
    }
    for title, columns in others.items():
        if columns:
            yield textwrap.fill(
                f"{title}: {', '.join(columns)}", _WIDTH, initial_indent="  ", subsequent_indent="    "
            )


def _guesses(read: ReadDomain) -> Iterator[str]:
    """What changes which rows are offered or booked, with the line that would undo it."""
    domain, rows = read.index.domain, read.index.rows
    if dates := domain.dates:
        coming = len(read.index.find({dates.key: Between(str(date.today()))}, None, None))
        header = table_header("domains", domain.key, "fields", dates.key)
        yield f'  Events, of which {coming:,} are to come. If they are none, put kind = "text" under {header}'
    if domain.details and (count := sum(not row.is_bookable for row in rows)):
        yield f"  Rows that take no bookings: {count:,}"
    amounts = [key for key in domain.keys(Role.PRICE) if domain.fields[key].kind is Kind.NUMBER]
    if amounts[1:]:
        header = table_header("domains", domain.key, "fields", amounts[0])
        yield f'  The main price is {quote(amounts[0])}. For another, put role = "other" under {header}'


def _phrase(field: Field) -> str:
    """How a reply uses the label."""
    if field.kind is Kind.FLAG:
        return f"with {field.label}"
    head = re.split(" (?:of|for|per) ", field.label)[0]
    if singular(head) == head:
        return f"the {field.label} is"
    is_count = field.kind is Kind.NUMBER and field.unit == "{}"
    return f"the number of {field.label} is" if is_count else f"the {field.label} are"


def _hours(town: Town, domain: Domain, field: Field) -> Iterator[str]:
    counts = Counter(str(text) for row in town.rows(domain.key) for text in row.facts.get(field.key, ()))
    unread = [text for text in counts if not is_understood(text)]
    understood = counts.total() - sum(counts[text] for text in unread)
    yield f"  Hours understood in full: {understood:,} of {counts.total():,}"
    for text in unread[:_EXAMPLES]:
        yield f"    not {quote(text)}" + ", which has no days" * has_no_days(text)
    if any(map(has_holidays, counts)) and not town.holidays.region:
        if not town.holidays.country:
            yield '  No day counts as a public holiday until town.toml has a line such as locale = "en_GB"'
        elif regions := regions_of(town.holidays.country):
            yield f'  Regional holidays are unknown without a line such as region = "{regions[0]}"'


def _written(field: Field, value: Value) -> str:
    if isinstance(value, str):
        return field.spellings.get(value, value)
    return field.unit.format(f"{value:.2f}" if field.role is Role.PRICE and value % 1 else f"{value:.15g}")


def _messages(town: Town, domain: Domain) -> Iterator[str]:
    rows = town.rows(domain.key)
    if not rows:
        return
    row, fields = rows[0], domain.fields.values()
    if domain.shape is Shape.TIMETABLE:
        origin, destination = (
            _written(field, row.facts[field.key][0])
            for field in fields
            if field.role in (Role.ORIGIN, Role.DESTINATION)
        )
        yield f"Are there any {domain.plural} from {origin} to {destination} tomorrow after 9am?"
        return
    for field in fields:
        if field.role in (Role.STYLE, Role.AREA) and (values := town.values(domain.key, field.key)):
            value = _written(field, values[0])
            wish = (
                f"{value} {domain.plural}"
                if field.role is Role.STYLE
                else f"{domain.plural} in {'the ' * value.islower()}{value}"
            )
            yield f"Show me {wish}"
            break
    else:
        yield f"What {domain.plural} are there?"
    flags = {
        each: len(town.find(domain.key, {each.key: exactly(YES)}))
        for each in fields
        if each.kind is Kind.FLAG
    }
    if (flag := max(flags, key=flags.__getitem__, default=None)) and flags[flag]:
        yield f"Which {domain.plural} have {flag.label}?"
    asked = (
        (each, field)
        for each in rows
        for field in fields
        if field.kind is Kind.TEXT and field.key in each.facts
    )
    if domain.name and (found := next(asked, None)):
        yield f"What is the {found[1].label} of {_written(domain.name, found[0].name)}?"


def _limits(domain: Domain, rows: Sequence[Row]) -> str:
    def spread(numbers: set[int]) -> str:
        return " to ".join(map(str, sorted({min(numbers), max(numbers)})))

    limits = [row.limits for row in rows if row.limits]
    capacities = [each.capacity for each in limits if each.capacity is not None]
    parts = ["Has no capacity"]
    if capacities and domain.availability:
        unlimited = f" ({len(limits) - len(capacities):,} with no limit)" * (len(capacities) < len(limits))
        parts = [f"Capacity in {domain.availability.counts}: {spread(set(capacities))}{unlimited}"]
    if domain.detail_for(Role.TIME) and not domain.detail_for(Role.NIGHTS):
        parts.append(f"a booking lasts {spread({each.minutes for each in limits})} minutes")
    if staff := domain.detail_for(Role.STAFF):
        parts.append(f"each takes one {staff.label}")
    return "; ".join(parts)
