"""Groups an owner's findings, commonest first, and fetches the conversations of a few."""

import asyncio
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime

from service.api import schemas
from service.api.review_schemas import Example, Group, Review, ReviewQuery
from service.reasons import Reason
from service.store.codec import UnreadableRecordError
from service.store.protocol import MAX_FINDINGS, Store
from service.store.records import Exchange, Finding, SessionKey

_TURNS_BEFORE, _TURNS_AFTER = 6, 2


async def review(store: Store, owner: str, query: ReviewQuery) -> Review:
    found = await store.findings(owner, MAX_FINDINGS + 1)
    counted = found[:MAX_FINDINGS]
    turns = Counter(reason for reason, _ in {(each.reason, each.exchange.revision) for each in counted})
    groups = _grouped([each for each in counted if query.reason in (None, each.reason)])
    return Review(
        totals={reason: turns[reason] for reason in Reason},
        truncated=len(found) > MAX_FINDINGS,
        total_groups=len(groups),
        groups=[await _group(store, owner, group, query.examples) for group in groups[: query.limit]],
    )


def _grouped(findings: Sequence[Finding]) -> list[list[Finding]]:
    """They come newest first, and that order breaks ties."""
    groups = defaultdict(list)
    for finding in findings:
        groups[finding.reason, finding.domain, _gist(finding.subject)].append(finding)
    return sorted(groups.values(), key=len, reverse=True)


def _gist(subject: str) -> str:
    """Without the differences of case, spacing and punctuation."""
    plain = unicodedata.normalize("NFKC", subject).casefold()
    return " ".join(re.findall(r"\w+", re.sub(r"['\u2019]", "", plain))) or plain.strip()


async def _group(store: Store, owner: str, findings: Sequence[Finding], examples: int) -> Group:
    latest = findings[0]
    by_session: dict[str, Finding] = {}
    for finding in findings:
        by_session.setdefault(finding.path, finding)
    await asyncio.sleep(0)  # SQLite's reads never wait, and would keep turns out
    return Group(
        reason=latest.reason,
        subject=latest.subject,
        domain=latest.domain,
        count=len(findings),
        sessions=len(by_session),
        last_seen=_moment(latest),
        examples=[await _example(store, owner, each) for each in list(by_session.values())[:examples]],
    )


async def _example(store: Store, owner: str, finding: Finding) -> Example:
    session = SessionKey.at(owner, finding.path)
    conversation = await _around(store, session, finding.exchange)
    return Example(
        session=session.name,
        visitor=session.visitor or None,
        turn=finding.exchange.turn,
        time=_moment(finding),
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


def _moment(finding: Finding) -> datetime:
    return datetime.fromtimestamp(int(finding.time), UTC)
