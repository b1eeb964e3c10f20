"""Redis's keys, and the arguments of the scripts. Every key expires.

session:OWNER:PATH       A hash, so that it goes as a whole: `revision`, `conversation`, `references`, a
                         `turn:N` for each exchange and a `receipt:KEY` for each idempotency key.
booking:OWNER:REFERENCE  A string.
index:OWNER:VISITOR      The positions of a visitor's bookings or, with no visitor, of all the owner's.
upcoming:OWNER:VISITOR   The references of a visitor's standing bookings, by when each ceases to be upcoming.
links:OWNER:DIGEST       The references of the bookings that name a session.
diary:DOMAIN:DATE        A hash of each venue's occupancy, by its name.
counted                  There once the bookings of older releases are in the diary.
rewritten:CAUSE          There for as long as no replica is to ask again for a rewrite of the log.
guesses:OWNER:VISITOR    A count.
incidents:OWNER:DIGEST   A hash of a session's incidents, by their ids. It may outlast the session.
review:OWNER             The owner's latest incidents by time, each as `DIGEST ID`, so that it holds no text.
secret                   What visitors' tokens are signed with.
outbox:due, outbox:since The keys of unsettled bookings, by their next attempt and by their age.
notification:ID          A string, until it has been sent.
notifications            Their keys, by their next attempt.
tally:DIGEST             A count of confirmations.
"""

import re
import time
from collections.abc import Sequence

from service.booking.diary import VenueDay
from service.store.codec import changed_links, encode
from service.store.probe import TRIAL_OWNER
from service.store.protocol import (
    FIRST_WAIT_SECONDS,
    GUESS_WINDOW_SECONDS,
    MAX_INCIDENTS,
    NOTIFICATION_KEPT_SECONDS,
    Retention,
)
from service.store.records import (
    Caller,
    Commit,
    DiaryWrite,
    Entry,
    Incident,
    Lookup,
    Notification,
    SessionKey,
)

BOOKING_PREFIX = "concierge:booking:"
INDEX_PREFIX = "concierge:index:"
OUTBOX_KEYS = ("concierge:outbox:due", "concierge:outbox:since")
NOTIFICATIONS_KEY = "concierge:notifications"
INDEXED_KEY = "concierge:indexed"
COUNTED_KEY = "concierge:counted"
REWRITTEN_PREFIX = "concierge:rewritten:"
SECRET_KEY = "concierge:secret"

_OWNED = re.compile(rf"concierge:(?:session|booking|incidents):(?!{TRIAL_OWNER}:)(?P<owner>[^:]*):")
_REVIEW_SIZE = 4 * MAX_INCIDENTS  # with room for those that have gone since it was last read

Arguments = tuple[list[str], list[bytes | str | float]]


def session_key(session: SessionKey) -> str:
    return f"concierge:session:{session.owner}:{session.path}"


def booking_key(owner: str, reference: str) -> str:
    return f"{BOOKING_PREFIX}{owner}:{reference}"


def owner_of(key: bytes) -> str:
    return key.decode().removeprefix(BOOKING_PREFIX).partition(":")[0]


def owners_in(keys: Sequence[bytes]) -> set[str]:
    """Of the sessions, bookings and incidents among the keys, less the probe's."""
    held = (_OWNED.match(key.decode(errors="replace")) for key in keys)
    return {match["owner"] for match in held if match}


def index_key(caller: Caller) -> str:
    return f"{INDEX_PREFIX}{caller.owner}:{caller.visitor}"


def upcoming_key(caller: Caller) -> str:
    return f"concierge:upcoming:{caller.owner}:{caller.visitor}"


def links_key(owner: str, digest: str) -> str:
    return f"concierge:links:{owner}:{digest}"


def diary_key(day: VenueDay) -> str:
    return f"concierge:diary:{day.domain}:{day.date}"


def notification_key(notification: Notification) -> str:
    return f"concierge:notification:{notification.id}"


def tally_key(name: str) -> str:
    return f"concierge:tally:{name}"


def incidents_prefix(owner: str) -> str:
    return f"concierge:incidents:{owner}:"


def incidents_key(session: SessionKey) -> str:
    return incidents_prefix(session.owner) + session.digest


def review_key(owner: str) -> str:
    return f"concierge:review:{owner}"


def milliseconds(seconds: float) -> int:
    return round(seconds * 1000)


def turn_keys(commit: Commit) -> list[str]:
    keys = [*_session_keys(commit.lookup), *_incident_keys(commit.lookup.session)]
    return [*keys, *_change_keys(commit.entries, commit.diary, commit.notifications)]


def load_arguments(lookups: Sequence[Lookup]) -> Arguments:
    """In the order that `load.lua` takes them."""
    keys: list[str] = []
    values: list[bytes | str | float] = []
    for lookup in lookups:
        keys += _session_keys(lookup)
        values += (_receipt_field(lookup), booking_key(lookup.session.owner, ""), " ".join(lookup.quoted))
        values.append(time.time() if lookup.session.visitor else "")
    return keys, values


def commit_arguments(
    commits: Sequence[Commit], entries: Sequence[Entry], diary: Sequence[DiaryWrite], retention: Retention
) -> Arguments:
    """In the order that `commit.lua` takes them, after the deadline."""
    keys = [*OUTBOX_KEYS, NOTIFICATIONS_KEY]
    lifetimes = map(
        milliseconds,
        (
            retention.session_seconds,
            retention.incident_seconds,
            GUESS_WINDOW_SECONDS,
            NOTIFICATION_KEPT_SECONDS,
        ),
    )
    values: list[bytes | str | float] = [
        *lifetimes,
        FIRST_WAIT_SECONDS,
        _REVIEW_SIZE,
        time.time(),
        len(commits),
    ]
    for commit in commits:
        keys += turn_keys(commit)
        values += (commit.base, commit.exchange.revision, encode(commit.state))
        values += (" ".join(commit.state.references), f"turn:{commit.exchange.turn}", encode(commit.exchange))
        values += (_receipt_field(commit.lookup), encode(commit.receipt) if commit.receipt else b"")
        values += (
            commit.guesses,
            "" if commit.max_upcoming is None else commit.max_upcoming,
            len(commit.incidents),
        )
        values += (value for incident in commit.incidents for value in _incident_values(incident))
        values += _change_values(commit.entries, commit.diary, retention, commit.notifications)
    return [*keys, *_change_keys(entries, diary)], [*values, *_change_values(entries, diary, retention)]


def incident_arguments(session: SessionKey, incident: Incident, retention: Retention) -> Arguments:
    """In the order that `add_incident.lua` takes them."""
    turn, revision = f"turn:{incident.exchange.turn}", incident.exchange.revision
    extra_lifetime = milliseconds(retention.incident_seconds - retention.session_seconds)
    keys = [session_key(session), *_incident_keys(session)]
    return keys, [turn, revision, extra_lifetime, _REVIEW_SIZE, *_incident_values(incident)]


def _incident_keys(session: SessionKey) -> tuple[str, str]:
    return incidents_key(session), review_key(session.owner)


def _incident_values(incident: Incident) -> tuple[str, float, bytes]:
    return incident.id, incident.time, encode(incident)


def _session_keys(lookup: Lookup) -> tuple[str, str, str]:
    session = lookup.session
    guesses = f"concierge:guesses:{session.owner}:{session.visitor}"
    return session_key(session), guesses, upcoming_key(session.caller)


def _receipt_field(lookup: Lookup) -> str:
    return f"receipt:{lookup.idempotency_key or ''}"


def _change_keys(
    entries: Sequence[Entry], diary: Sequence[DiaryWrite], others: Sequence[Notification] = ()
) -> list[str]:
    keys: list[str] = []
    for entry in entries:
        maker = Caller(entry.owner, entry.visitor)
        keys += (booking_key(entry.owner, entry.booking.reference), upcoming_key(maker))
        keys += (index_key(Caller(entry.owner)), index_key(maker))
    keys += (diary_key(write.day) for write in diary)
    return [*keys, *map(notification_key, _notifications(entries, others))]


def _change_values(
    entries: Sequence[Entry],
    diary: Sequence[DiaryWrite],
    retention: Retention,
    others: Sequence[Notification] = (),
) -> list[bytes | str | float]:
    notifications = _notifications(entries, others)
    values: list[bytes | str | float] = [len(entries), len(diary), len(notifications)]
    for entry in entries:
        since = "" if entry.unsettled_since is None else entry.unsettled_since
        values += (
            entry.base,
            encode(entry),
            milliseconds(retention.seconds_left(entry)),
            entry.position,
            since,
        )
        values += (
            retention.upcoming_until(entry),
            links_key(entry.owner, ""),
            *map(" ".join, changed_links(entry)),
        )
    for write in diary:
        values += (
            write.day.name or "",
            write.base,
            write.record,
            milliseconds(retention.diary_seconds(write)),
        )
    return [*values, *map(encode, notifications)]


def _notifications(entries: Sequence[Entry], others: Sequence[Notification]) -> list[Notification]:
    return [*(each for entry in entries for each in entry.notifications), *others]
