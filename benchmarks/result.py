"""What the benchmark finds."""

import msgspec

from benchmarks.load import Load


class Figures(msgspec.Struct, frozen=True):
    alone: Load
    crowded: Load
    memory_mb: float
    start_seconds: float


class Soak(msgspec.Struct, frozen=True):
    turns: int
    memory_mb: float


class City(msgspec.Struct, frozen=True):
    rows: int
    start_seconds: float
    peak_memory_mb: float
    alone: Load
    in_cambridge: Load  # the same messages


class Result(msgspec.Struct, frozen=True):
    machine: str
    model: str  # the one that the targets are for, and all that follows `systems`
    clients: int
    systems: dict[str, Figures]
    late_to_early: float
    stages_ms: dict[str, float]
    soak: list[Soak]
    city: City
    operations_ms: dict[str, list[float]]  # at the usual size, and at ten times that
