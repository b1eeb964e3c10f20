"""Serves the largest town of each shape that the limit allows under a cap on memory, and reloads it."""

import csv
import json
import signal
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import httpx
import psutil
import typer
import xlsxwriter

from benchmarks.city import write_restaurants
from benchmarks.database import CALLS_A_TRIP, FOODS, write_feed
from service.database.folder import read_folder
from service.errors import ConciergeError
from tests.processes import CONCIERGE, Server, wait_until

_MESSAGES = ("a romantic restaurant that is open tomorrow at 7pm", "a train tomorrow")
_WORDS = [f"{a}{b}{c}" for a in FOODS for b in "aeiou" for c in "lmnr"]


def write_rows(folder: Path, rows: Iterable[Iterable[object]]) -> None:
    with (folder / "restaurants.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def phrases(count: int, header: list[str], words: int) -> Iterator[list[str]]:
    draw = Random(0)
    yield ["name", *header]
    for _ in range(count):
        yield [" ".join(draw.choices(_WORDS, k=each)) for each in (4, *[words] * len(header))]


def city_rows(folder: Path, count: int) -> list[list[str]]:
    write_restaurants(path := folder / "city.csv", count, FOODS)
    with path.open(encoding="utf-8") as file:
        rows = list(csv.reader(file))
    path.unlink()
    return rows


def write_workbook(folder: Path, count: int) -> None:
    with xlsxwriter.Workbook(folder / "restaurants.xlsx", {"strings_to_urls": False}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(city_rows(folder, count)):
            sheet.write_row(number, 0, row)


def write_json(folder: Path, count: int) -> None:
    header, *rows = city_rows(folder, count)
    (folder / "restaurants.json").write_text(
        json.dumps([dict(zip(header, row, strict=True)) for row in rows])
    )


SHAPES: dict[str, tuple[str, Callable[[Path, int], None]]] = {
    "csv": ("rows of 16 columns", lambda folder, count: write_rows(folder, city_rows(folder, count))),
    "xlsx": ("rows of 16 columns", write_workbook),
    "json": ("rows of 16 columns", write_json),
    "names": ("names alone", lambda folder, count: write_rows(folder, phrases(count, [], 0))),
    "texts": (
        "rows of 8 texts, all different",
        lambda folder, count: write_rows(
            folder, phrases(count, ["address", "menu", "policy", "awards", "tags", "area", "food", "type"], 3)
        ),
    ),
    "flags": (
        "rows of 48 flags",
        lambda folder, count: write_rows(
            folder,
            ([*row, *(["y"] * 48 if at else FOODS[:48])] for at, row in enumerate(phrases(count, [], 0))),
        ),
    ),
    "prose": (
        "descriptions of 100 words",
        lambda folder, count: write_rows(folder, phrases(count, ["description"], 100)),
    ),
    "gtfs": ("calls", lambda folder, count: write_feed(folder / "feed.zip", count // CALLS_A_TRIP)),
}


def main(shapes: list[str] | None = typer.Argument(None), memory_gb: float = 1) -> None:  # noqa: B008
    for shape in shapes or SHAPES:
        what, write = SHAPES[shape]
        with TemporaryDirectory() as scratch:
            (folder := Path(scratch, "town")).mkdir()
            (folder / "town.toml").write_text(f'timezone = "UTC"\nmemory_gb = {memory_gb}')
            count = _most(folder, write, 100_000 if shape == "gtfs" else 5_000)
            peak_mb, slowest, seconds = _reload(Path(scratch), folder, memory_gb)
        print(
            f"{shape}: {count:,} {what}; peak {peak_mb} MB; "
            f"reload {seconds:.0f} s; slowest probe {slowest:.1f} s"
        )


def _most(folder: Path, write: Callable[[Path, int], None], sample: int) -> int:
    """From what two smaller towns cost. It leaves that town in the folder."""
    budgets = []
    for count in (sample, 2 * sample):
        write(folder, count)
        budgets.append(read_folder(folder).budget)
    count = int((2 + budgets[1].least_left / (budgets[0].least_left - budgets[1].least_left)) * sample * 0.99)
    while True:  # Longer ids make later rows a little dearer.
        write(folder, count)
        with suppress(ConciergeError):
            read_folder(folder)
            return count
        count = int(count * 0.97)


def _reload(scratch: Path, folder: Path, memory_gb: float) -> tuple[int, float, float]:
    """Twice, since the first leaves the memory in pieces. An allocation past the cap fails."""
    capped = ("prlimit", f"--data={int(memory_gb * 2**30)}", *CONCIERGE)
    server, slowest = Server(scratch, "--db", str(folder), command=capped), 0.0
    try:
        wait_until(lambda: '"url":' in server.log or server.process.poll() is not None, seconds=1200)
        with httpx.Client(base_url=server.url, timeout=None) as client:
            for done in (1, 2):
                for text in _MESSAGES:  # A turn builds what the start leaves until it is needed.
                    client.post("/dialog/a1/turn", json={"text": text}).raise_for_status()
                start = _processor_seconds(server)
                server.process.send_signal(signal.SIGHUP)
                while server.log.count("Reloaded") < done:
                    assert "not reloaded" not in server.log, server.log
                    before = _processor_seconds(server)
                    client.get("/healthz").raise_for_status()
                    slowest = max(slowest, _processor_seconds(server) - before)
                    time.sleep(0.05)
        status = Path(f"/proc/{server.process.pid}/status").read_text()
        return (
            int(status.partition("VmHWM:")[2].split()[0]) >> 10,
            slowest,
            _processor_seconds(server) - start,
        )
    finally:
        server.kill()


def _processor_seconds(server: Server) -> float:
    """Unlike the time on the clock, these do not depend on what else the machine is doing."""
    return float(sum(psutil.Process(server.process.pid).cpu_times()[:2]))


if __name__ == "__main__":
    typer.run(main)
