"""Files a booking with what the store must know of it, and changes or lists bookings outside a turn."""

import asyncio
import re
import time
import unicodedata
from collections.abc import AsyncGenerator, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

from msgspec.structs import replace

from service.booking.clock import instant
from service.booking.diary import holds_of
from service.booking.lifecycle import accept, without_inventions
from service.booking.personal import erased, personal_keys
from service.booking.record import Booking, Status
from service.booking.span import span_of
from service.contract.problems import Problem, ProblemError
from service.dialogue.state import REMEMBERED_BOOKINGS
from service.engine import occupancy
from service.engine.batching import MAX_ATTEMPTS
from service.engine.notifications import events
from service.schema.calendar import DATE_KEY
from service.schema.details import NOTE
from service.store.protocol import Store
from service.store.records import Caller, Entry, Lookup, SessionKey, Snapshot

if TYPE_CHECKING:  # `concierge bookings` need not wait for the tracker's modules
    from service.agent.agent import Agent

_LINKS_BETWEEN_SWEEPS = 200
_PAGE = 200
_NOT_SEARCHED = re.compile(r"[^\w\0]|_")


def filed(entry: Entry, booking: Booking, agent: "Agent") -> Entry:
    """The entry, with the booking as it has become."""
    now, domain = time.time(), agent.town.schema.get(booking.domain)
    span, asked = span_of(booking.details, domain), [span_of(r.details, domain) for r in booking.unsettled]
    last_days = [(each.end or each.start).date() for each in (span, *asked) if each]
    # By the town's clock, which may be fixed, so that only the time until then counts.
    zone = agent.town.timezone
    ahead = [
        instant(datetime.combine(day, datetime.max.time()), zone) - instant(agent.now(), zone)
        for day in last_days
    ]
    entry = replace(
        entry,
        booking=booking,
        starts=f"{booking.details[DATE_KEY]}T{span.start:%H:%M}" if span else "",
        kept_from=now + max([timedelta(0), *ahead]).total_seconds(),
        unsettled_since=(entry.unsettled_since or now) if booking.unsettled else None,
        personal=tuple(dict.fromkeys((*entry.personal, *personal_keys(booking, domain)))),
        holds=holds_of(dated(booking, entry.holds[0][0].date) if entry.holds else booking, domain),
    )
    return replace(entry, notifications=events.of_booking(entry, agent.audience))


def dated(booking: Booking, day: str) -> Booking:
    """One of format 1 has only a weekday, so it goes on holding the day that it was counted on."""
    return replace(booking, details={DATE_KEY: day, **booking.details})


def accepted(entry: Entry, added: Mapping[str, str], agent: "Agent") -> Entry:
    """Where a booking has personal details, any of the operator's may repeat one, in any spelling."""
    added = {} if entry.is_erased else added
    if _may_identify(entry):
        entry = replace(entry, personal=(*entry.personal, *added))
    return filed(entry, accept(entry.booking, added), agent)


def _may_identify(entry: Entry) -> bool:
    """Any booking may have a note, so that counts only where there is one."""
    return any(key != NOTE.key or key in entry.booking.latest.details for key in entry.personal)


def served(entry: Entry, may_invent: bool) -> Entry:
    """As it may be shown or sent. It may have been made when a taxi's car could be made up."""
    is_untrue = entry.booking.invented and not may_invent
    return replace(entry, booking=without_inventions(entry.booking)) if is_untrue else entry


def linked(entry: Entry, session: SessionKey) -> Entry:
    """Notes that a session holds the booking's details, so that erasure can find them there."""
    others = (path for path in entry.sessions if path != session.path)
    sessions = (*others, session.path)
    return replace(entry, sessions=sessions, kept_from=entry.kept_from or time.time())


async def revise(store: Store, owner: str, reference: str, change: Callable[[Entry], Entry]) -> Entry | None:
    """Applies the change to the booking as it now stands, and returns the result. None if it has gone."""
    for _ in range(MAX_ATTEMPTS):
        entry = await store.booking(owner, reference)
        changed = entry and change(entry)
        if changed is None or changed == entry or await occupancy.write(store, changed):
            return changed
    raise ProblemError(Problem.BOOKING_BUSY)


async def erase_personal_details(store: Store, owner: str, reference: str) -> Entry | None:
    """From the booking, and by deleting the sessions that spoke of it: people spell a name in many ways.

    One that was refused in those sessions may be an earlier try at this one, and loses its own too.
    """

    def erase(entry: Entry) -> Entry:
        return replace(
            entry,
            booking=erased(entry.booking, entry.personal),
            is_erased=entry.is_erased or _may_identify(entry),
        )

    if not (entry := await revise(store, owner, reference, erase)):
        return None
    sessions = [SessionKey.at(owner, path) for path in entry.sessions]
    holding = await _holding(store, reference, sessions)
    for other in chain.from_iterable(holding.values()):
        if other.booking.status == "refused":
            await revise(store, owner, other.booking.reference, erase)
    await erase_sessions(store, *holding)
    await _unlink(store, sessions, [reference])
    await store.delete()
    return await store.booking(owner, reference)


async def erase_sessions(store: Store, *sessions: SessionKey) -> None:
    """Their names may be personal, so those leave the bookings too."""
    references: set[str] = set()
    for session, found in await _loaded(store, sessions):
        # The store has no links for a session of format 2.
        references.update(
            await store.linked(session), () if isinstance(found, Exception) else found.state.references
        )
    # The links go last, so that a call that fails half way can be repeated.
    await store.delete(*sessions)
    await _unlink(store, sessions, references)
    if references:
        await store.delete()


async def drop_ended_links(store: Store, entry: Entry) -> None:
    """Now and then, so that a booking that many sessions speak of does not grow for ever."""
    if not entry.sessions or len(entry.sessions) % _LINKS_BETWEEN_SWEEPS:
        return
    sessions = [SessionKey.at(entry.owner, path) for path in entry.sessions]
    found = await _loaded(store, sessions)
    ended = [session for session, each in found if not isinstance(each, Exception) and not each.revision]
    await _unlink(store, ended, [entry.booking.reference])


async def _loaded(
    store: Store, sessions: Sequence[SessionKey]
) -> Iterable[tuple[SessionKey, Snapshot | Exception]]:
    return zip(sessions, await store.load(list(map(Lookup, sessions))), strict=True)


async def _unlink(store: Store, sessions: Sequence[SessionKey], references: Iterable[str]) -> None:
    paths = {session.path for session in sessions}

    def unlink(entry: Entry) -> Entry:
        return replace(entry, sessions=tuple(path for path in entry.sessions if path not in paths))

    for reference in references if sessions else ():
        await revise(store, sessions[0].owner, reference, unlink)


async def _holding(store: Store, reference: str, sessions: list[SessionKey]) -> dict[SessionKey, list[Entry]]:
    """Each with its bookings. A session that has ended may have left its name to one that is no concern."""
    holding: dict[SessionKey, list[Entry]] = {}
    for session, found in await _loaded(store, sessions):
        if isinstance(found, Exception) or not found.revision:  # its incidents may have outlasted it
            holding[session] = []
        elif reference in found.state.references or len(found.state.references) >= REMEMBERED_BOOKINGS:
            holding[session] = list(found.entries.values())
    return holding


@dataclass(frozen=True)
class Filter:
    first_day: date | None = None
    last_day: date | None = None
    domain: str | None = None
    status: Status | None = None
    search: str = ""

    def admits(self, booking: Booking) -> bool:
        """The days are not checked here. A search ignores case, accents, spaces and punctuation."""
        if self.domain not in (None, booking.domain) or self.status not in (None, booking.status):
            return False
        if not self.search:
            return True
        texts = _searchable("\0".join((booking.reference, booking.name or "", *booking.details.values())))
        return all(word in texts for word in self._words)

    @cached_property
    def _words(self) -> list[str]:
        return list(map(_searchable, self.search.split()))


def _searchable(text: str) -> str:
    return _NOT_SEARCHED.sub("", unicodedata.normalize("NFKD", text.casefold()))


async def listed(
    store: Store, caller: Caller, wanted: Filter, after: str = ""
) -> AsyncGenerator[Entry, None]:
    """By date and time, from after a position. A range of days leaves out those with no date."""
    if wanted.first_day or wanted.last_day:
        after = max(after, (wanted.first_day or date.min).isoformat())
    while page := await store.bookings(caller, after, _PAGE):
        for entry in page:
            if wanted.last_day and entry.starts.partition("T")[0] > wanted.last_day.isoformat():
                return
            if wanted.admits(entry.booking):
                yield entry
        after = page[-1].position
        await asyncio.sleep(0)  # SQLite's reads never wait, and would keep turns out
