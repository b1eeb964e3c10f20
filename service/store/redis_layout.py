"""Redis's keys, and the arguments of the scripts. Every key expires.

session:OWNER:PATH       A hash, so that it goes as a whole: `revision`, `conversation`, `references`, a
                         `turn:N` for each exchange and a `receipt:KEY` for each idempotency key.
booking:OWNER:REFERENCE  A string.
index:OWNER:VISITOR      The positions of a visitor's bookings or, with no visitor, of all the owner's.
guesses:OWNER:VISITOR    A count.
incidents:OWNER:DIGEST   A hash of a session's incidents, by their ids. It may outlast the session.
review:OWNER             The owner's latest incidents by time, each as `DIGEST ID`, so that it holds no text.
secret                   What visitors' tokens are signed with.
outbox:due, outbox:since The keys of unsettled bookings, by their next attempt and by their age.
"""

import hashlib
import re
from collections.abc import Sequence

from service.store.codec import encode
from service.store.probe import TRIAL_OWNER
from service.store.protocol import (
    FIRST_WAIT_SECONDS,
    GUESS_WINDOW_SECONDS,
    MAX_INCIDENTS,
    VISITOR_BOOKINGS,
    Retention,
)
from service.store.records import Caller, Commit, Entry, Incident, Lookup, SessionKey

BOOKING_PREFIX = "concierge:booking:"
INDEX_PREFIX = "concierge:index:"
OUTBOX_KEYS = ("concierge:outbox:due", "concierge:outbox:since")
INDEXED_KEY = "concierge:indexed"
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


def incidents_prefix(owner: str) -> str:
    return f"concierge:incidents:{owner}:"


def incidents_key(session: SessionKey) -> str:
    return incidents_prefix(session.owner) + hashlib.sha256(session.path.encode()).hexdigest()[:32]


def review_key(owner: str) -> str:
    return f"concierge:review:{owner}"


def milliseconds(seconds: float) -> int:
    return round(seconds * 1000)


def turn_keys(commit: Commit) -> list[str]:
    keys = [*_session_keys(commit.lookup), *_incident_keys(commit.lookup.session)]
    return [*keys, *(key for entry in commit.entries for key in _entry_keys(entry))]


def load_arguments(lookups: Sequence[Lookup]) -> Arguments:
    """In the order that `load.lua` takes them."""
    keys: list[str] = []
    values: list[bytes | str | float] = []
    for lookup in lookups:
        keys += (*_session_keys(lookup), index_key(lookup.session.caller))
        values += (_receipt_field(lookup), booking_key(lookup.session.owner, ""), " ".join(lookup.quoted))
        values.append(VISITOR_BOOKINGS if lookup.session.visitor else 0)
    return keys, values


def commit_arguments(commits: Sequence[Commit], entries: Sequence[Entry], retention: Retention) -> Arguments:
    """In the order that `commit.lua` takes them, after the deadline."""
    keys = [*OUTBOX_KEYS]
    lifetimes = map(
        milliseconds, (retention.session_seconds, retention.incident_seconds, GUESS_WINDOW_SECONDS)
    )
    values: list[bytes | str | float] = [*lifetimes, FIRST_WAIT_SECONDS, _REVIEW_SIZE, len(commits)]
    for commit in commits:
        keys += turn_keys(commit)
        values += (commit.base, commit.exchange.revision, encode(commit.state))
        values += (" ".join(commit.state.references), f"turn:{commit.exchange.turn}", encode(commit.exchange))
        values += (_receipt_field(commit.lookup), encode(commit.receipt) if commit.receipt else b"")
        values += (commit.guesses, len(commit.incidents), len(commit.entries))
        values += (value for incident in commit.incidents for value in _incident_values(incident))
        values += (value for entry in commit.entries for value in _entry_values(entry, retention))
    for entry in entries:
        keys += _entry_keys(entry)
        values += _entry_values(entry, retention)
    return keys, values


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


def _session_keys(lookup: Lookup) -> tuple[str, str]:
    session = lookup.session
    return session_key(session), f"concierge:guesses:{session.owner}:{session.visitor}"


def _receipt_field(lookup: Lookup) -> str:
    return f"receipt:{lookup.idempotency_key or ''}"


def _entry_keys(entry: Entry) -> tuple[str, str, str]:
    indices = index_key(Caller(entry.owner)), index_key(Caller(entry.owner, entry.visitor))
    return booking_key(entry.owner, entry.booking.reference), *indices


def _entry_values(entry: Entry, retention: Retention) -> tuple[bytes | str | float, ...]:
    since = "" if entry.unsettled_since is None else entry.unsettled_since
    return entry.base, encode(entry), milliseconds(retention.seconds_left(entry)), entry.position, since
