"""Times all else that users call, with the default store: at a usual size, and at ten times that."""

import asyncio
import csv
import posixpath
import re
import shutil
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from datetime import date, datetime, timedelta
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import typer
from pydantic import SecretStr

from benchmarks.city import made_up_bookings
from benchmarks.server import Server
from benchmarks.systems import serve_concierge
from service.api.server import PROSE_DELAY_SECONDS
from service.database import load_town
from service.database.sources import SAMPLE
from service.dialogue.state import State
from service.errors import ConciergeError
from service.inference.bundle import SHIPPED_BUNDLES
from service.reasons import Reason
from service.settings import Settings
from service.store import configured_store
from service.store.records import Commit, Exchange, Incident, Lookup, SessionKey
from tests.processes import CONCIERGE, environment, wait_until

SCALES = (1, 10)
BOOKINGS, INCIDENTS = 1_000, 500  # at the usual size, whose town is the sample

_REPEATS = 5
_BRANCHES = ("Alder", "Birch", "Cedar", "Dunmore", "Elland", "Farrow", "Garth", "Holt", "Irwell")
_FOODS = ("Italian", "Chinese", "Indian", "French", "Thai")
_WISHES = ("with a log fire", "that is romantic", "with live music", "with a view", "that is good with kids")
_LINKED = re.compile(r'["`](?:\./)?((?:page/)?[\w-]+\.(?:js|css))["`]')


def time_operations(bundles: Path, device: str, scales: Iterable[int] = SCALES) -> dict[str, list[float]]:
    """In milliseconds, at each scale."""
    timings: dict[str, list[float]] = {}
    for scale in scales:
        print(f"Timing the other operations, at {scale} times the usual size", file=sys.stderr)
        with TemporaryDirectory() as scratch:
            for name, seconds in _time_at(scale, Path(scratch), bundles, device).items():
                timings.setdefault(name, []).append(1e3 * seconds)
    return timings


def _time_at(scale: int, folder: Path, bundles: Path, device: str) -> dict[str, float]:
    town, env = _write_town(folder / "town", scale), environment(folder, PYTHONDONTWRITEBYTECODE="")
    asyncio.run(_fill(env["CONCIERGE_STORE"], town, scale))
    day = date.today() + timedelta(3)
    with (
        serve_concierge(env["CONCIERGE_STORE"], folder, town, bundles, device) as server,
        server.resumed(),
        httpx.Client(base_url=f"http://127.0.0.1:{server.port}", timeout=120) as client,
    ):
        time.sleep(PROSE_DELAY_SECONDS)
        server.wait_until_idle()
        timings = _time_requests(client, day) | {"A reload": _seconds(partial(_reload, server, client))}

    def command(*arguments: object) -> float:
        words = [*CONCIERGE, *map(str, arguments)]
        return _seconds(lambda: subprocess.run(words, input=b"hi", env=env, capture_output=True, check=True))

    (script := folder / "script.yaml").write_text("conversations: {Greeting: [say: hello]}", "utf-8")
    env |= {"CONCIERGE_DB": str(town), "CONCIERGE_BUNDLES": str(bundles), "CONCIERGE_DEVICE": device}
    return timings | {
        "`--help`": command("--help"),
        "`check`": command("check", town),
        "`bookings --date`": command("bookings", "--date", day),
        "`review`": command("review"),
        "`chat`": command("chat"),
        "`test`": command("test", script),
    }


def _time_requests(client: httpx.Client, day: date) -> dict[str, float]:
    sessions = map(str, count())

    def get(path: str, **query: str) -> float:
        return _median(lambda _: client.get(path, params=query).raise_for_status(), range(_REPEATS))

    def say(text: str, expected: str = "") -> None:
        answer = client.post(f"/dialog/{next(sessions)}/turn", json={"text": text}).raise_for_status()
        if expected not in answer.json()["text"]:
            raise ConciergeError(f"{text!r} was answered otherwise than is to be timed: {answer.text}")

    def as_rasa(food: str) -> None:
        message = {"sender": next(sessions), "message": f"I want a cheap {food} restaurant"}
        client.post("/webhooks/rest/webhook", json=message).raise_for_status()

    weekdays = ("Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
    return {
        "Rasa's route": _median(as_rasa, _FOODS),
        "Free times": _median(
            lambda each: say(f"What times does Jade Lantern have on {each}?", "free times"), weekdays
        ),
        "The first wish": _seconds(lambda: say("A restaurant with a quiet garden")),
        "Later wishes": _median(lambda wish: say(f"A restaurant {wish}"), _WISHES),
        "The widget's files": _median(lambda _: _fetch_linked(client, "widget.js", set()), range(_REPEATS)),
        "A day's bookings": get("/bookings", date=str(day)),
        "Searching all bookings": get("/bookings", search="nobody"),
        "A day's availability": get("/availability", date=str(day)),
        "The review": get("/review"),
    }


def _fetch_linked(client: httpx.Client, path: str, seen: set[str]) -> None:
    """One after another, though a browser would ask for several at once."""
    seen.add(path)
    for link in _LINKED.findall(client.get(f"/{path}").raise_for_status().text):
        if (linked := posixpath.join(posixpath.dirname(path), link)) not in seen:
            _fetch_linked(client, linked, seen)


def _reload(server: Server, client: httpx.Client) -> None:
    server.process.send_signal(signal.SIGHUP)
    wait_until(lambda: 'town_reloads_total{result="loaded"} 1' in client.get("/metrics").text, seconds=120)


def _median(call: Callable[..., object], arguments: Iterable[object]) -> float:
    return statistics.median(_seconds(partial(call, each)) for each in arguments)


def _seconds(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def _write_town(folder: Path, scale: int) -> Path:
    """The sample, with branches of each venue. Their sentences differ, so that none is found in a cache."""
    shutil.copytree(SAMPLE, folder)
    for path in (folder / f"{name}.csv" for name in ("restaurants", "hotels", "attractions")):
        with path.open("r+", encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file))
            csv.DictWriter(file, rows[0]).writerows(
                row
                | {"name": f"{row['name']} {branch}"}
                | {"description": re.sub(r"\.(?= |$)", f", as at {branch}.", row["description"])}
                for branch in _BRANCHES[: scale - 1]
                for row in rows
            )
    return folder


async def _fill(url: str, town: Path, scale: int) -> None:
    def misread(number: int) -> Commit:
        session, exchange = SessionKey("", f"old-{number}"), Exchange(1, f"wish {number % 97}", "Sorry?")
        incident = Incident(Reason.IGNORED, exchange.user, None, session.path, exchange, 0, time.time())
        return Commit(Lookup(session), b"", State(turn=1), exchange, None, incidents=(incident,))

    rows = load_town(town).rows("restaurant")
    async with configured_store(Settings(store=SecretStr(url))) as store:
        await store.write(*made_up_bookings(rows, BOOKINGS * scale, datetime.now()))
        await store.commit(list(map(misread, range(INCIDENTS * scale))))


def main(scale: list[int] = SCALES, device: str = "cpu") -> None:  # type: ignore[assignment]
    for name, times in time_operations(SHIPPED_BUNDLES, device, scale).items():
        print(f"{name}: {', '.join(f'{each:,.0f}' for each in times)} ms")


if __name__ == "__main__":
    typer.run(main)
