"""CSV and XLSX files, as people save them."""

import csv
import io
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, time, timedelta
from itertools import chain, islice, takewhile
from pathlib import Path

from service.database.budget import GRID_CELL, XML_BYTE, Budget
from service.database.formats.cells import is_known, quantity
from service.database.formats.files import open_zip, read_text
from service.database.formats.sheet import Sheet, SheetRow
from service.database.reloads import Precedent, check_ending
from service.database.text import narrow, quote
from service.errors import ConciergeError
from service.schema.calendar import clock

_SEPARATORS = ",;\t|\uff0c\uff1b"  # the last two are a full-width comma and semicolon
_SAMPLE_ROWS = 40
_SAMPLE_BYTES = 2**18
_FOOTNOTE = re.compile(
    r"(source|notes?|(last )?updated|exported|generated)( on| at| by|:)|[*#©] ", re.IGNORECASE
)
_TOTAL = re.compile(r"((grand |sub-? ?)?totals?|sum|average|count)( ?\(.*\))?:?( \d+( \w+)?)?", re.IGNORECASE)
_FILLED_CELL = re.compile(rb""" r=["']([A-Z]{1,3})(\d{1,7})["'][^<>]*(?<!/)>""")


def read_csv(path: Path, budget: Budget, before: Precedent | None) -> Sheet:
    """`before` is given for a reload."""
    content = read_text(path, budget).encode()
    sample = content[:_SAMPLE_BYTES].decode(errors="ignore")
    separator = max(_SEPARATORS, key=lambda each: _regularity(sample, each))
    if before:
        check_ending(path, content, separator, before)
    sheet = _sheet(path, _csv_rows(path, content, separator), budget)
    return replace(sheet, content=zlib.compress(content, 1))


def read_xlsx(path: Path, name: str | None, budget: Budget) -> Sheet:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    _pay_for_opening(path, budget)
    try:
        with CalamineWorkbook.from_path(path) as book:
            shown = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
            if name is not None and name not in book.sheet_names:
                raise ConciergeError(f"{path} has no sheet {quote(name)}; it has {', '.join(shown)}")
            names = [name] if name else shown
            sheets = (book.get_sheet_by_name(each, load_merged_cells=False) for each in names)
            # A cover or a page of notes has one column, and a table has more.
            filled = sorted((each for each in sheets if each.height), key=lambda each: each.width == 1)
            rows = filled[0].iter_rows() if filled else ()
            sheet = _sheet(path, (list(map(_shown, row)) for row in rows), budget)
    except CalamineError as error:
        raise ConciergeError(f"{path} cannot be read as a spreadsheet: {error}") from error
    notes = [f"{path}: the sheet {quote(each.name)} is not read; `sheet` chooses it" for each in filled[1:]]
    return replace(sheet, notes=[*sheet.notes, *notes])


def _regularity(sample: str, separator: str) -> tuple[float, int]:
    """The true separator gives most rows one width. Another may too, inside `a;b` cells, but not as many."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
        widths.update(len(row) for row in islice(filter(any, reader), _SAMPLE_ROWS))
    commonest = max(widths, key=widths.__getitem__, default=0)
    return sum(rows for width, rows in widths.items() if width > 1), commonest


def _csv_rows(path: Path, content: bytes, separator: str) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    number = 1
    try:
        for row in rows:
            yield row
            number += 1
    except csv.Error as error:
        raise ConciergeError(f"{path}, row {number}: {error}; is a quotation mark out of place?") from error


def _pay_for_opening(path: Path, budget: Budget) -> None:
    """A sheet is read as a rectangle, which one stray cell in a far corner makes huge."""
    with open_zip(path) as archive:
        for member in archive.infolist():
            if member.filename.endswith(".xml") and "worksheets/" not in member.filename:
                budget.spend(path, member.file_size * XML_BYTE)
            elif member.filename.endswith(".xml"):
                budget.borrow(path, member.file_size * XML_BYTE)
                last_rows = {cell[1]: cell[2] for cell in _FILLED_CELL.finditer(archive.read(member))}
                letters = max(last_rows, key=lambda each: (len(each), each), default=b"A")
                width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
                height = max(map(int, last_rows.values()), default=0)
                what = f"a sheet with cells as far as column {letters.decode()} and row {height}"
                # Some programs leave out the cells' addresses, and then no cell is far from the last.
                budget.spend(path, max(width * height * GRID_CELL, member.file_size * (not last_rows)), what)


def _shown(cell: object) -> str:
    """As a CSV file saved from the sheet would have it."""
    match cell:
        case str():
            return cell
        case bool():
            return str(cell).upper()
        case float():
            return f"{cell:.15g}"
        case datetime():
            return cell.isoformat(" ", "minutes").removesuffix(" 00:00")
        case time():
            return cell.isoformat("minutes")
        case timedelta():
            return clock(cell // timedelta(minutes=1))
    return str(cell)


def _sheet(path: Path, grid: Iterable[Sequence[str]], budget: Budget) -> Sheet:
    stripped = ((number, [narrow(cell).strip() for cell in row]) for number, row in enumerate(grid, 1))
    rows = ((number, row) for number, row in stripped if any(row))
    top = list(islice(rows, _SAMPLE_ROWS))
    if not top:
        raise ConciergeError(f"{path} is empty")
    start = _find_header([row for _, row in top])
    _, header = top[start]
    body = (each for each in chain(top[start + 1 :], rows) if each[1] != header and not _is_footnote(each[1]))
    columns = _numbered([" ".join(cell.split()) for cell in header])
    sheet = Sheet.of(path, _entries(path, columns, body), budget, filter(None, columns))
    totals = list(takewhile(_is_total, reversed(sheet.entries)))
    notes = [f"{path}, row {each.number}: passed over, as a total" for each in totals]
    return replace(sheet, entries=sheet.entries[: len(sheet.entries) - len(totals)], notes=notes)


def _numbered(headings: Sequence[str]) -> list[str]:
    """The second `phone` is `phone 2`."""
    columns, taken, seen = [], set(headings), Counter[str]()
    for heading in headings:
        seen[heading] += 1
        is_repeated = heading and seen[heading] > 1
        while is_repeated and f"{heading} {seen[heading]}" in taken:
            seen[heading] += 1
        columns.append(f"{heading} {seen[heading]}" if is_repeated else heading)
    return columns


def _is_total(entry: SheetRow) -> bool:
    """A filling station called Total has words in its other cells."""
    label, *others = entry.record.values() or [""]
    return bool(_TOTAL.fullmatch(label)) and all(quantity(each) or not is_known(each) for each in others)


def _find_header(rows: Sequence[Sequence[str]]) -> int:
    """The first row that is as full as the table's. A title has fewer cells."""
    # A row's label, such as a data frame's index, may have no heading.
    filled = [sum(map(bool, row[1:])) + 1 if any(row[2:]) else sum(map(bool, row)) for row in rows]
    is_wide = sum(len(row) > 1 for row in rows) > len(rows) / 2
    least = max(sorted(filled)[len(rows) // 2], 1 + is_wide)
    return next((index for index, cells in enumerate(filled) if cells >= min(least, 3)), 0)


def _is_footnote(row: Sequence[str]) -> bool:
    return bool(_FOOTNOTE.match(row[0])) and not any(row[1:])


def _entries(path: Path, columns: Sequence[str], rows: Iterable[tuple[int, list[str]]]) -> Iterator[SheetRow]:
    for number, row in rows:
        if extra := next(filter(None, row[len(columns) :]), None):
            raise ConciergeError(
                f"{path}, row {number}, column {row.index(extra, len(columns)) + 1}: {quote(extra)} is past "
                "the last heading; put quotation marks around a cell that holds the separator"
            )
        cells = zip(columns, row, strict=False)
        yield SheetRow(number, {column: cell for column, cell in cells if cell and column})
