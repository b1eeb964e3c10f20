"""Taking turns: load, respond, commit. Concurrent turns share each of the three steps."""

import asyncio
import hashlib
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import msgspec

from service.api import schemas
from service.api.batching import CONCURRENT_BATCHES, BatchQueue, ConflictError, QueueFullError
from service.api.metrics import Metrics
from service.api.problems import Problem, ProblemError
from service.api.restart import is_restart, restarted
from service.dialogue.agent import Agent
from service.dialogue.turn import Message, Outcome, Reply
from service.store.protocol import Store
from service.store.records import Commit, Exchange, Lookup, Receipt, Snapshot

# A few turns run on the event loop, which spares them a hop between threads. More would hold up the probes.
_MAX_INLINE_BATCH = 4


@dataclass(frozen=True, slots=True)
class Answer:
    body: bytes  # a `schemas.Turn` as JSON
    is_replay: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class _Turn:
    lookup: Lookup
    request: schemas.TurnRequest
    model: str
    arrived: float = field(default_factory=time.perf_counter)

    @property
    def digest(self) -> bytes:
        """Of the request's meaning, so that a retry may space or order its JSON differently."""
        return hashlib.sha256(msgspec.json.encode([self.request.text, self.request.model])).digest()


@dataclass(frozen=True, slots=True)
class _Draft:
    """A turn that has its reply, and is not yet committed."""

    commit: Commit
    reply: Reply
    body: bytes


_Results = dict[_Turn, Answer | Exception]


class Turns:
    def __init__(
        self,
        agent: Agent,
        store: Store,
        metrics: Metrics,
        *,
        default_model: str,
        max_turns: int,
        max_queue: int,
    ) -> None:
        self._agent = agent
        self._store = store
        self._metrics = metrics
        self._default_model = default_model
        self._max_turns = max_turns
        self._queue: BatchQueue[_Turn, Answer] = BatchQueue(self._take_batch, max_queue)
        self._threads = ThreadPoolExecutor(CONCURRENT_BATCHES, thread_name_prefix="agent")
        metrics.queue_depth.set_function(lambda: len(self._queue))

    async def take(self, lookup: Lookup, request: schemas.TurnRequest) -> Answer:
        model = self._default_model if request.model is None else request.model
        if model not in self._agent.models:
            known = ", ".join(self._agent.models)
            raise ProblemError(
                Problem.UNKNOWN_MODEL, f"Unknown model {model[:64]!r}. The models are: {known}."
            )
        try:
            return await self._queue.submit(lookup.session, _Turn(lookup, request, model))
        except QueueFullError:
            raise ProblemError(Problem.OVERLOADED) from None
        except ConflictError:
            raise ProblemError(Problem.SESSION_BUSY) from None

    async def _take_batch(self, turns: Sequence[_Turn]) -> list[Answer | Exception]:
        """Each step settles some of the turns, and passes on the rest."""
        self._metrics.batch_size.observe(len(turns))
        self._metrics.time_stages({"queue": time.perf_counter() - turns[0].arrived})
        results: _Results = {}
        admitted = await self._load(turns, results)
        if drafts := await self._respond(admitted, results):
            await self._commit(drafts, results)
        return [results[turn] for turn in turns]

    async def _load(self, turns: Sequence[_Turn], results: _Results) -> dict[_Turn, Snapshot]:
        started = time.perf_counter()
        snapshots = await self._store.load([turn.lookup for turn in turns])
        self._metrics.time_stages({"load": time.perf_counter() - started})
        admitted = {}
        for turn, snapshot in zip(turns, snapshots, strict=True):
            if isinstance(snapshot, Exception):
                results[turn] = snapshot
            elif result := self._replay_or_refuse(turn, snapshot):
                results[turn] = result
            else:
                admitted[turn] = snapshot
        return admitted

    def _replay_or_refuse(self, turn: _Turn, snapshot: Snapshot) -> Answer | ProblemError | None:
        if snapshot.receipt:
            if snapshot.receipt.request_digest != turn.digest:
                return ProblemError(Problem.KEY_REUSED)
            return Answer(snapshot.receipt.response, is_replay=True)
        if snapshot.conversation.turn >= self._max_turns:
            detail = f"This session has reached its limit of {self._max_turns:,} turns. Start a new one."
            return ProblemError(Problem.SESSION_FULL, detail)
        return None

    async def _respond(self, admitted: Mapping[_Turn, Snapshot], results: _Results) -> dict[_Turn, _Draft]:
        messages = [_message(turn, base) for turn, base in admitted.items()]
        if len(messages) > _MAX_INLINE_BATCH:
            outcomes = await asyncio.get_running_loop().run_in_executor(
                self._threads, self._agent.respond, messages
            )
        else:
            outcomes = self._agent.respond(messages) if messages else []
        drafts = {}
        stage_seconds: Mapping[str, float] = {}
        for (turn, base), outcome in zip(admitted.items(), outcomes, strict=True):
            if isinstance(outcome, Exception):
                results[turn] = outcome
                continue
            stage_seconds = outcome.stage_seconds  # the batch's, and so the same for each
            try:
                drafts[turn] = _draft(turn, base, outcome)
            except ValueError as error:  # a reply outside the schema must not fail its neighbours
                results[turn] = error
        self._metrics.time_stages(stage_seconds)
        return drafts

    async def _commit(self, drafts: Mapping[_Turn, _Draft], results: _Results) -> None:
        started = time.perf_counter()
        written = await self._store.commit([draft.commit for draft in drafts.values()])
        finished = time.perf_counter()
        self._metrics.time_stages({"commit": finished - started})
        for (turn, draft), is_written in zip(drafts.items(), written, strict=True):
            if is_written:
                self._metrics.count_turn(
                    turn.model, draft.reply, draft.commit.bookings, finished - turn.arrived
                )
                results[turn] = Answer(draft.body)
            else:
                self._metrics.conflicts.inc()
                results[turn] = ConflictError()


def _message(turn: _Turn, base: Snapshot) -> Message:
    if is_restart(turn.request.text):
        return restarted(base.conversation, turn.model)
    return Message(base.conversation, turn.request.text, turn.model)


def _draft(turn: _Turn, base: Snapshot, outcome: Outcome) -> _Draft:
    reply, conversation = outcome.reply, outcome.conversation
    response = schemas.Turn(
        session=turn.lookup.session.name,
        turn=conversation.turn,
        model=turn.model,
        source=reply.source,
        text=reply.text,
        template=reply.template,
        domain=reply.domain,
        state=conversation.state,
        matches=reply.matches,
        entities=reply.entities,
        booking=schemas.Booking.model_validate(reply.booking) if reply.booking else None,
    )
    body = response.model_dump_json().encode()
    exchange = Exchange(conversation.turn, turn.request.text, reply.text)
    receipt = Receipt(turn.digest, body) if turn.lookup.idempotency_key else None
    return _Draft(Commit(turn.lookup, base, conversation, exchange, receipt), reply, body)
