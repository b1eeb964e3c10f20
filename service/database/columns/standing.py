"""Which of a sheet's rows are served, and which of those are cancelled or take no bookings."""

from collections.abc import Callable
from dataclasses import replace

from service.database.columns.column import headed
from service.database.formats import cells
from service.database.formats.sheet import Sheet
from service.database.text import fold, plain, quote
from service.errors import ConciergeError
from service.schema.config import DomainConfig, Wanted
from service.schema.usual import Standing, standing_of


def served_rows(sheet: Sheet, config: DomainConfig, noun: str) -> Sheet:
    """Those that `where` keeps. A column that it does not name may still mark one as a draft, say."""
    for name, wanted in config.where.items():
        sheet = _where(sheet, sheet.column(name), wanted)
    chosen = set(map(sheet.column, config.where))
    for heading in (each for each in sheet.columns if each not in chosen):
        if unlisted := _having(sheet, heading, headed(heading).words, "unlisted", noun):
            text = cells.as_text(sheet.entries[min(unlisted)].record[heading])
            note = (
                f"{sheet.place(min(unlisted), heading)}: {quote(text)} holds back the row"
                + f", and {len(unlisted) - 1:,} more" * (len(unlisted) > 1)
                + ". To choose the rows yourself, give the values to serve under `where` in town.toml"
            )
            if len(unlisted) == len(sheet.entries):
                raise ConciergeError(note)
            entries = [entry for at, entry in enumerate(sheet.entries) if at not in unlisted]
            sheet = replace(sheet, entries=entries, notes=[*sheet.notes, note])
    return sheet


def rows_that_are(standing: Standing, sheet: Sheet, config: DomainConfig, noun: str) -> set[int]:
    """`bookable` in town.toml takes the place of any usual column of that meaning."""
    columns = {heading: headed(heading, noun) for heading in sheet.columns}
    usual = [heading for heading, each in columns.items() if each.usual.use == "bookable"]
    words = {heading: each.words for heading, each in columns.items() if heading not in usual}
    words |= dict.fromkeys([sheet.column(config.bookable)] if config.bookable else usual, "bookable")
    return {at for each in words for at in _having(sheet, each, words[each], standing, noun)}


def _where(sheet: Sheet, heading: str, wanted: Wanted | tuple[Wanted, ...]) -> Sheet:
    values = set(map(_comparable, wanted if isinstance(wanted, tuple) else (wanted,)))
    kept = _fitting(sheet, heading, lambda text: values.intersection(map(_comparable, cells.parts(text))))
    if not kept:
        raise ConciergeError(f"{sheet.path}: no row has {quote(wanted)} in the column {quote(heading)}")
    return replace(sheet, entries=[sheet.entries[at] for at in sorted(kept)])


def _having(sheet: Sheet, heading: str, words: str, standing: Standing, noun: str) -> set[int]:
    if not (pattern := standing_of(words, noun, standing)):
        return set()
    return _fitting(sheet, heading, lambda text: pattern.fullmatch(cells.answer(text) or plain(text)))


def _fitting(sheet: Sheet, heading: str, fits: Callable[[str], object]) -> set[int]:
    texts = [cells.as_text(entry.record.get(heading)) for entry in sheet.entries]
    fitting = set(filter(fits, set(texts)))
    return {at for at, text in enumerate(texts) if text in fitting}


def _comparable(value: Wanted) -> str:
    """Every way of saying yes is one, but `only` says more."""
    text = cells.as_text(value)
    return fold(text) if text.lower() == "only" else cells.flag(text) or fold(text)
