"""Concierge's models beside the floor and Rasa, in a large town, and at all else that users call."""

import shutil
import sys
import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from benchmarks import systems
from benchmarks.bench import CLIENTS, Bench
from benchmarks.city import write_city
from benchmarks.machine import cores_awake, describe_machine
from benchmarks.operations import time_operations
from benchmarks.page import update_page
from benchmarks.result import City, Result
from benchmarks.summary import as_markdown
from benchmarks.systems import FLOOR, RASA, System, concierge, serve_concierge, serve_floor, serve_rasa
from service.agent.agent import PREFERRED_MODELS, TRACKER
from service.errors import ConciergeError
from service.inference.bundle import SHIPPED_BUNDLES, load_bundles
from service.inference.runtime import resolve_device
from service.wording import TEMPLATES
from tests.processes import RedisServer
from training.data.corpus import load_corpus
from training.evaluation.reporting import save
from training.options import DataOption, OutputOption


def benchmark(
    data: DataOption,
    rasa: Annotated[Path | None, typer.Option(help="The folder that scripts/install-rasa made.")] = None,
    bundles: Annotated[
        Path, typer.Option(help="By default, those that ship.", show_default=False)
    ] = SHIPPED_BUNDLES,
    device: Annotated[str, typer.Option(metavar="cpu|cuda", help="Where Concierge runs its models.")] = "cpu",
    seconds: Annotated[int, typer.Option(min=1, help="The least length of each load.")] = 2,
    rounds: Annotated[int, typer.Option(min=1, help="How often each system gets each load.")] = 3,
    soak_turns: Annotated[int, typer.Option(min=0, help="The turns over which memory is watched.")] = 5_000,
    rows: Annotated[int, typer.Option(min=100, help="The large town's restaurants.")] = 100_000,
    keep_awake: Annotated[
        bool, typer.Option(help="Keep idle cores busy, for a virtual machine whose cores wake slowly.")
    ] = False,
    output: OutputOption = None,
    page: Annotated[
        Path | None, typer.Option(help="Also put the figures in this page, between its marks.")
    ] = None,
) -> None:
    """Replay the dev dialogues over HTTP, against a Redis of its own, and print the figures as Markdown."""
    if missing := [program for program in ("wrk", "redis-server") if not shutil.which(program)]:
        raise ConciergeError(f"The benchmark needs {missing[0]}: run `make benchmark`, which installs it.")
    device = resolve_device(device)
    if rasa and not any(rasa.glob("bot/models/*")):
        raise ConciergeError(f"There is no trained bot in {rasa}: run `scripts/install-rasa {rasa}`.")
    models = [*(name for name in load_bundles(bundles) if name != TRACKER), TEMPLATES]
    model = next((name for name in PREFERRED_MODELS if name in models), models[0])
    corpus = load_corpus(data)
    dialogues = [[turn.user for turn in each.turns] for each in corpus.dev if each.turns]
    on_dining = ([turn.user for turn in each.turns if turn.domain == "restaurant"] for each in corpus.dev)
    dining = list(filter(None, on_dining))

    with ExitStack() as stack:
        enter = stack.enter_context
        scratch = Path(enter(tempfile.TemporaryDirectory()))
        cambridge, city = corpus.write_tables(scratch / "cambridge"), scratch / "city"
        write_city(city, cambridge, rows)
        redis = RedisServer(scratch, "--appendonly", "no")
        stack.callback(redis.kill)
        if keep_awake:
            enter(cores_awake())
        bench = Bench(redis, seconds, rounds)

        serve = partial(serve_concierge, scratch=scratch, bundles=bundles, device=device)
        with serve(redis.url, town=cambridge):
            pass  # a first start may have to compile the code, and to read it from the disk
        ours = enter(serve(redis.url, town=cambridge))
        on_sqlite = enter(serve(f"sqlite:///{scratch}/store.db", town=cambridge))
        entrants = {
            FLOOR: System(enter(serve_floor(redis, scratch)), dialogues),
            **{name: concierge(ours, name, dialogues) for name in models},
            f"{model}, SQLite": concierge(on_sqlite, model, dialogues),
            **({RASA: systems.rasa(enter(serve_rasa(redis, scratch, rasa)), rasa)} if rasa else {}),
        }
        figures = bench.compare(entrants)

        large = enter(serve(redis.url, town=city))
        towns = {"city": concierge(large, model, dining), "cambridge": concierge(ours, model, dining)}
        loads = bench.loads(towns, 1)
        result = Result(
            describe_machine(device) + ", with the cores kept awake" * keep_awake,
            model,
            CLIENTS,
            figures,
            bench.late_to_early(entrants[model]),
            bench.stages_ms(entrants[model]),
            list(bench.soak(entrants[model], soak_turns)),
            City(rows, large.start_seconds, large.peak_memory_mb(), loads["city"], loads["cambridge"]),
            time_operations(bundles, device),
        )

    save(result, output)
    print(as_markdown(result))
    if page:
        update_page(page, as_markdown(result))


if __name__ == "__main__":
    try:
        typer.run(benchmark)
    except ConciergeError as error:
        sys.exit(f"error: {error}")
