"""`concierge review`: where the agent failed, for the terminal."""

import asyncio
from collections.abc import Coroutine
from urllib.parse import urlencode

from service.cli.bookings import owners_store
from service.cli.client import call, remote_client
from service.contract.review_schemas import Group, Occurrence, Review, ReviewQuery
from service.engine.review import review
from service.settings import Settings
from service.store.protocol import MAX_INCIDENTS
from service.text import printable


async def from_server(url: str, key: str | None, query: ReviewQuery) -> Review:
    async with remote_client(url, key) as client:
        answer = await call(client, "GET", f"review?{urlencode(query.model_dump(exclude_none=True))}")
    return Review.model_validate_json(answer.content)


async def from_store(settings: Settings, owner: str | None, query: ReviewQuery) -> Review:
    async with owners_store(settings, owner) as (store, caller):
        return await review(store, caller.owner, query)


def show(source: Coroutine[None, None, Review], as_json: bool) -> None:
    found = asyncio.run(source)
    if as_json:
        print(found.model_dump_json(ensure_ascii=True))
    elif found.groups:
        _show_review(found)
    else:
        print("There is nothing to review.")


def _show_review(found: Review) -> None:
    print(", ".join(f"{reason} {count:,}" for reason, count in found.totals.items()))
    if found.truncated:
        print(f"Only the latest {MAX_INCIDENTS:,} incidents are counted.")
    for group in found.groups:
        _show_group(group)
    if more := found.total_groups - len(found.groups):
        print(f"\nAnd {more:,} more. See --limit and --reason.")


def _show_group(group: Group) -> None:
    domain = f" ({group.domain})" if group.domain else ""
    print(f"\n{group.count:,} x {group.reason}{printable(domain)}: {printable(group.subject)}")
    for example in group.examples:
        _show_example(example)


def _show_example(example: Occurrence) -> None:
    visitor = f", visitor {example.visitor}" if example.visitor else ""
    print(printable(f"  {example.time:%Y-%m-%d %H:%M} UTC, session {example.session}{visitor}"))
    for exchange in example.conversation:
        mark = ">" if exchange.turn == example.turn else " "
        print(f"  {mark} user:  {printable(exchange.user)}\n    agent: {printable(exchange.text)}")
