"""The measurements. Systems take turns, so that a machine whose speed drifts treats them alike."""

import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from prometheus_client.parser import text_string_to_metric_families

from benchmarks.load import Load, late_to_early, replay, warm_up
from benchmarks.result import Figures, Soak
from benchmarks.server import Server
from benchmarks.systems import System
from tests.processes import RedisServer

CLIENTS = 32

_DIALOGUE_STRIDE = 71  # each round starts elsewhere in the corpus
# Turns still under way when a load ends are not counted, so a slow system gets longer loads.
_TURNS_A_CLIENT, _LONGEST_LOAD_SECONDS = 16, 10
_STAGE_SECONDS = "concierge_stage_duration_seconds_sum"


@dataclass(frozen=True)
class Bench:
    redis: RedisServer
    seconds: int
    rounds: int

    def compare(self, systems: Mapping[str, System]) -> dict[str, Figures]:
        alone, crowded = self.loads(systems, 1), self.loads(systems, CLIENTS)
        return {
            name: Figures(alone[name], crowded[name], system.server.memory_mb(), system.server.start_seconds)
            for name, system in systems.items()
        }

    def loads(self, systems: Mapping[str, System], clients: int) -> dict[str, Load]:
        """After a round that warms each system up, and shows how long its loads must be."""
        print(f"{', '.join(systems)}: {clients} at a time", file=sys.stderr)
        for system in systems.values():
            with system.server.resumed():
                warm_up(system)
        trials = {name: self._load(system, clients, self.seconds) for name, system in systems.items()}
        needed = {name: _TURNS_A_CLIENT * clients / load.turns_per_second for name, load in trials.items()}
        loads: dict[str, list[Load]] = {name: [] for name in systems}
        for number in range(1, self.rounds + 1):
            for name, system in systems.items():
                seconds = max(self.seconds, min(round(needed[name]), _LONGEST_LOAD_SECONDS))
                loads[name].append(self._load(system, clients, seconds, number * _DIALOGUE_STRIDE))
        return {name: Load.pooled(rounds) for name, rounds in loads.items()}

    def late_to_early(self, system: System) -> float:
        with system.server.resumed():
            return late_to_early(system, self.rounds)

    def stages_ms(self, system: System) -> dict[str, float]:
        """What each stage costs a lone turn, by Concierge's own metrics."""
        before = _stage_seconds(system.server)
        load = self._load(system, 1, 2 * self.seconds)
        spent = _stage_seconds(system.server) - before
        del spent["queue"]  # waiting, not work
        spent["the rest"] = load.seconds - spent.total()
        return {stage: 1e3 * seconds / load.turns for stage, seconds in spent.items()}

    def soak(self, system: System, turns: int) -> Iterator[Soak]:
        print(f"Watching memory over {turns:,} turns", file=sys.stderr)
        taken = 0
        yield Soak(taken, system.server.memory_mb())
        while taken < turns:
            taken += self._load(system, CLIENTS, 4 * self.seconds, taken).turns
            yield Soak(taken, system.server.memory_mb())

    def _load(self, system: System, clients: int, seconds: int, first_dialogue: int = 0) -> Load:
        self.redis.client.flushall()
        with system.server.resumed():
            return replay(system, clients, seconds, first_dialogue)


def _stage_seconds(server: Server) -> Counter[str]:
    with server.resumed():
        families = text_string_to_metric_families(server.get("/metrics").decode())
    samples = (sample for family in families for sample in family.samples)
    return Counter({each.labels["stage"]: each.value for each in samples if each.name == _STAGE_SECONDS})
