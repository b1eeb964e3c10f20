"""Taking turns: load, respond, commit. Concurrent turns share each of the three steps.

The operator is called after the commit and outside the batch, since a turn may be computed several times.
"""

import asyncio
import time
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace

from service.agent.agent import Agent
from service.agent.turn import Message, Outcome
from service.booking.diary import Diary, UnreadDaysError, VenueDay
from service.booking.references import quoted_references
from service.contract import schemas
from service.contract.problems import Problem, ProblemError
from service.engine import occupancy
from service.engine.batching import CONCURRENT_BATCHES, BatchQueue, ConflictError, QueueFullError
from service.engine.commits import OPEN_SECONDS, Arrival, PreparedTurn
from service.engine.ledger import drop_ended_links, served
from service.engine.live import LiveAgent
from service.engine.logs import describe, log
from service.engine.metrics import Metrics
from service.engine.outbox import Outbox
from service.engine.upgrade import Upgrade
from service.settings import Settings
from service.store.protocol import Store, StoreUnavailableError
from service.store.records import Commit, Entry, Lookup, SessionKey, Snapshot
from service.wording import TEMPLATES

# A few turns run on the event loop, which spares them a hop between threads. More would hold up the probes.
_MAX_INLINE_BATCH = 4
_COMMIT_SECONDS = 1  # within which a store commits or never will
_REPLAY_LOOK_SECONDS = 0.1


@dataclass(frozen=True, slots=True)
class Answer:
    body: bytes  # a `schemas.Turn` as JSON
    is_replay: bool = False
    is_final: bool = True  # false of a replay, while the first request still awaits the operator


_Results = dict[Arrival, Answer | PreparedTurn | Exception]


class Turns:
    def __init__(
        self,
        live: LiveAgent,
        store: Store,
        upgrade: Upgrade,
        outbox: Outbox | None,
        metrics: Metrics,
        settings: Settings,
        default_model: str,
    ) -> None:
        self._live = live
        self._store = store
        self._upgrade = upgrade
        self._outbox = outbox
        self._metrics = metrics
        self._settings = settings
        self._default_model = default_model
        self._queue: BatchQueue[Arrival, Answer | PreparedTurn] = BatchQueue(
            self._take_batch, settings.max_queue
        )
        self._threads = ThreadPoolExecutor(CONCURRENT_BATCHES, thread_name_prefix="agent")
        metrics.queue_depth.set_function(lambda: len(self._queue))

    async def take(
        self, session: SessionKey, idempotency_key: str | None, request: schemas.TurnRequest
    ) -> Answer:
        model, models = (
            self._default_model if request.model is None else request.model,
            self._live.agent.models,
        )
        if model != TEMPLATES and model not in models:
            detail = f"Unknown model {model[:64]!r}. The models are: {', '.join(models)}."
            raise ProblemError(Problem.UNKNOWN_MODEL, detail)
        lookup = Lookup(session, idempotency_key, (*quoted_references(request.text), *request.references))
        patience = time.monotonic() + OPEN_SECONDS  # in case the other replica's clock is ahead
        while isinstance(result := await self._submit(Arrival(lookup, request, model)), Answer):
            if result.is_final or time.monotonic() > patience:
                return result
            await asyncio.sleep(_REPLAY_LOOK_SECONDS)
        body = await self._conclude(result) if result.open_until else result.body
        # Incidents that outlast their session can be erased only by its link.
        for entry in () if self._settings.review_ttl_seconds else result.commit.entries:
            with suppress(StoreUnavailableError, ProblemError):
                await drop_ended_links(self._store, entry)
        return Answer(body)

    async def _submit(self, arrival: Arrival) -> Answer | PreparedTurn:
        """A visitor's sessions share one lane, so that its burst takes one place in each batch."""
        session = arrival.lookup.session
        try:
            return await self._queue.submit(session.caller if session.visitor else session, arrival)
        except QueueFullError:
            raise ProblemError(Problem.OVERLOADED) from None
        except ConflictError:
            raise ProblemError(Problem.SESSION_BUSY) from None

    async def _conclude(self, turn: PreparedTurn) -> bytes:
        """The answer is always the one that is stored. If that is the first, the next turn tells the rest."""
        assert self._outbox is not None
        answered = list(await asyncio.gather(*map(self._outbox.send_new, turn.written)))
        is_as_stored = answered == turn.written and not turn.commit.receipt
        if is_as_stored or time.time() > turn.open_until - _COMMIT_SECONDS:
            return turn.body
        try:
            commit, body = await self._concluded(turn, answered)
        except Exception as error:
            log("error", "The operator's answer could not be put into words", **describe(error))
            return turn.body
        (is_written,) = await self._store.commit([commit])
        return body if is_written else turn.body

    async def _concluded(self, turn: PreparedTurn, answered: list[Entry]) -> tuple[Commit, bytes]:
        while True:
            try:
                return turn.concluded(answered)
            except UnreadDaysError as error:
                # Read now, those days hold the turn's own bookings twice. That can only hide a free place.
                diary = await self._read_diary(error.days, turn.message.diary)
                turn = replace(turn, message=replace(turn.message, diary=diary))

    async def _take_batch(self, arrivals: Sequence[Arrival]) -> list[Answer | PreparedTurn | Exception]:
        """Each step settles some of the turns, and passes on the rest."""
        self._metrics.batch_size.observe(len(arrivals))
        self._metrics.time_stages({"queue": time.perf_counter() - arrivals[0].time})
        results: _Results = {}
        admitted = await self._load(arrivals, results)
        if turns := await self._respond(admitted, results):
            await self._commit(turns, results)
        return [results[arrival] for arrival in arrivals]

    async def _load(self, arrivals: Sequence[Arrival], results: _Results) -> dict[Arrival, Snapshot]:
        started = time.perf_counter()
        snapshots = await self._store.load([arrival.lookup for arrival in arrivals])
        self._metrics.time_stages({"load": time.perf_counter() - started})
        admitted, may_invent = {}, self._live.agent.may_invent
        for arrival, snapshot in zip(arrivals, snapshots, strict=True):
            if isinstance(snapshot, Exception):
                results[arrival] = snapshot
            elif result := self._replay_or_refuse(arrival, snapshot):
                results[arrival] = result
            else:
                entries = {key: served(each, may_invent) for key, each in snapshot.entries.items()}
                admitted[arrival] = replace(snapshot, entries=entries)
        return admitted

    def _replay_or_refuse(self, arrival: Arrival, snapshot: Snapshot) -> Answer | ProblemError | None:
        if receipt := snapshot.receipt:
            if receipt.request_digest != arrival.digest:
                return ProblemError(Problem.KEY_REUSED)
            return Answer(receipt.response, is_replay=True, is_final=receipt.open_until < time.time())
        if arrival.request.after not in (None, snapshot.state.turn):
            return ProblemError(Problem.OVERTAKEN)
        if snapshot.state.turn >= (limit := self._settings.max_turns):
            detail = f"This session has reached its limit of {limit:,} turns. Start a new one."
            return ProblemError(Problem.SESSION_FULL, detail)
        return None

    async def _respond(self, admitted: Mapping[Arrival, Snapshot], results: _Results) -> list[PreparedTurn]:
        agent = self._live.agent
        messages = [arrival.message(base, agent, self._settings) for arrival, base in admitted.items()]
        outcomes = await self._outcomes(agent, messages)
        turns = []
        stage_seconds: Mapping[str, float] = {}
        for (arrival, base), message, outcome in zip(admitted.items(), messages, outcomes, strict=True):
            if isinstance(outcome, Exception):
                results[arrival] = outcome
                continue
            stage_seconds = outcome.stage_seconds  # the batch's, and so the same for each
            try:
                turns.append(PreparedTurn.of(arrival, agent, base, message, outcome))
            except Exception as error:  # a reply outside the schema must not fail its neighbours
                results[arrival] = error
        self._metrics.time_stages(stage_seconds)
        return turns

    async def _outcomes(self, agent: Agent, messages: list[Message]) -> list[Outcome | Exception]:
        """Only a turn that needs the diary reads it. Its message is replaced by one that holds the days."""
        outcomes: dict[int, Outcome | Exception] = {}
        due, diary = list(range(len(messages))), Diary(read=frozenset())
        while batch := [messages[at] for at in due]:
            if len(batch) > _MAX_INLINE_BATCH:
                found = await asyncio.get_running_loop().run_in_executor(self._threads, agent.respond, batch)
            else:
                found = agent.respond(batch)
            outcomes.update(zip(due, found, strict=True))
            unread = {at: each for at in due if isinstance(each := outcomes[at], UnreadDaysError)}
            if due := list(unread):
                diary = await self._read_diary({day for each in unread.values() for day in each.days}, diary)
            for at, error in unread.items():
                messages[at] = replace(messages[at], update=error.progress, diary=diary)
        return [outcomes[at] for at in range(len(messages))]

    async def _read_diary(self, days: Collection[VenueDay], known: Diary | None) -> Diary:
        await self._upgrade.finish()
        return await occupancy.read_diary(self._store, days, known or Diary())

    async def _commit(self, turns: Sequence[PreparedTurn], results: _Results) -> None:
        started = time.perf_counter()
        written = await occupancy.commit(self._store, [turn.commit for turn in turns], turns[0].agent.town)
        finished = time.perf_counter()
        self._metrics.time_stages({"commit": finished - started})
        for turn, is_written in zip(turns, written, strict=True):
            if is_written:
                self._metrics.count_turn(turn.arrival.model, turn.outcome, finished - turn.arrival.time)
                self._metrics.count_incidents(turn.commit.incidents)
                results[turn.arrival] = turn
            else:
                self._metrics.conflicts.inc()
                results[turn.arrival] = ConflictError()
