"""Predicted dialogue states against the annotated ones."""

from collections.abc import Iterable

from training.data.ontology import DOMAINS, State
from training.evaluation.reporting import percent

_TRACKED_DOMAINS = frozenset(DOMAINS) - {"hospital", "police"}  # the 30 slots of published work


def _triples(state: State) -> set[tuple[str, str, str]]:
    return {
        (domain, slot, value)
        for domain in _TRACKED_DOMAINS.intersection(state)
        for slot, value in state[domain].items()
        if value
    }


def joint_goal_accuracy(pairs: Iterable[tuple[State, State]]) -> float:
    """The percentage of (predicted, gold) states that agree in full. `dontcare` is a value like any other."""
    agreed = [_triples(predicted) == _triples(gold) for predicted, gold in pairs]
    return percent(sum(agreed), len(agreed))
