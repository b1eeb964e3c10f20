"""The loads that a system is put under."""

import http.client
import itertools
import json
import secrets
import statistics
import subprocess
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Self

import msgspec

from benchmarks.systems import System
from service.errors import ConciergeError

EARLY_TURN, LATE_TURN = 20, 500

_SCRIPT = Path(__file__).with_name("replay.lua")
_WINDOW_TURNS = 30
_WARM_UP_DIALOGUES = 8


class Load(msgspec.Struct, frozen=True):
    turns: int
    seconds: float
    p50_ms: float
    p99_ms: float
    errors: int
    cpu_seconds: float = 0.0  # the server's

    @classmethod
    def pooled(cls, rounds: Sequence[Self]) -> Self:
        """The rounds' totals, and the median of each percentile."""
        turns, seconds, p50s, p99s, errors, cpu = zip(*map(msgspec.structs.astuple, rounds), strict=True)
        medians = statistics.median(p50s), statistics.median(p99s)
        return cls(sum(turns), sum(seconds), *medians, sum(errors), sum(cpu))

    @property
    def turns_per_second(self) -> float:
        return self.turns / self.seconds

    @property
    def cores(self) -> float:
        return self.cpu_seconds / self.seconds


def warm_up(system: System) -> None:
    """With no limit on time, as a system may build its graphs on its first turns."""
    with _connected(system) as connection:
        for dialogue in system.dialogues[:_WARM_UP_DIALOGUES]:
            session = secrets.token_hex(8)
            for text in dialogue:
                _timed_turn(connection, system, session, text)


def replay(system: System, clients: int, seconds: int, first_dialogue: int = 0) -> Load:
    """Each client goes through the dialogues, with a new session for each, and waits for every reply."""
    server = system.server
    lines = (line for dialogue in system.dialogues for line in (*map(json.dumps, dialogue), ""))
    with NamedTemporaryFile() as file:
        Path(file.name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
        options = (f"-t{clients}", f"-c{clients}", f"-d{seconds}s", "--timeout=30s", f"--script={_SCRIPT}")
        arguments = (file.name, system.path, system.body, secrets.token_hex(4), str(first_dialogue))
        command = ["wrk", *options, f"http://127.0.0.1:{server.port}", "--", *arguments]
        cpu_before = server.cpu_seconds()
        output = subprocess.run(command, capture_output=True, check=True).stdout
    load = msgspec.json.decode(output.splitlines()[-1], type=Load)
    if load.errors or not load.turns:
        raise ConciergeError(f"{load.errors} of {load.turns} turns failed, so the figures would mislead.")
    return msgspec.structs.replace(load, cpu_seconds=server.cpu_seconds() - cpu_before)


def late_to_early(system: System, pairs: int) -> float:
    """The median time of a turn near the 500th over that of one near the 20th.

    The same messages go by turns to an old session and a young one, of which there are `pairs`.
    """
    messages = itertools.cycle(itertools.chain.from_iterable(system.dialogues))
    times: dict[int, list[float]] = {EARLY_TURN: [], LATE_TURN: []}
    with _connected(system) as connection:
        for _ in range(pairs):
            sessions = {age: secrets.token_hex(8) for age in times}
            for remaining in range(LATE_TURN + _WINDOW_TURNS // 2, 0, -1):
                text = next(messages)
                ages = [age for age in sessions if remaining <= age + _WINDOW_TURNS // 2]
                # Whichever goes second finds the message's words in the caches.
                for age in ages if remaining % 2 else reversed(ages):
                    seconds = _timed_turn(connection, system, sessions[age], text)
                    times[age] += [seconds] if remaining <= _WINDOW_TURNS else []
    return statistics.median(times[LATE_TURN]) / statistics.median(times[EARLY_TURN])


def _connected(system: System) -> closing[http.client.HTTPConnection]:
    return closing(http.client.HTTPConnection("127.0.0.1", system.server.port))


def _timed_turn(connection: http.client.HTTPConnection, system: System, session: str, text: str) -> float:
    path, body = (each.replace("{session}", session) for each in (system.path, system.body))
    content = body.replace("{text}", json.dumps(text)).encode()
    started = time.perf_counter()
    connection.request("POST", path, content, {"Content-Type": "application/json"})
    response = connection.getresponse()
    answer = response.read()
    if response.status != http.HTTPStatus.OK:
        raise ConciergeError(f"A turn failed: {answer.decode()}")
    return time.perf_counter() - started
