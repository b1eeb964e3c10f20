"""Groups an owner's incidents, commonest first, and fetches the conversations of a few."""

import asyncio
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime

from service.contract import schemas
from service.contract.review_schemas import Done, Group, Occurrence, Review, ReviewQuery
from service.reasons import Reason
from service.store.codec import UnreadableRecordError
from service.store.protocol import MAX_INCIDENTS, Store
from service.store.records import Exchange, Incident, SessionKey

_TURNS_BEFORE, _TURNS_AFTER = 6, 2


async def review(store: Store, owner: str, query: ReviewQuery) -> Review:
    found = await store.incidents(owner, MAX_INCIDENTS + 1)
    counted = found[:MAX_INCIDENTS]
    turns = Counter(reason for reason, _ in {(each.reason, each.exchange.revision) for each in counted})
    groups = _grouped([each for each in counted if query.reason in (None, each.reason)])
    return Review(
        totals={reason: turns[reason] for reason in Reason},
        truncated=len(found) > MAX_INCIDENTS,
        total_groups=len(groups),
        groups=[await _group(store, owner, group, query.examples) for group in groups[: query.limit]],
    )


async def mark_done(store: Store, owner: str, group: Done) -> None:
    """Its incidents go, so it comes back only if it happens again."""
    for incident in await store.incidents(owner, MAX_INCIDENTS):
        if _key(incident) == _key(group):
            await store.withdraw_incident(SessionKey.at(owner, incident.path), incident)
            await asyncio.sleep(0)


def _key(member: Incident | Done) -> tuple[Reason, str | None, str]:
    return member.reason, member.domain, _gist(member.subject)


def _grouped(incidents: Sequence[Incident]) -> list[list[Incident]]:
    """They come newest first, and that order breaks ties."""
    groups = defaultdict(list)
    for incident in incidents:
        groups[_key(incident)].append(incident)
    return sorted(groups.values(), key=len, reverse=True)


def _gist(subject: str) -> str:
    """Without the differences of case, spacing and punctuation."""
    plain = unicodedata.normalize("NFKC", subject).casefold()
    return " ".join(re.findall(r"\w+", re.sub(r"['\u2019]", "", plain))) or plain.strip()


async def _group(store: Store, owner: str, incidents: Sequence[Incident], examples: int) -> Group:
    latest = incidents[0]
    by_session: dict[str, Incident] = {}
    for incident in incidents:
        by_session.setdefault(incident.path, incident)
    await asyncio.sleep(0)  # SQLite's reads never wait, and would keep turns out
    return Group(
        reason=latest.reason,
        subject=latest.subject,
        domain=latest.domain,
        count=len(incidents),
        sessions=len(by_session),
        last_seen=_moment(latest),
        examples=[await _example(store, owner, each) for each in list(by_session.values())[:examples]],
    )


async def _example(store: Store, owner: str, incident: Incident) -> Occurrence:
    session = SessionKey.at(owner, incident.path)
    conversation = await _around(store, session, incident.exchange)
    return Occurrence(
        session=session.name,
        visitor=session.visitor or None,
        turn=incident.exchange.turn,
        time=_moment(incident),
        conversation=[schemas.Exchange.model_validate(exchange) for exchange in conversation],
    )


async def _around(store: Store, session: SessionKey, kept: Exchange) -> list[Exchange]:
    """The session may have ended, and another have taken its name."""
    turns = range(max(kept.turn - _TURNS_BEFORE, 1), kept.turn + _TURNS_AFTER + 1)
    with suppress(UnreadableRecordError):
        exchanges = await store.exchanges(session, turns)
        if any(each.turn == kept.turn and each.user.startswith(kept.user) for each in exchanges):
            return exchanges
    return [kept]


def _moment(incident: Incident) -> datetime:
    return datetime.fromtimestamp(int(incident.time), UTC)
