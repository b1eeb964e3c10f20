"""One column as a field, from what town.toml says of it, what its heading usually means, and its cells."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from service.database.columns.column import Column
from service.database.columns.kinds import odd_among_numbers, recognise
from service.database.columns.spelling import as_headed, spell
from service.database.columns.values import AMBIGUOUS, price_ranks, read_values
from service.database.formats.cells import same_unit
from service.database.formats.sheet import Sheet
from service.database.locales import local_currency_unit
from service.database.row import Cell
from service.database.text import fold, quote
from service.errors import ConciergeError
from service.schema import Field, Kind, Role, Value
from service.schema.config import FieldConfig
from service.schema.usual import UsualColumn, usual_label


@dataclass(frozen=True, slots=True)
class ReadField:
    field: Field
    column: Column
    readings: Mapping[str, Cell]  # by the cell's text, for those that say something
    known: int  # how many rows have such a cell
    note: str | None  # of cells that could not be read
    is_guess: bool  # that it holds numbers, so an odd cell is unknown and no error

    def cell(self, position: int) -> Cell:
        return self.readings.get(self.column.texts.get(position, ""), ())


def read_field(sheet: Sheet, column: Column, is_multiwoz: bool, locale: str | None) -> ReadField:
    config, counts = column.config, column.counts
    kind, role, usual = recognise(column, counts, is_exact=is_multiwoz)
    readings, faults, unit = read_values(counts, kind, role, usual)

    note, is_guess = None, kind is Kind.NUMBER and not config.kind and len(usual.kinds) != 1
    is_wordy = kind in (Kind.TEXT, Kind.CHOICE) and not (config.kind or is_multiwoz)
    if faults:
        place, text, others = _first(sheet, column, faults)
        fault = f"{place}: expected {faults[text]}, found {quote(text)}"
        if not sheet.is_from_a_map and not (is_guess and AMBIGUOUS not in faults.values()):
            raise ConciergeError(fault)
        note = f"{fault}; it is taken as unknown" + f", as are {others} more" * bool(others)
    elif is_wordy and (odd := odd_among_numbers(counts, usual)):
        place, text, others = _first(sheet, column, odd)
        note = f"{place}: {quote(text)} is not a number like the others"
        note += f" (nor are {others} more)" * bool(others) + ", so the column cannot be searched by amount"

    written = {value: value for cell in readings.values() for value in cell if isinstance(value, str)}
    has_capitals = any(value != value.lower() for value in written)
    # Sessions and clients know MultiWOZ's values in lower case, but the notation of hours needs its capitals.
    if is_multiwoz and kind is not Kind.HOURS:
        readings = {text: tuple(map(_folded, cell)) for text, cell in readings.items()}
        written, has_capitals = {fold(value): value for value in written}, False
    spellings = {
        value: usual.spellings.get(value) or spell(text, kind, role, has_capitals or text != text.lower())
        for value, text in written.items()
    }

    label, words = _called(column, kind, role, usual)
    unit = config.unit or unit or column.unit or usual.unit
    if kind is Kind.NUMBER and role is Role.PRICE and not unit and locale:
        unit = local_currency_unit(locale)
    if not unit or kind is not Kind.NUMBER or (role is not Role.RATING and _repeats(unit, label)):
        unit = "{}"
    field = Field(
        column.key, kind, label, role, words, unit=unit, need=usual.need, is_brought=usual.is_brought
    )
    field = _with_values(field, spellings, config)
    return ReadField(field, column, readings, sum(map(counts.__getitem__, readings)), note, is_guess)


def _folded(value: Value) -> Value:
    return fold(value) if isinstance(value, str) else value


def _first(sheet: Sheet, column: Column, texts: Collection[str]) -> tuple[str, str, int]:
    """The place and the text of the first such cell, and how many others there are."""
    first, *others = (at for at, text in column.texts.items() if text in texts)
    return sheet.place(first, column.heading), column.texts[first], len(others)


def _called(column: Column, kind: Kind, role: Role, usual: UsualColumn) -> tuple[str, tuple[str, ...]]:
    """What replies call it, and what else people do."""
    is_name, known = kind is Kind.NAME, usual.label
    if is_name and usual.use not in ("name", "venue"):  # "Car park" may head the names.
        known = None
    noun = known or ("name" if is_name else usual_label(column.words, kind, role))
    default = as_headed(noun, column.heading)
    label = column.config.label or default
    is_reworded = label != default or kind is Kind.FLAG or not (known or is_name)
    others = (*column.config.words, *usual.words, *[column.words] * is_reworded)
    return label, tuple(word for word in dict.fromkeys(others) if word != label)


def _with_values(field: Field, spellings: dict[str, str], config: FieldConfig) -> Field:
    """How its values are ranked, called and written. town.toml may give them in any letter case."""
    is_configured = config.aliases or config.spellings or config.ranks
    spelt = {fold(value): value for value in spellings} if is_configured else {}

    def named(value: str) -> str:
        return spelt.get(fold(value), value)

    ranks, aliases = price_ranks(spellings if (field.kind, field.role) == (Kind.CHOICE, Role.PRICE) else ())
    for value, others in config.aliases.items():
        aliases[named(value)] = (*aliases.get(named(value), ()), *others)
    spellings |= {named(value): spelling for value, spelling in config.spellings.items()}
    differing = {value: spelling for value, spelling in spellings.items() if spelling != value}
    ranks = tuple(map(named, config.ranks)) or ranks
    return replace(field, aliases=aliases, spellings=differing, ranks=ranks)


def _repeats(unit: str, label: str) -> bool:
    """As "{} spaces" does "number of spaces" and "disabled spaces"."""
    return label.endswith("s") and " per " not in label and same_unit(unit) == same_unit(label.split()[-1])
