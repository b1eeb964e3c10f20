"""`concierge bookings`: a list for the terminal, or for a spreadsheet."""

import asyncio
import csv
import re
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TextIO
from urllib.parse import urlencode

from service.api.access import Access
from service.api.keys import ANONYMOUS
from service.cli.client import call, remote_client
from service.contract import schemas, views
from service.engine import ledger
from service.errors import ConciergeError
from service.schema.calendar import DATE_KEY
from service.settings import Settings
from service.store import configured_store, sqlite_path
from service.store.protocol import Store, StoreUnavailableError
from service.store.records import Caller
from service.text import printable

_COLUMNS = ("reference", "status", DATE_KEY, "domain", "name", "unsettled_since")
# Where a spreadsheet could see a formula begin, whichever separator it splits the line at.
_FORMULA = re.compile(r"(?:^|(?<=[,;]))(?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])")


async def from_server(url: str, key: str | None, wanted: ledger.Filter) -> AsyncIterator[schemas.Booking]:
    filters = {
        "from": wanted.first_day,
        "to": wanted.last_day,
        "domain": wanted.domain,
        "status": wanted.status,
    }
    given = {name: value for name, value in filters.items() if value} | {"limit": schemas.MAX_PAGE}
    async with remote_client(url, key) as client:
        after: str | None = ""
        while after is not None:
            answer = await call(client, "GET", f"bookings?{urlencode(given | {'after': after})}")
            page = schemas.Bookings.model_validate_json(answer.content)
            for booking in page.bookings:
                yield booking
            after = page.next


async def from_store(
    settings: Settings, owner: str | None, wanted: ledger.Filter
) -> AsyncIterator[schemas.Booking]:
    async with owners_store(settings, owner) as (store, caller):
        async for entry in ledger.listed(store, caller, wanted):
            # The store does not say which town it serves, and a made-up car is of no use to an owner.
            yield views.booking(ledger.served(entry, may_invent=False))


@asynccontextmanager
async def owners_store(settings: Settings, owner: str | None) -> AsyncIterator[tuple[Store, Caller]]:
    owners = Access(settings).owners
    if owner is None and len(owners) > 1:
        raise ConciergeError(f"Say whose with --owner: {', '.join(owners)}.")
    if (file := sqlite_path(settings.store.get_secret_value())) and not file.exists():
        raise ConciergeError(f"There is no store at {file}. Give the server's, with --store.")
    owner = owners[0] if owner is None else owner
    async with configured_store(settings) as store:
        try:
            _check_owner(owner, await store.owners(), has_key=owner != ANONYMOUS and owner in owners)
            yield store, Caller(owner)
        except StoreUnavailableError as error:
            raise ConciergeError(f"Cannot read {store.location}: {error}") from None


def _check_owner(owner: str, in_store: set[str], has_key: bool) -> None:
    """A short list must not pass for all there is. An owner with a key may just have no data yet."""
    others = ", ".join(f"'{printable(each)}'" for each in sorted(in_store - {owner}))
    if not others or (owner in in_store and owner != ANONYMOUS):
        return
    whose = f"the owner '{owner}'" if owner else "callers without a key"
    if owner not in in_store and not has_key:
        raise ConciergeError(f"The store has no data of {whose}. Say whose with --owner: {others}.")
    print(f"Only the data of {whose} is read. For another's, use --owner: {others}.", file=sys.stderr)


def show(source: AsyncIterator[schemas.Booking], csv_file: Path | None) -> None:
    async def collect() -> list[dict[str, str]]:
        return [_cells(booking) async for booking in source]

    rows = asyncio.run(collect())
    if csv_file is None:
        _print_table(rows)
    elif csv_file == Path("-"):
        _write_csv(rows, sys.stdout)
    else:
        try:
            # Without the byte order mark, Excel garbles accents.
            with csv_file.open("w", encoding="utf-8-sig", newline="") as file:
                _write_csv(rows, file)
        except OSError as error:
            raise ConciergeError(f"Cannot write {csv_file}: {error.strerror}.") from None


def _cells(booking: schemas.Booking) -> dict[str, str]:
    since = f"{booking.unsettled.since:%Y-%m-%dT%H:%M:%SZ}" if booking.unsettled else ""
    details = dict(booking.details)
    own = (
        booking.reference,
        booking.status,
        details.pop(DATE_KEY, ""),
        booking.domain,
        booking.name or "",
        since,
    )
    renamed = {f"details.{key}" if key in _COLUMNS else key: value for key, value in details.items()}
    return {key: printable(cell) for key, cell in (*zip(_COLUMNS, own, strict=True), *renamed.items())}


def _write_csv(rows: Sequence[dict[str, str]], file: TextIO) -> None:
    columns = list(dict.fromkeys((*_COLUMNS, *(key for row in rows for key in row))))
    lines = [columns, *([row.get(key, "") for key in columns] for row in rows)]
    csv.writer(file).writerows([_FORMULA.sub("'", cell) for cell in line] for line in lines)


def _print_table(rows: Sequence[dict[str, str]]) -> None:
    if not rows:
        print("There are no such bookings.", file=sys.stderr)
    aligned = _COLUMNS[:-1]
    widths = {key: max((len(row[key]) for row in rows), default=0) for key in aligned}
    for row in rows:
        rest = ", ".join(f"{key} {cell}" for key, cell in row.items() if cell and key not in aligned)
        print(*(row[key].ljust(widths[key]) for key in aligned), rest, sep="  ")
