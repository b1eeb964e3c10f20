"""Real Redis and Concierge processes on free loopback ports, for the tests and the soak."""

import json
import os
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

CONCIERGE = (sys.executable, "-m", "service")
EXAMPLE_SYSTEM = Path(__file__).parent.parent / "examples" / "booking_system.py"
BOOKING_SECRET = "whsec_" + "c2VjcmV0" * 4


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition: Callable[[], object], seconds: float = 60):
    """The condition's first true value. The limit is generous, as the machine may be busy."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def environment(folder: Path, **variables: str) -> dict[str, str]:
    """This process's environment without its Concierge settings, and with the default store in `folder`."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("CONCIERGE_")}
    return {**inherited, "CONCIERGE_STORE": f"sqlite:///{folder / 'concierge.db'}", **variables}


def run_concierge(folder: Path, *arguments: str, text: str = "", **variables: str):
    """Run the command to its end, with `text` on its standard input."""
    env = environment(folder, **variables)
    return subprocess.run(
        [*CONCIERGE, *arguments], input=text, env=env, capture_output=True, text=True, timeout=60
    )


class _Restartable:
    """A process that keeps its port and its files."""

    def start(self) -> None:
        self.process = subprocess.Popen(self._command)
        wait_until(self._answers)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    @contextmanager
    def down(self):
        self.kill()
        try:
            yield
        finally:
            self.start()

    @contextmanager
    def hung(self):
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)


class RedisServer(_Restartable):
    def __init__(self, folder: Path, *options: str) -> None:
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.client = redis.Redis(host="127.0.0.1", port=self.port, retry=Retry(NoBackoff(), 0))
        self._command = [
            *("redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--dir", str(folder)),
            *("--save", "", "--appendonly", "yes", "--logfile", "redis.log", *options),
        ]
        self.start()

    def kill(self) -> None:
        self.client.close()
        super().kill()

    @contextmanager
    def full(self):
        self.client.config_set("maxmemory", 1)
        try:
            yield
        finally:
            self.client.config_set("maxmemory", 0)

    def _answers(self) -> bool:
        assert self.process.poll() is None, "redis-server exited"
        try:
            return self.client.ping()
        except redis.AuthenticationError:
            return True
        except redis.ConnectionError:
            return False


class ExampleSystem(_Restartable):
    """The example booking system."""

    def __init__(self, folder: Path, capacity: int) -> None:
        self._file, self._port = folder / "books.db", free_port()
        self.settings = {"booking_url": f"http://127.0.0.1:{self._port}/", "booking_secret": BOOKING_SECRET}
        self.env = {f"CONCIERGE_{name.upper()}": value for name, value in self.settings.items()}
        self._command = [
            *(sys.executable, EXAMPLE_SYSTEM, "--secret", BOOKING_SECRET, "--file", self._file),
            *("--port", str(self._port), "--capacity", str(capacity)),
        ]
        self.start()

    def query(self, statement: str) -> list[tuple]:
        with closing(sqlite3.connect(self._file)) as db:
            return db.execute(statement).fetchall()

    def _answers(self) -> bool:
        assert self.process.poll() is None, "the booking system exited"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._port)) == 0


class Server:
    """`concierge serve`. It starts in the background, and `url` waits for it."""

    def __init__(
        self,
        folder: Path,
        *arguments: str,
        env: Mapping[str, str] | None = None,
        command: Sequence = CONCIERGE,
    ) -> None:
        self._log_file = folder / f"server-{time.monotonic_ns()}.log"
        self._url = None
        with self._log_file.open("wb") as log:
            self.process = subprocess.Popen(
                [*command, "serve", "--port", "0", *arguments],
                cwd=folder,
                env=environment(folder, **env or {}),
                stdout=log,
                stderr=log,
            )

    @property
    def url(self) -> str:
        self._url = self._url or wait_until(self._announced_url)
        return self._url

    @property
    def log(self) -> str:
        return self._log_file.read_text(encoding="utf-8")

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def _announced_url(self) -> str | None:
        assert self.process.poll() is None, f"the server exited: {self.log}"
        lines = self.log.split("\n")[:-1]
        return next((json.loads(line)["url"] for line in lines if '"url":' in line), None)
