"""A server under test, as a process that can be paused and looked at."""

import http.client
import os
import re
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from service.errors import ConciergeError
from tests.processes import environment, free_port

PORT = "PORT"

_START_LIMIT_SECONDS = 300
_IDLE_SECONDS = 0.05


@dataclass(frozen=True)
class Server:
    process: psutil.Process
    port: int
    start_seconds: float

    def memory_mb(self) -> float:
        return sum(int(member.memory_info().rss) for member in self._family()) / 1e6

    def peak_memory_mb(self) -> float:
        statuses = (Path(f"/proc/{member.pid}/status").read_text("utf-8") for member in self._family())
        return sum(int(kib) for each in statuses for kib in re.findall(r"VmHWM:\s*(\d+)", each)) * 1024 / 1e6

    def cpu_seconds(self) -> float:
        return sum(times.user + times.system for times in map(psutil.Process.cpu_times, self._family()))

    def get(self, path: str) -> bytes:
        return _get(self.port, path) or b""

    def wait_until_idle(self) -> None:
        """A load ends with requests under way, and their work must not fall in the next."""
        before = None
        while before != (before := self.cpu_seconds()):
            time.sleep(_IDLE_SECONDS)

    def pause(self) -> None:
        """So that a server which polls takes nothing from the one being measured."""
        os.killpg(self.process.pid, signal.SIGSTOP)

    @contextmanager
    def resumed(self) -> Iterator[None]:
        os.killpg(self.process.pid, signal.SIGCONT)
        self.wait_until_idle()
        yield
        self.wait_until_idle()
        self.pause()

    def _family(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]


@contextmanager
def serving(
    command: Sequence[str | Path], probe: str, folder: Path, variables: Mapping[str, str] | None = None
) -> Iterator[Server]:
    """Runs the command with a free port in place of `PORT`, and pauses it once `probe` answers."""
    port = free_port()
    log = folder / f"{port}.log"
    # An installed program is not compiled anew at each start.
    env = environment(folder, PYTHONDONTWRITEBYTECODE="", **variables or {})
    started = time.perf_counter()
    with log.open("wb") as output:
        words = [str(port if word == PORT else word) for word in command]
        process = subprocess.Popen(words, env=env, stdout=output, stderr=output, start_new_session=True)
    try:
        while _get(port, probe) is None:
            if process.poll() is not None or time.perf_counter() - started > _START_LIMIT_SECONDS:
                raise ConciergeError(f"`{' '.join(words)}` did not start:\n{log.read_text('utf-8')}")
            time.sleep(0.02)
        server = Server(psutil.Process(process.pid), port, time.perf_counter() - started)
        server.pause()
        yield server
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _get(port: int, path: str) -> bytes | None:
    with suppress(OSError), closing(http.client.HTTPConnection("127.0.0.1", port, timeout=5)) as connection:
        connection.request("GET", path)
        if (response := connection.getresponse()).status == http.HTTPStatus.OK:
            return response.read()
    return None
