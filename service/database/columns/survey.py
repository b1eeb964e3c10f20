"""Which of a sheet's rows and columns a domain is made from."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import msgspec

from service.database.budget import FACT, ROW, Budget
from service.database.columns import composed, privacy, repeats
from service.database.columns.events import read_events
from service.database.columns.fields import Heading, Source, read_heading
from service.database.columns.naming import NoNamesError, name_column
from service.database.compact import DenseTexts
from service.database.formats import cells
from service.database.formats.sheet import Sheet, Texts
from service.database.holidays import Holidays
from service.database.text import fold, quote, squash, words_of
from service.errors import ConciergeError
from service.schema import Role
from service.schema.config import DomainConfig, FieldConfig, Wanted
from service.schema.usual import Use

JOURNEY_ROLES = (Role.DATE, Role.ORIGIN, Role.DESTINATION, Role.DEPARTS, Role.ARRIVES)


@dataclass(frozen=True, slots=True)
class Survey:
    sheet: Sheet  # only the domain's rows, and only the columns that are served
    name: Source
    sources: Sequence[Source]  # the other columns that make fields
    uses: composed.Uses
    is_timetable: bool
    nameless: int
    held_back: Mapping[str, str]  # why, for each column that town.toml does not make private
    ids: Texts  # what tells rows of one name apart, whether or not it is served
    unbookable: Collection[int]


@dataclass(frozen=True, slots=True)
class Context:
    """What reading a sheet depends on, besides its domain's settings."""

    private: Collection[str]  # columns
    withheld: Collection[str]  # squashed names of those that an earlier load held back
    is_multiwoz: bool
    locale: str | None
    timezone: str | None
    holidays: Holidays
    budget: Budget


def survey(sheet: Sheet, key: str, config: DomainConfig, context: Context) -> Survey:
    noun, is_multiwoz = config.noun or key.replace("_", " "), context.is_multiwoz
    roles = {read_heading(column, is_journey=True).usual.role for column in sheet.columns}
    is_timetable = roles.issuperset(JOURNEY_ROLES) or (is_multiwoz and key == "train")
    whole = _select(sheet, config)
    context.budget.spend(sheet.path, sum(ROW + FACT * len(each.record) for each in whole.entries))
    named = {squash(each.column or field): each for field, each in config.fields.items()}
    held = _marked(whole, named, noun, context)
    candidates = whole if config.name else replace(whole, columns=[c for c in whole.columns if c not in held])
    name = name_column(candidates, key, config, noun, is_timetable, is_multiwoz)
    held.pop(name, None)
    sheet, names = _named_rows(whole, name, context, is_timetable)

    texts, nested = sheet.texts()
    texts[name], is_map = names, sheet.is_from_a_map
    found = {
        column: Source(column, column, read_heading(column, noun, is_timetable, is_map), texts[column])
        for column in dict.fromkeys([name, *sheet.columns])
        if column not in held and column not in context.private
    }
    uses: dict[Use | None, list[Source]] = defaultdict(list)
    for source in found.values():
        if source.texts and source.column != name:
            uses[source.heading.usual.use].append(source)
    if not (is_multiwoz or is_timetable):
        guesses = read_events(sheet, found, named, context.locale, context.timezone)
        sheet = replace(sheet, notes=[*sheet.notes, *guesses])
    if not is_multiwoz:
        composed.compose(found, uses, context.locale)
        repeats.tidy(found, noun, is_map)
        for column, source in list(found.items()):
            is_spoken_for = column == name or squash(column) in named or source.config.kind == "unused"
            if not is_spoken_for and privacy.is_unvouched(source, noun, column in nested):
                held[found.pop(column).column] = privacy.UNVOUCHED

    def texts_of(given: str | None, use: Use) -> Texts:
        return texts[whole.column(given)] if given else composed.first(uses, use)

    hidden = {*held, *context.private}
    sources = _configure(sheet, found, _public(config, hidden), is_timetable, is_multiwoz)
    return Survey(
        sheet.without(hidden),
        next((each for each in sources if each.column == name), found[name]),
        [each for each in sources if each.column != name and _makes_field(each, config, is_multiwoz)],
        dict(uses),
        is_timetable,
        nameless=len(whole.entries) - len(sheet.entries),
        held_back={column: why for column, why in held.items() if texts[column] or column in nested},
        ids=texts_of(config.key, "id"),
        unbookable={at for at, text in texts_of(config.bookable, "bookable").items() if cells.is_no(text)},
    )


def _named_rows(sheet: Sheet, name: str, context: Context, is_timetable: bool) -> tuple[Sheet, Texts]:
    """The rows that have a name, and their names."""
    if name in context.private:
        raise ConciergeError(
            f"{sheet.path}: the column {quote(name)} names the rows, so it cannot be private"
        )
    columns = [name, *sheet.alike(name)] if context.is_multiwoz else [name]
    names = [
        next(filter(cells.is_name, (cells.as_text(each.record.get(c)) for c in columns)), "")
        for each in sheet.entries
    ]
    if "" in names and (context.is_multiwoz or is_timetable):
        raise sheet.fault(names.index(""), name, "a value is required")
    if not any(names):
        raise NoNamesError(f"{sheet.path}: no row has anything in the column {quote(name)}")
    return replace(sheet, entries=list(compress(sheet.entries, names))), DenseTexts(list(filter(None, names)))


def _marked(sheet: Sheet, named: Collection[str], noun: str, context: Context) -> dict[str, str]:
    """The columns that are held back whatever they hold, with the reason."""
    reasons = {}
    for column in (each for each in sheet.columns if each not in context.private):
        is_own = " ".join(words_of(column)) in (noun, f"{noun} name")  # "Member name", of members
        if privacy.looks_internal(column) and not (is_own or context.is_multiwoz or squash(column) in named):
            reasons[column] = privacy.INTERNAL
        elif squash(column) in context.withheld:
            reasons[column] = privacy.EARLIER
    return reasons


def _select(sheet: Sheet, config: DomainConfig) -> Sheet:
    def plain(value: Wanted) -> str:
        text = cells.as_text(value)
        return fold(text) if text.lower() == "only" else cells.flag(text) or fold(text)

    entries = sheet.entries
    for name, wanted in config.where.items():
        column = sheet.column(name)
        values = set(map(plain, wanted if isinstance(wanted, tuple) else (wanted,)))
        texts = [cells.as_text(entry.record.get(column)) for entry in entries]
        kept = {text for text in set(texts) if values.intersection(map(plain, cells.parts(text)))}
        entries = [entry for entry, text in zip(entries, texts, strict=True) if text in kept]
        if not entries:
            raise ConciergeError(f"{sheet.path}: no row has {quote(wanted)} in the column {quote(column)}")
    return replace(sheet, entries=entries)


def _public(config: DomainConfig, private: Collection[str]) -> DomainConfig:
    hidden = set(map(squash, private))
    fields = {key: each for key, each in config.fields.items() if squash(each.column or key) not in hidden}
    return msgspec.structs.replace(config, fields=fields)


def _configure(
    sheet: Sheet, found: dict[str, Source], config: DomainConfig, is_timetable: bool, is_multiwoz: bool
) -> list[Source]:
    """The fields that town.toml lists, and then the columns that it does not."""
    whole = replace(sheet, columns=list(found))
    sources = []
    for key, field in config.fields.items():
        name = field.column or key
        if is_multiwoz:
            alike = [found[column] for column in whole.alike(name)]
            column = alike[0].column if alike else name
            source = Source(key, column, read_heading(name, "", is_timetable), _merge(sheet, alike), field)
        else:
            source = replace(found[whole.column(name)], key=key, config=field)
            if not source.heading.usual.pattern:  # The key may be a usual name where the column's is not.
                source = replace(
                    source, heading=_renamed(source.heading, read_heading(key, "", is_timetable))
                )
            elif field.column and squash(key) != squash(field.column):
                source = replace(source, config=_with_word(field, read_heading(key).words))
        sources.append(source)
    taken = {each.column for each in sources} | {each.key for each in sources}
    return [*sources, *(each for each in found.values() if each.column not in taken)]


def _renamed(column: Heading, key: Heading) -> Heading:
    return key._replace(unit=column.unit)


def _with_word(field: FieldConfig, word: str) -> FieldConfig:
    return msgspec.structs.replace(field, words=(*field.words, word))


def _merge(sheet: Sheet, alike: Sequence[Source]) -> Texts:
    """One row of a JSON file may have `leaveAt` where another has `leave_at`."""
    merged: dict[int, str] = {}
    for source in alike:
        for index, text in source.texts.items():
            if fold(merged.setdefault(index, text)) != fold(text):
                raise sheet.fault(
                    index, source.column, f"given twice, as {quote(merged[index])} and {quote(text)}"
                )
    return merged


def _makes_field(source: Source, config: DomainConfig, is_multiwoz: bool) -> bool:
    if source.config.kind == "unused":
        return False
    if source.key in config.fields:
        return bool(source.config.kind) or source.heading.usual.kinds != ("unused",)
    is_filter = any(
        squash(name) == squash(source.column) and not isinstance(v, tuple) for name, v in config.where.items()
    )
    return bool(source.texts) and not (is_multiwoz or is_filter or source.heading.usual.kinds == ("unused",))
