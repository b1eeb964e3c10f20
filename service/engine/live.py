"""The agent in service, whose town can be replaced while turns go on."""

import asyncio
import gc
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

from service.agent.agent import Agent
from service.database import fingerprint, load_town, town_folder
from service.engine.logs import describe, log
from service.errors import ConciergeError
from service.settings import Settings

_LOOK_SECONDS = 0.5


class LiveAgent:
    """Read `agent` once for each piece of work, so that the work sees one town."""

    def __init__(
        self, agent: Agent, source: str = "sample", watched: Path | None = None, seen: str = ""
    ) -> None:
        self.agent = agent
        self.failure: str | None = None  # why the last reload failed, in words for the owner
        self._source = source
        self._watched = watched
        self._seen = seen  # the files' fingerprint, from before they were last read
        self._is_asked = asyncio.Event()

    @classmethod
    def load(cls, settings: Settings) -> Self:
        watched = town_folder(settings.db) if settings.reload else None
        seen = fingerprint(watched) if watched else ""
        agent = Agent.load(load_town(settings.db), settings.bundles, settings.device, settings.now)
        return cls(replace(agent, has_operator=settings.booking_url is not None), settings.db, watched, seen)

    def ask_for_reload(self) -> None:
        self._is_asked.set()

    async def keep_fresh(self, report: Callable[[Agent | None], None]) -> None:
        """`report` gets each new agent, or None if the files could not be read."""
        while True:
            await self._next_occasion()
            try:
                self.agent = await asyncio.to_thread(self._read_again)
            except Exception as error:
                cause = {"error": str(error)} if isinstance(error, ConciergeError) else describe(error)
                log("error", "The town was not reloaded, and the old one stays", **cause)
                self.failure = str(error) if isinstance(error, ConciergeError) else "The log has the cause."
                report(None)
            else:
                self.failure = None
                _set_aside_from_collections()
                log("info", f"Reloaded the town {self.agent.town.name}")
                report(self.agent)

    def _read_again(self) -> Agent:
        return self.agent.in_town(load_town(self._source, replacing=self.agent.town))

    async def _next_occasion(self) -> None:
        """A request, or files that have changed and then stayed as they are from one look to the next."""
        last_look = self._seen
        while not self._is_asked.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(self._is_asked.wait(), _LOOK_SECONDS if self._watched else None)
            look = fingerprint(self._watched) if self._watched else ""
            is_settled, last_look = look == last_look, look
            if is_settled and look != self._seen:
                break
        self._seen = last_look
        self._is_asked.clear()


def _set_aside_from_collections() -> None:
    """As the server did with the town that it started with, which can now be freed."""
    if gc.get_freeze_count():
        gc.unfreeze()
        gc.collect()
        gc.freeze()
