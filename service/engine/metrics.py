"""Prometheus metrics. Every label takes its values from a small set that clients cannot add to."""

import time
from collections.abc import Mapping, Sequence
from functools import cache, partial
from itertools import product

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    disable_created_metrics,
)

from service.agent.agent import Agent
from service.agent.turn import Outcome
from service.booking.record import Action, Request
from service.reasons import Reason
from service.store.protocol import Risk, Store
from service.store.records import Backlog, Incident
from service.version import VERSION

_SECONDS = (0.0005, 0.001, 0.0015, 0.002, 0.003, 0.005, 0.0075, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5)
_STAGE_SECONDS = (0.00005, 0.0001, 0.00025, *_SECONDS)
_BATCH_SIZES = (1, 2, 4, 8, 16, 32)
_CALL_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 3.0)
_DONE = {Action.MAKE: "made", Action.CHANGE: "changed", Action.CANCEL: "cancelled"}


class Metrics:
    def __init__(self, agent: Agent, default_model: str) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"concierge_{name}", meaning, labels, registry=self.registry)

        def gauge(name: str, meaning: str, *labels: str) -> Gauge:
            return Gauge(f"concierge_{name}", meaning, labels, registry=self.registry)

        def histogram(name: str, meaning: str, buckets: tuple[float, ...], *labels: str) -> Histogram:
            return Histogram(f"concierge_{name}", meaning, labels, registry=self.registry, buckets=buckets)

        by_stage = histogram("stage_duration_seconds", "A batch's time in a stage.", _STAGE_SECONDS, "stage")
        by_model = histogram(
            "turn_duration_seconds", "From a turn's arrival to its commit.", _SECONDS, "model"
        )

        # `labels` takes a lock and checks its arguments on every call, so each series is looked up once.
        self.requests = cache(counter("http_requests", "Requests answered.", "route", "status").labels)
        self._stage_seconds = cache(by_stage.labels)
        self._turn_seconds = cache(by_model.labels)
        self._turns = cache(counter("turns", "Turns committed.", "model").labels)
        self._fallbacks = cache(counter("fallbacks", "Turns answered from a template.", "model").labels)
        self._no_matches = cache(counter("no_match_turns", "Turns that matched no row.", "domain").labels)
        self._bookings = cache(counter("bookings", "Requests carried out.", "domain", "action").labels)
        self._review_turns = cache(counter("review_turns", "Turns put up for review.", "reason").labels)
        self.visitors = counter("visitors", "Tokens given to new visitors.")
        self.conflicts = counter("turn_conflicts", "Commits refused because another turn came first.")
        self.store_errors = counter("store_errors", "Requests that failed in the store.")
        self.batch_size = histogram("batch_size", "Turns taken together.", _BATCH_SIZES)
        self.queue_depth = gauge("queue_depth", "Turns accepted and not yet answered.")
        self._risks = gauge("store_risk", "1 if the store's settings let it lose data in this way.", "risk")
        self._calls = counter("booking_calls", "Calls to the booking system.", "action", "result").labels
        self._call_seconds = histogram("booking_call_duration_seconds", "Their time.", _CALL_SECONDS)
        self._unsettled = gauge("unsettled_bookings", "Bookings that await the booking system's answer.")
        self._longest_wait = gauge("oldest_unsettled_seconds", "How long the oldest of them has waited.")
        self.unsent_notifications = gauge("unsent_notifications", "Notifications and mails that wait.")
        self._reloads = counter("town_reloads", "Attempts to reload the town.", "result").labels
        self._info = gauge("info", "What is being served.", "version", "model", "device", "database")
        self._default_model = default_model

        # `rate()` misses the first increment of a series that did not start at zero.
        for series, model in product((self._turn_seconds, self._turns, self._fallbacks), agent.models):
            series(model)
        for action, result in product(Action, ("accepted", "refused", "failed")):
            self._calls(action, result)
        for reason in Reason:
            self._review_turns(reason)
        for result in ("loaded", "failed"):
            self._reloads(result)
        self._show_town(agent)

    def _show_town(self, agent: Agent) -> None:
        self._info.clear()
        self._info.labels(VERSION, self._default_model, agent.device, agent.town.name).set(1)
        for domain in agent.town.schema.values():
            self._no_matches(domain.key)
            for done in _DONE.values() if domain.details else ():
                self._bookings(domain.key, done)

    def expose_risks(self, store: Store) -> None:
        def holds(risk: Risk) -> bool:
            return risk in store.risks

        for risk in Risk:
            self._risks.labels(risk.name.lower()).set_function(partial(holds, risk))

    def count_turn(self, model: str, outcome: Outcome, seconds: float) -> None:
        self._turn_seconds(model).observe(seconds)
        self._turns(model).inc()
        if outcome.reply.source == "fallback":
            self._fallbacks(model).inc()
        for request, booking in zip(outcome.decision.requests, outcome.written, strict=True):
            if not booking.unsettled:
                self.count_booking(request)

    def count_incidents(self, incidents: Sequence[Incident]) -> None:
        """Of one turn, which counts once for each reason."""
        for reason in {incident.reason for incident in incidents}:
            self._review_turns(reason).inc()
        for domain in {incident.domain for incident in incidents if incident.reason is Reason.NO_MATCH}:
            self._no_matches(domain).inc()

    def count_booking(self, request: Request) -> None:
        self._bookings(request.domain, _DONE[request.action]).inc()

    def count_call(self, action: Action, result: str, seconds: float) -> None:
        self._calls(action, result).inc()
        self._call_seconds.observe(seconds)

    def show_backlog(self, backlog: Backlog) -> None:
        self._unsettled.set(backlog.size)
        self._longest_wait.set(max(time.time() - backlog.oldest_since, 0) if backlog.oldest_since else 0)

    def count_reload(self, agent: Agent | None) -> None:
        self._reloads("loaded" if agent else "failed").inc()
        if agent:
            self._show_town(agent)

    def time_stages(self, seconds_by_stage: Mapping[str, float]) -> None:
        for stage, seconds in seconds_by_stage.items():
            self._stage_seconds(stage).observe(seconds)
