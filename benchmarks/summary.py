"""The benchmark's figures as Markdown, and how they stand against the targets."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.load import EARLY_TURN, LATE_TURN, Load
from benchmarks.result import Result
from benchmarks.systems import RASA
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
        bound = f"≤{self.most}" if math.isfinite(self.most) else f"≥{self.least}"
        decimals = 0 if self.measured >= 100 else 1 if self.measured >= 2 else 2
        return self.title, f"{self.measured:.{decimals}f}", bound, "met" if self.is_met else "missed"


def targets(result: Result) -> Iterator[Target]:
    ours, city = result.systems[result.model], result.city
    median, throughput = ours.alone.p50_ms, ours.crowded.turns_per_second
    if rasa := result.systems.get(RASA):
        yield Target("Rasa's p50, over ours", rasa.alone.p50_ms / median, least=4)
        yield Target("Throughput, over Rasa's", throughput / rasa.crowded.turns_per_second, least=8)
    yield Target(f"Turn {LATE_TURN} over turn {EARLY_TURN}", result.late_to_early, most=1.3)
    yield Target("Start, s", ours.start_seconds, most=3)
    yield Target("Memory, MB", max(point.memory_mb for point in result.soak), most=350)
    first, last = result.soak[0], result.soak[-1]
    if last.turns:
        growth = last.memory_mb / first.memory_mb
        yield Target(f"Memory's growth in {last.turns:,} turns", growth, most=1.05)
    cost = city.in_cambridge.turns_per_second / city.alone.turns_per_second
    yield Target(f"{city.rows:,} rows: start, s", city.start_seconds, most=15)
    yield Target(f"{city.rows:,} rows: peak memory, MB", city.peak_memory_mb, most=700)
    yield Target(f"{city.rows:,} rows: a turn, over Cambridge's", cost, most=2)


def as_markdown(result: Result) -> str:
    verdicts = [target.cells() for target in targets(result)]
    stages = ", ".join(f"{stage} {ms:.1f}" for stage, ms in result.stages_ms.items())
    operations = [(name, *(f"{ms:,.0f}" for ms in each)) for name, each in result.operations_ms.items()]
    blocks = (
        *(f"Measured on {result.machine}.", _systems(result)),
        table((f"`{result.model}`", "Measured", "Target", ""), verdicts),
        *(f"A lone turn's stages, in ms: {stages}.", _sizing(result)),
        table(("Operation or command", "Usual, ms", "Tenfold, ms"), operations),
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


def _sizing(result: Result) -> str:
    crowded = result.systems[result.model].crowded
    wanted, each = _PLANNED_TURNS_PER_MINUTE / 60, crowded.turns_per_second
    processes = math.ceil(wanted / (each * _PLANNED_LOAD))
    memory_gb = processes * result.soak[-1].memory_mb / 1e3
    return (
        f"A million turns a minute would take {processes:,} processes at {_PLANNED_LOAD:.0%} load, with "
        f"{math.ceil(processes * crowded.cores)} cores and {memory_gb:.1f} GB of memory."
    )


def _cells(load: Load) -> tuple[str, str, str]:
    return f"{load.p50_ms:.2f}", f"{load.p99_ms:.2f}", f"{load.turns_per_second:,.0f}"
