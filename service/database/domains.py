"""A sheet as one domain: its fields, and its rows with their keys."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import chain

import msgspec

from service.database.budget import MARKED
from service.database.columns import privacy
from service.database.columns.fields import ReadField, read_field
from service.database.columns.survey import SheetContext, Survey, survey
from service.database.formats import cells
from service.database.formats.sheet import Sheet
from service.database.holidays import holidays_of
from service.database.limits import limited, read_limits
from service.database.rows import make_rows
from service.database.table import Index
from service.database.text import quote
from service.database.town import index
from service.schema import Domain, Kind, Role, Shape
from service.schema.config import DomainConfig, FieldConfig
from service.schema.usual import make_domain

# A map has hundreds of rare tags, and every field is one more that each message is weighed against.
_MAX_FIELDS = 48
_RARE = 0.03
_THIN = 0.25  # a suburb that so few rows give is a worse area than a city that the rest do


@dataclass(frozen=True, slots=True)
class ReadDomain:
    index: Index
    config: DomainConfig  # with what was inferred filled in
    notes: Sequence[str] = ()  # what was skipped
    unused: Sequence[str] = ()  # columns that only API clients see
    served: Sequence[str] = ()  # columns that some row has, and that clients see
    held_back: Sequence[str] = ()  # columns that nobody sees, though town.toml does not make them private
    timezone: str | None = None  # if the file gives one
    dates: tuple[date, date] | None = None  # the first and the last of a timetable that ends


def read_domain(key: str, sheet: Sheet, config: DomainConfig, context: SheetContext) -> ReadDomain:
    found = survey(sheet, key, config, context)
    name, *others = (
        read_field(found.sheet, each, context.is_multiwoz, context.town.locale)
        for each in (found.name, *found.columns)
    )
    fields = [_with_aliases(name, found), *_distinguished(_most_telling(others, found, config, key))]
    context.budget.spend(sheet.path, MARKED * sum(map(_marked_characters, fields)))
    shape = Shape.TIMETABLE if found.is_timetable else Shape.VENUES
    limits = read_limits(found.sheet, sheet, config)
    domain = limited(make_domain(key, config, shape, [each.field for each in fields]), limits, config)
    table = index(domain, make_rows(domain, found, fields, limits, config), holidays_of(context.town))

    notes = [*found.sheet.notes, *(each.note for each in fields if each.note)]
    if found.nameless:
        notes.append(f"{sheet.path}: skipped {found.nameless:,} of the {domain.plural} for having no name")
    notes += [
        f'{sheet.path}: no row has a "{each.field.key}", so no request for one can match'
        for each in fields
        if not each.known and each.field.kind in (Kind.CHOICE, Kind.FLAG)
    ]
    if found.held_back:
        notes.append(f"{sheet.path}: {privacy.how_to_serve(key, found.held_back)}")
    notes += [
        f"{sheet.path}: the column {quote(each.column.heading)} looks internal, but town.toml "
        f"names it, so it is served. To hold it back, list it under `private` for {key}"
        for each in fields[1:]
        if each.field.key in config.fields and privacy.looks_internal(each.column.heading)
    ]
    used = {each.column.heading for each in fields}
    present = {column for entry in found.sheet.entries for column in entry.record}
    served = [column for column in found.sheet.columns if column in present]
    unused = [column for column in served if column not in used]
    settled = _settled(config, domain, found, fields)
    return ReadDomain(table, settled, notes, unused, served, list(found.held_back))


def _marked_characters(read: ReadField) -> int:
    """Of the phrases that are looked for in every message. Each row's name is one, though others share it."""
    field = read.field
    if field.kind not in (Kind.NAME, Kind.CHOICE):
        return 0
    phrases = read.column.texts.values() if field.kind is Kind.NAME else read.readings
    return sum(map(len, chain(phrases, field.spellings.values(), *field.aliases.values())))


def _most_telling(
    fields: Sequence[ReadField], found: Survey, config: DomainConfig, key: str
) -> list[ReadField]:
    def is_noise(each: ReadField) -> bool:
        """A tag that a few mappers made up, or one that says only that these restaurants are restaurants."""
        if each.field.key in config.fields or not found.sheet.is_from_a_map:
            return False
        is_rare = each.known < _RARE * len(found.sheet.entries) and each.field.kind is not Kind.FLAG
        if each.field.role is Role.CATEGORY:
            return is_rare or set(each.readings.values()) == {(key,)}
        return is_rare and not each.column.usual.pattern

    def worth(each: ReadField) -> tuple[bool, bool, int]:
        return each.field.key in config.fields, bool(each.column.usual.pattern), each.known

    def place(each: ReadField) -> tuple[bool, bool, int, int, str]:
        is_uniform = each.field.kind is Kind.CHOICE and len(set(each.readings.values())) == 1
        is_thin = each.field.role is Role.AREA and each.known < _THIN * most_placed
        is_spare = each.field.role is Role.PHONE and "mobile" in each.column.words
        is_poor = is_uniform or is_thin or is_spare
        return each.field.kind is Kind.TEXT, is_poor, each.column.usual.rank, -each.known, each.field.key

    most_placed = max((each.known for each in fields if each.field.role is Role.AREA), default=0)
    best = sorted((each for each in fields if not is_noise(each)), key=worth, reverse=True)
    return sorted(best[: max(_MAX_FIELDS, len(config.fields))], key=place)


def _distinguished(fields: Sequence[ReadField]) -> Iterator[ReadField]:
    """Of `phone` and `mobile`, the first is the phone number and the other goes by its own name."""
    labels, roles = set[str](), {Role.OTHER, Role.PRICE, Role.RATING, Role.DESCRIPTION}
    taken = {each.column.config.role for each in fields} - roles
    for each in fields:
        field, config = each.field, each.column.config
        words, usual = each.column.words, each.column.usual
        if usual.label in labels:
            field = replace(field, label=config.label or words, words=config.words)
        if field.role in taken and not config.role:
            field = replace(field, role=Role.OTHER)
        labels.add(field.label)
        taken |= {field.role} - roles
        yield replace(each, field=field)


def _with_aliases(name: ReadField, found: Survey) -> ReadField:
    aliases = defaultdict(tuple, name.field.aliases)
    for at, text in (cell for texts in found.aliases for cell in texts.items()):
        value = str(name.cell(at)[0])
        aliases[value] += tuple(each for each in cells.parts(text) if each not in (value, *aliases[value]))
    return replace(name, field=replace(name.field, aliases={k: v for k, v in aliases.items() if v}))


def _settled(
    config: DomainConfig, domain: Domain, found: Survey, fields: Sequence[ReadField]
) -> DomainConfig:
    def settle(each: ReadField) -> FieldConfig:
        # A kind that is given is held to, so it is left to be inferred where a cell may not fit it.
        field, given = each.field, each.column.config
        kind = given.kind if each.note or each.is_guess else field.kind.value
        role = given.role if field.role is Role.OTHER or found.is_timetable else field.role
        return msgspec.structs.replace(given, kind=kind, label=field.label, role=role)

    return msgspec.structs.replace(
        config,
        file=found.sheet.path.name,
        name=found.name.heading,
        noun=domain.noun,
        plural=domain.plural,
        booking=tuple(domain.required),
        fields=config.fields | {each.field.key: settle(each) for each in fields[1:]},
    )
