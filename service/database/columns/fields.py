"""One column as a field, from what town.toml says of it, what its name usually means, and its cells."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from service.database.column import Cell
from service.database.columns.kinds import infer_kind, infer_role, is_money, odd_among_numbers, same_unit
from service.database.columns.spelling import as_headed, spell
from service.database.columns.values import AMBIGUOUS, price_ranks, read_values
from service.database.formats import cells
from service.database.formats.sheet import Sheet, Texts
from service.database.locales import local_currency_unit
from service.database.text import fold, quote, words_of
from service.schema import Field, Kind, Role
from service.schema.config import FieldConfig
from service.schema.usual import UsualColumn, usual_column, usual_label

_BRACKETS = re.compile(r" ?[(\[]([^(){}\[\]]+)[)\]]| ([£$€])$|[ _](gbp|usd|eur)$", re.IGNORECASE)
_NOTHING_SAID = FieldConfig()
_TWINS = (Role.PHONE, Role.EMAIL, Role.WEBSITE, Role.STYLE, Role.CATEGORY, Role.DESCRIPTION)
_SIGNS = {"gbp": "£", "usd": "$", "eur": "€"}
_VERBS = re.compile(r"^(?:has|have|is|offers?|serves?|with) (?:an? )?| (?:available|offered|provided)$")


class Heading(NamedTuple):
    """What a column's name says: "Price (£)" is a price, in pounds."""

    words: str
    unit: str | None
    usual: UsualColumn


@dataclass(frozen=True, slots=True)
class Source:
    """What a field is made from."""

    key: str
    column: str
    heading: Heading
    texts: Texts
    config: FieldConfig = _NOTHING_SAID


@dataclass(frozen=True, slots=True)
class ReadField:
    field: Field
    source: Source
    readings: Mapping[str, Cell]  # by the cell's text, for those that say something
    known: int  # how many rows have such a cell
    note: str | None  # of cells that could not be read
    is_guess: bool  # that it holds numbers, so an odd cell is unknown and no error

    def cell(self, position: int) -> Cell:
        return self.readings.get(self.source.texts.get(position, ""), ())


def read_heading(column: str, noun: str = "", is_journey: bool = False, is_map: bool = False) -> Heading:
    unit = None
    if (match := _BRACKETS.search(column)) and match.start():
        inside = next(filter(None, match.groups()))
        inside = _SIGNS.get(inside.lower(), inside)
        unit = f"{inside}{{}}" if inside in _SIGNS.values() else f"{{}} {inside}"
        column = column.replace(match[0], "")
    words = _VERBS.sub("", " ".join(words_of(column))) or column
    usual = usual_column(words, is_journey, is_tag=is_map or bool(re.search(r"\w:\w", column)))
    if not usual.pattern and noun and words.startswith(f"{noun} "):  # "Library name", in libraries.csv
        usual = usual_column(words.removeprefix(f"{noun} "))
    if (
        not usual.pattern
        and re.search(r". \d$", words)
        and (first := usual_column(words[:-2])).role in _TWINS
    ):
        usual = first  # "Phone 2"
    return Heading(words, unit, usual)


def kind_of(heading: Heading, counts: Counter[str]) -> tuple[Kind, Role]:
    """With nothing said in town.toml. A column that makes no field counts as text."""
    usual = _usual_of(heading, counts)
    inferred = infer_kind(counts, usual, is_exact=False)
    kind = Kind.TEXT if inferred == "unused" else Kind(inferred)
    return kind, _role(kind, usual, counts)


def read_field(
    sheet: Sheet, source: Source, *, is_name: bool, is_multiwoz: bool, locale: str | None
) -> ReadField:
    config, (words, heading_unit, _) = source.config, source.heading
    counts = Counter(source.texts.values())
    usual = _usual_of(source.heading, counts)
    kind = Kind.NAME if is_name else Kind(config.kind or infer_kind(counts, usual, is_exact=is_multiwoz))
    role = config.role or _role(kind, usual, counts)
    values = read_values(counts, kind, role, usual)

    note, is_guess = None, kind is Kind.NUMBER and not config.kind and len(usual.kinds) != 1
    if values.faults:
        faulty = [index for index, text in source.texts.items() if text in values.faults]
        text = source.texts[faulty[0]]
        fault = sheet.fault(faulty[0], source.column, f"expected {values.faults[text]}, found {quote(text)}")
        if not sheet.is_from_a_map and not (is_guess and AMBIGUOUS not in values.faults.values()):
            raise fault
        note = f"{fault}; it is taken as unknown" + f", as are {len(faulty) - 1} more" * (len(faulty) > 1)
    elif kind in (Kind.TEXT, Kind.CHOICE) and not (config.kind or is_multiwoz):
        note = _why_not_numbers(sheet, source, odd_among_numbers(counts, usual))

    of = values.of
    written = dict.fromkeys(value for cell in of.values() for value in cell if isinstance(value, str))
    has_capitals = any(value != value.lower() for value in written)
    spellings = {
        value: usual.spellings.get(value) or spell(value, kind, role, has_capitals) for value in written
    }
    # Sessions and clients know MultiWOZ's values in lower case, but the notation of hours needs its capitals.
    if is_multiwoz and kind is not Kind.HOURS:
        of = {text: tuple(fold(v) if isinstance(v, str) else v for v in cell) for text, cell in of.items()}
        spellings = {fold(value): spell(value, kind, role, value != value.lower()) for value in written}
        spellings |= {value: usual.spellings[value] for value in spellings.keys() & usual.spellings}

    ranks, aliases = price_ranks(spellings) if kind is Kind.CHOICE and role is Role.PRICE else ((), {})
    named = _namer(spellings if config.aliases or config.spellings or config.ranks else ())
    for value, others in config.aliases.items():
        aliases[named(value)] = (*aliases.get(named(value), ()), *others)
    spellings |= {named(value): spelling for value, spelling in config.spellings.items()}

    unit = config.unit or values.unit or heading_unit or usual.unit
    if kind is Kind.NUMBER and role is Role.PRICE and not unit and locale:
        unit = local_currency_unit(locale)
    known = (
        None if is_name and usual.use not in ("name", "venue") else usual.label
    )  # "Car park" may head the names
    default = as_headed(known or ("name" if is_name else usual_label(words, kind, role)), source.column)
    label = config.label or default
    if unit and role is not Role.RATING and _repeats(unit, label):
        unit = None
    is_reworded = label != default or kind is Kind.FLAG or not (known or is_name)
    others = (*config.words, *usual.words, *([words] if is_reworded else []))
    field = Field(
        source.key,
        kind,
        label,
        role,
        words=tuple(word for word in dict.fromkeys(others) if word != label),
        aliases=aliases,
        spellings={value: spelling for value, spelling in spellings.items() if spelling != value},
        ranks=tuple(map(named, config.ranks)) or ranks,
        unit=unit if unit and kind is Kind.NUMBER else "{}",
    )
    readings = of if all(of.values()) else {text: cell for text, cell in of.items() if cell}
    return ReadField(field, source, readings, sum(map(counts.__getitem__, readings)), note, is_guess)


def _why_not_numbers(sheet: Sheet, source: Source, odd: Collection[str]) -> str | None:
    rows = [index for index, text in source.texts.items() if text in odd]
    if not rows:
        return None
    return (
        f"{sheet.place(rows[0], source.column)}: {quote(source.texts[rows[0]])} is not a number"
        + " like the others"
        + f" (nor are {len(rows) - 1} more)" * (len(rows) > 1)
        + ", so the column cannot be searched by amount"
    )


def _repeats(unit: str, label: str) -> bool:
    """As "{} spaces" does "number of spaces" and "disabled spaces"."""
    return label.endswith("s") and " per " not in label and same_unit(unit) == same_unit(label.split()[-1])


def _role(kind: Kind, usual: UsualColumn, counts: Counter[str]) -> Role:
    if kind in (Kind.NAME, Kind.FLAG):
        return Role.OTHER
    is_unsaid = kind is Kind.TEXT and (not usual.kinds or usual.use == "position")
    return infer_role(counts) if is_unsaid else usual.role


def _usual_of(heading: Heading, counts: Counter[str]) -> UsualColumn:
    """A column of money is a price, whatever its name. "Pay by phone", over yes and no, is no number."""
    if heading.usual.kinds == ("text",) and not heading.usual.use and counts and all(map(cells.flag, counts)):
        return UsualColumn()
    if heading.usual.pattern or not is_money(counts, heading.unit):
        return heading.usual
    price, bought = usual_column("price"), re.sub(r" (from|per .+)$", "", heading.words)
    return UsualColumn(kinds=("number", "text"), role=price.role, words=(bought, *price.words))


def _namer(values: Iterable[str]) -> Callable[[str], str]:
    """From a value as town.toml spells it to the same as the rows do."""
    spelt = {fold(value): value for value in values}
    return lambda value: spelt.get(fold(value), value)
