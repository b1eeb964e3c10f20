"""Times the turns that look for room beside an ordinary one, with many bookings in the store.

The tracker reads each message, for its cost. The commands are fixed, so that a turn is of the kind named.
Times are this process's on the processor, so they leave out the disk, Redis and whatever else is running.
"""

import asyncio
import statistics
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from tempfile import TemporaryDirectory
from typing import Any, cast

import httpx
import typer
from pydantic import SecretStr

from benchmarks.city import made_up_bookings, table_at
from service.agent.agent import Agent
from service.api.access import Access
from service.api.app import open_app
from service.database import load_town
from service.dialogue.commands import Book, Command, Constrain, Give, Seek, Vacancies
from service.engine.live import LiveAgent
from service.schema.constraints import exactly
from service.settings import Settings
from service.store import configured_store
from service.store.protocol import Store

NOW, FRIDAY, REPEATS, BATCH = datetime(2027, 5, 3, 9), "2027-05-07", 60, 500

_VENUE = Constrain("restaurant", "name", exactly("jade lantern"))
_ITALIAN = Constrain("restaurant", "food", exactly("italian"))
_DAY, _TIME = Give("restaurant", "date", FRIDAY), Give("restaurant", "time", "19:00")
_PARTY = Give("restaurant", "people", "2")
# The message, its commands, and words that its reply must have.
TURNS: dict[str, tuple[str, list[Command], str]] = {
    "An ordinary search": ("I would like to find an Italian restaurant for us", [_ITALIAN], ""),
    "Free times": (
        "What times does Jade Lantern have on Friday?",
        [_VENUE, Vacancies("restaurant"), _DAY],
        "free times",
    ),
    "A full time, and the nearest": (
        "Book Jade Lantern for 2 on Friday at 7pm",
        [Book("restaurant"), _VENUE, _DAY, _TIME, _PARTY],
        "instead",
    ),
    "A search of all restaurants for a time": (
        "I need a restaurant for 2 on Friday at 7pm",
        [Seek("restaurant"), _DAY, _TIME, _PARTY],
        "left out",
    ),
}


@dataclass(frozen=True)
class _FixedReader:
    reader: Any

    def read(self, text: str, context: object) -> Sequence[Command]:
        self.reader.read(text, context)
        return next(commands for message, commands, _ in TURNS.values() if message == text)


def main(bookings: int = 100_000, store: str = "") -> None:
    """`--store` is the URL of an empty store. By default it is a new SQLite file."""
    with TemporaryDirectory() as folder:
        asyncio.run(_measure(bookings, Settings(store=SecretStr(store or f"sqlite:///{folder}/store.db"))))


async def _measure(count: int, settings: Settings) -> None:
    agent = Agent.load(load_town("sample"), now=NOW)
    agent = replace(agent, reader=cast(Any, _FixedReader(agent.reader)))
    async with configured_store(settings) as store:
        await _fill(store, agent, count)
        started = time.process_time()
        async with (
            open_app(LiveAgent(agent), store, Access(settings), settings, log_requests=False) as app,
            httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost") as client,
        ):
            print(f"{count:,} bookings were counted at the start in {time.process_time() - started:.1f} s")
            seconds: dict[str, list[float]] = {name: [] for name in TURNS}
            for session in range(REPEATS):
                for number, (name, (text, _, expected)) in enumerate(TURNS.items()):
                    started = time.process_time()
                    answer = await client.post(f"/dialog/{session}-{number}/turn", json={"text": text})
                    seconds[name].append(time.process_time() - started)
                    assert expected in answer.json()["text"], answer.text
    medians = [statistics.median(each) for each in seconds.values()]
    for name, median in zip(TURNS, medians, strict=True):
        print(f"{name}: {median * 1000:.1f} ms, {median / medians[0]:.2f} times")


async def _fill(store: Store, agent: Agent, count: int) -> None:
    """Enough of them are at one restaurant to fill it on Friday at 19:00."""
    (busy,) = agent.town.named("restaurant", "jade lantern")
    entries = [table_at(busy, f"F{number:07}", FRIDAY, "19:00", 2) for number in range(40)]
    entries += made_up_bookings(agent.town.rows("restaurant"), count - len(entries), NOW)
    for first in range(0, count, BATCH):
        await store.write(*entries[first : first + BATCH])


if __name__ == "__main__":
    typer.run(main)
