"""The benchmark's figures as Markdown, and how they stand against the targets."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.load import EARLY_TURN, LATE_TURN, Load
from benchmarks.result import City, Result
from benchmarks.systems import FLOOR, RASA
from training.report.markdown import table

_PLANNED_TURNS_PER_MINUTE = 1_000_000
_PLANNED_LOAD = 0.6
_LOAD_HEADINGS = ("p99, ms", "turns/s")


class Target(NamedTuple):
    title: str
    measured: float
    least: float = -math.inf
    most: float = math.inf

    @property
    def is_met(self) -> bool:
        return self.least <= self.measured <= self.most

    def cells(self) -> tuple[str, str, str, str]:
        bound = f"at most {self.most}" if math.isfinite(self.most) else f"at least {self.least}"
        decimals = 0 if self.measured >= 100 else 1 if self.measured >= 2 else 2
        return self.title, f"{self.measured:.{decimals}f}", bound, "met" if self.is_met else "missed"


def targets(result: Result) -> Iterator[Target]:
    ours, floor, city = result.systems[result.model], result.systems[FLOOR], result.city
    median, throughput = ours.alone.p50_ms, ours.crowded.turns_per_second
    if rasa := result.systems.get(RASA):
        yield Target("Rasa's median with one client, over this one's", rasa.alone.p50_ms / median, least=6)
        yield Target("Throughput, over Rasa's", throughput / rasa.crowded.turns_per_second, least=9)
    yield Target("Median with one client, over the floor's", median / floor.alone.p50_ms, most=5)
    yield Target("Throughput, over the floor's", throughput / floor.crowded.turns_per_second, least=0.4)
    yield Target(f"Turn {LATE_TURN} over turn {EARLY_TURN}", result.late_to_early, most=1.3)
    yield Target("Start to ready, s", ours.start_seconds, most=3)
    yield Target("Memory with all bundles, MB", max(point.memory_mb for point in result.soak), most=400)
    first, last = result.soak[0], result.soak[-1]
    if last.turns:
        growth = last.memory_mb / first.memory_mb
        yield Target(f"Memory after {last.turns:,} more turns, over before", growth, most=1.05)
    cost = city.in_cambridge.turns_per_second / city.alone.turns_per_second
    yield Target(f"{city.rows:,} rows: start to ready, s", city.start_seconds, most=15)
    yield Target(f"{city.rows:,} rows: peak memory, MB", city.peak_memory_mb, most=700)
    yield Target(f"{city.rows:,} rows: mean turn, over Cambridge's", cost, most=2)


def as_markdown(result: Result) -> str:
    verdicts = [target.cells() for target in targets(result)]
    stages = [(stage, f"{ms:.2f}") for stage, ms in result.stages_ms.items()]
    blocks = (
        *(f"Measured on {result.machine}.", _systems(result)),
        *("### Targets", table((f"`{result.model}`", "Measured", "Target", ""), verdicts)),
        *("### Where a turn's time goes", table(("Stage", "Mean with one client, ms"), stages)),
        *("### A large town", _city(result.city)),
        *("### A million turns a minute", _sizing(result)),
    )
    return "\n\n".join(blocks)


def _systems(result: Result) -> str:
    headings = (
        *("System", "1 client: p50, ms", *_LOAD_HEADINGS),
        *(f"{result.clients} clients: p50, ms", *_LOAD_HEADINGS),
        *("Cores busy", "Memory, MB", "Start, s"),
    )
    rows = [
        (name, *_cells(f.alone), *_cells(f.crowded), f.crowded.cores, f"{f.memory_mb:,.0f}", f.start_seconds)
        for name, f in result.systems.items()
    ]
    return table(headings, rows)


def _city(city: City) -> str:
    rows = [("Cambridge's", *_cells(city.in_cambridge)), (f"{city.rows:,} made up", *_cells(city.alone))]
    return table(("Restaurants", "1 client: p50, ms", *_LOAD_HEADINGS), rows)


def _sizing(result: Result) -> str:
    crowded = result.systems[result.model].crowded
    wanted, each = _PLANNED_TURNS_PER_MINUTE / 60, crowded.turns_per_second
    processes = math.ceil(wanted / (each * _PLANNED_LOAD))
    memory_gb = processes * result.soak[-1].memory_mb / 1e3
    return (
        f"That is {wanted:,.0f} turns a second. At {_PLANNED_LOAD:.0%} of its measured {each:,.0f}, it takes "
        f"{processes:,} processes,\nwith {math.ceil(processes * crowded.cores)} cores and {memory_gb:.1f} GB "
        "of memory between them."
    )


def _cells(load: Load) -> tuple[str, str, str]:
    return f"{load.p50_ms:.2f}", f"{load.p99_ms:.2f}", f"{load.turns_per_second:,.0f}"
