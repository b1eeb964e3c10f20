"""Which of a sheet's rows and columns a domain is made from."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import msgspec

from service.database.budget import FACT, ROW, Budget
from service.database.columns import events, hours, merging, places, privacy, standing
from service.database.columns.column import Column, Columns, headed
from service.database.columns.naming import NoNamesError, name_heading
from service.database.compact import DenseTexts
from service.database.formats import cells
from service.database.formats.sheet import Sheet, Texts
from service.database.geography import Position
from service.database.text import fold, quote, squash
from service.errors import ConciergeError
from service.schema import Role
from service.schema.config import DomainConfig, FieldConfig, TownConfig
from service.schema.usual import usual_words

JOURNEY_ROLES = (Role.DATE, Role.ORIGIN, Role.DESTINATION, Role.DEPARTS, Role.ARRIVES)


@dataclass(frozen=True, slots=True)
class SheetContext:
    """What reading a sheet depends on, besides its domain's settings."""

    town: TownConfig
    budget: Budget
    private: Collection[str]  # headings
    withheld: Collection[str]  # squashed headings that an earlier load held back
    is_multiwoz: bool


@dataclass(frozen=True, slots=True)
class Survey:
    sheet: Sheet  # only the domain's rows, and only the columns that are served
    name: Column
    columns: Sequence[Column]  # the others that make fields
    is_timetable: bool
    nameless: int
    held_back: Mapping[str, str]  # why, for each column that town.toml does not make private
    ids: Texts  # what tells rows of one name apart, whether or not it is served
    aliases: Sequence[Texts]
    positions: Mapping[int, Position]
    unbookable: Collection[int]
    repeats: Collection[int]  # rows that only give another day's hours for an earlier one


def survey(sheet: Sheet, key: str, config: DomainConfig, context: SheetContext) -> Survey:
    noun, is_multiwoz = config.noun or key.replace("_", " "), context.is_multiwoz
    roles = {headed(heading, is_journey=True).usual.role for heading in sheet.columns}
    is_timetable = roles.issuperset(JOURNEY_ROLES) or (is_multiwoz and key == "train")
    whole = standing.served_rows(sheet, config, noun)
    context.budget.spend(sheet.path, sum(ROW + FACT * len(each.record) for each in whole.entries))
    named = {squash(each.column or field): each for field, each in config.fields.items()}
    public = [heading for heading in sheet.columns if heading not in context.private]
    held = privacy.marked(public, noun, set(map(squash, public)) if is_multiwoz else named, context.withheld)
    if config.name:
        name = config.name if is_multiwoz and not sheet.alike(config.name) else sheet.column(config.name)
    else:
        candidates = [headed(heading, noun, is_timetable) for heading in sheet.columns if heading not in held]
        name = name_heading(sheet, candidates, noun, (*config.words, *usual_words(key)))
    held.pop(name, None)
    sheet, names = _named_rows(whole, name, context, is_timetable)

    texts, nested = sheet.texts()
    texts[name], is_map = names, sheet.is_from_a_map
    columns = Columns()
    for heading in (each for each in (name, *public) if each not in held):
        column, said = headed(heading, noun, is_timetable, is_map), named.get(squash(heading), FieldConfig())
        columns[heading] = replace(column, texts=texts[heading], config=FieldConfig(kind=said.kind))
    columns[name].is_name = True
    ids = texts[sheet.column(config.key)] if config.key else columns.texts_for("id")
    aliases = [each.texts for each in columns.used_for("alias")]
    positions, repeats = places.read_positions(sheet, columns), set[int]()
    cancelled = standing.rows_that_are("cancelled", sheet, config, noun)
    if not is_multiwoz:
        if not is_timetable:
            doubts = events.merge_events(sheet, columns, noun, cancelled, context.town)
            sheet = replace(sheet, notes=[*sheet.notes, *doubts])
        merging.merge_prices(columns)
        hours.merge_week(columns)
        repeats = hours.merge_day(columns)
        places.merge_address(columns, context.town.locale)
        merging.merge_twins(columns, is_map)
        merging.merge_diets(columns)
        merging.drop_truisms(columns, noun)
        for column in list(columns.values()):
            if squash(column.heading) not in named and privacy.is_unvouched(column, noun, nested):
                held[columns.pop(column.heading).heading] = privacy.UNVOUCHED

    hidden = {*held, *context.private}
    served, configure = replace(sheet, columns=list(columns)), _of_multiwoz if is_multiwoz else _configured
    listed = [
        configure(served, columns, field, each, is_timetable)
        for field, each in config.fields.items()
        if squash(each.column or field) not in map(squash, hidden)
    ]
    return Survey(
        sheet.without(hidden),
        next(each for each in (*listed, columns.name) if each.is_name),
        _telling(listed, () if is_multiwoz else columns.values(), config),
        is_timetable,
        len(whole.entries) - len(sheet.entries),
        {heading: why for heading, why in held.items() if texts.get(heading) or heading in nested},
        ids,
        aliases,
        positions,
        cancelled | standing.rows_that_are("unbookable", sheet, config, noun),
        repeats,
    )


def _named_rows(sheet: Sheet, name: str, context: SheetContext, is_timetable: bool) -> tuple[Sheet, Texts]:
    """The rows that have a name, and their names."""
    if name in context.private:
        raise ConciergeError(f"{sheet.path}: {quote(name)} names the rows, so it cannot be private")
    headings = [name, *sheet.alike(name)] if context.is_multiwoz else [name]
    names = [
        next(filter(cells.is_name, (cells.as_text(entry.record.get(each)) for each in headings)), "")
        for entry in sheet.entries
    ]
    if "" in names and (context.is_multiwoz or is_timetable):
        raise sheet.fault(names.index(""), name, "a value is required")
    if not any(names):
        raise NoNamesError(f"{sheet.path}: no row has anything in the column {quote(name)}")
    return replace(sheet, entries=list(compress(sheet.entries, names))), DenseTexts(list(filter(None, names)))


def _configured(sheet: Sheet, columns: Columns, key: str, config: FieldConfig, is_timetable: bool) -> Column:
    """The key may be a usual name where the heading is not. Otherwise it is one more word for the field."""
    column, keyed = columns[sheet.column(config.column or key)], headed(key, is_journey=is_timetable)
    if not column.usual.pattern:
        column = replace(column, words=keyed.words, usual=keyed.usual)
    elif squash(key) != squash(column.heading):
        config = msgspec.structs.replace(config, words=(*config.words, keyed.words))
    return replace(column, key=key, config=config)


def _of_multiwoz(sheet: Sheet, columns: Columns, key: str, config: FieldConfig, is_timetable: bool) -> Column:
    """No row need have the column, and one may have `leaveAt` where another has `leave_at`."""
    name = config.column or key
    headings, texts = sheet.alike(name), dict[int, str]()
    for heading in headings:
        for at, text in columns[heading].texts.items():
            if fold(texts.setdefault(at, text)) != fold(text):
                raise sheet.fault(at, heading, f"given twice, as {quote(texts[at])} and {quote(text)}")
    column = headed(name, is_journey=is_timetable)
    column.heading, column.is_name = [*headings, name][0], columns.name.heading in headings
    return replace(column, texts=texts, key=key, config=config)


def _telling(listed: list[Column], others: Iterable[Column], config: DomainConfig) -> list[Column]:
    """The fields that town.toml lists, and then the other columns that tell rows apart."""
    taken = {each.heading for each in listed} | {each.key for each in listed}
    filters = {squash(heading) for heading, wanted in config.where.items() if not isinstance(wanted, tuple)}
    rest = (each for each in others if each.heading not in taken and squash(each.heading) not in filters)
    columns = (*listed, *(each for each in rest if each.texts and not each.is_merged))
    return [each for each in columns if not each.is_name and not each.is_unused]
