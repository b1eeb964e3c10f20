"""Which of a sheet's rows and columns a domain is made from."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import msgspec

from service.database import cells, composed, hours_columns, prices, privacy, repeats
from service.database.budget import FACT, ROW, Budget
from service.database.compact import DenseTexts
from service.database.events import read_events
from service.database.fields import Heading, Source, read_heading
from service.database.holidays import Holidays
from service.database.naming import NoNamesError, name_column
from service.database.sheet import Sheet, Texts
from service.database.text import fold, quote, squash, words_of
from service.errors import ConciergeError
from service.schema import NO, Role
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
    sheet = _select(sheet, config)
    context.budget.spend(sheet.path, sum(ROW + FACT * len(each.record) for each in sheet.entries))
    named = {squash(each.column or field): each for field, each in config.fields.items()}
    held = _marked(sheet, named, noun, context)
    candidates = sheet if config.name else replace(sheet, columns=[c for c in sheet.columns if c not in held])
    name = name_column(candidates, key, config, noun, is_timetable, is_multiwoz)
    if name in context.private:
        raise ConciergeError(
            f"{sheet.path}: the column {quote(name)} names the rows, so it cannot be private"
        )
    held.pop(name, None)
    columns = [name, *sheet.alike(name)] if is_multiwoz else [name]
    names = [
        next(filter(cells.is_name, (cells.as_text(e.record.get(c)) for c in columns)), "")
        for e in sheet.entries
    ]
    if "" in names and (is_multiwoz or is_timetable):
        raise sheet.fault(names.index(""), name, "a value is required")
    if not any(names):
        raise NoNamesError(f"{sheet.path}: no row has anything in the column {quote(name)}")
    sheet = replace(sheet, entries=list(compress(sheet.entries, names)))

    texts, nested = sheet.texts()
    texts[name] = DenseTexts(list(filter(None, names)))
    is_map = sheet.is_from_a_map
    found = {
        column: Source(
            column, column, read_heading(column, noun, is_timetable, is_map), texts[column], FieldConfig()
        )
        for column in dict.fromkeys([name, *sheet.columns])
        if column not in held and column not in context.private
    }
    uses: dict[Use | None, list[Source]] = defaultdict(list)
    for source in found.values():
        if source.texts and source.column != name:
            uses[source.heading.usual.use].append(source)
    notes = []
    if not is_multiwoz:
        if not is_timetable:
            notes = read_events(
                sheet,
                found,
                lambda column: named.get(squash(column), FieldConfig()),
                context.locale,
                context.timezone,
            )
        prices.join_ranges(found)
        prices.add_currencies(found)
        repeats.drop_unrated(found)
        _compose(found, uses, context.locale)
        repeats.join_twins(found)
        if is_map:
            repeats.join_tags(found)
        repeats.join_diets(found)
        repeats.drop_truisms(found, noun)
        for column, source in list(found.items()):
            is_spoken_for = column == name or squash(column) in named or source.config.kind == "unused"
            if not is_spoken_for and privacy.is_unvouched(source, noun, column in nested):
                held[found.pop(column).column] = privacy.UNVOUCHED
    ids = texts[sheet.column(config.key)] if config.key else uses["id"][0].texts if "id" in uses else {}
    bookable = (
        texts[sheet.column(config.bookable)]
        if config.bookable
        else uses["bookable"][0].texts
        if "bookable" in uses
        else {}
    )
    unbookable = {at for at, text in bookable.items() if (cells.flag(text) or cells.BITS.get(text)) == NO}
    sheet = replace(sheet, notes=[*sheet.notes, *notes]).without({*held, *context.private})
    sources = _configure(sheet, found, _public(config, {*held, *context.private}), is_timetable, is_multiwoz)
    naming = next((each for each in sources if each.column == name), found[name])
    others = [each for each in sources if each.column != name and _makes_field(each, config, is_multiwoz)]
    held = {column: why for column, why in held.items() if texts[column] or column in nested}
    return Survey(sheet, naming, others, dict(uses), is_timetable, names.count(""), held, ids, unbookable)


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


def _compose(found: dict[str, Source], uses: composed.Uses, locale: str | None) -> None:
    """Fills a column's gaps from others that say the same, or makes the column if there is none."""

    def fill(column: str, texts: Texts) -> None:
        heading = read_heading(column)
        same = (each for each in found.values() if each.heading.usual.rank == heading.usual.rank)
        used = (each for each in same if each.config.kind != "unused")
        source = next(used, Source(column, column, heading, {}, FieldConfig()))
        if texts:
            found[source.column] = replace(source, texts={**texts, **source.texts})

    fill("address", composed.addresses(uses, locale))
    # An empty column counts too, or its day would seem to be one of closure.
    weekly = hours_columns.weekly_hours(list(found.values()))
    for hours, parts in (
        weekly,
        hours_columns.daily_hours(
            [
                each
                for each in found.values()
                if not each.heading.usual.use
                and each.config.kind != "unused"
                and each.heading.usual.role is Role.OTHER
            ]
        ),
    ):
        found |= {source.column: repeats.unused(source) for source in parts}
        fill("hours", hours)
    for source in uses.get("position", ()):
        if any(map(composed.point, source.texts.values())):
            found[source.column] = repeats.unused(source)
    with_role = {role: [each for each in found.values() if each.heading.usual.role is role] for role in Role}
    if with_role[Role.ADDRESS] and all(len(set(each.texts.values())) < 2 for each in with_role[Role.AREA]):
        texts = composed.localities(with_role[Role.ADDRESS][0].texts)
        if texts and "locality" not in found:
            found["locality"] = Source("locality", "locality", read_heading("locality"), texts, FieldConfig())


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
