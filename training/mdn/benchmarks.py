"""Loads the paper's two benchmarks, in the layout of the DF-Net repository (Qin et al. 2020)."""

import ast
import random
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from importlib.resources.abc import Traversable
from pathlib import Path

import msgspec

from service.errors import ConciergeError
from service.inference.bundle import digest
from service.inference.mdn_rows import MemoryRow
from training.data.corpus import folders_below

SPLITS = ("train", "dev", "test")
_SCARCE_SHARE = 0.1
_SEARCH_DEPTH = 4  # a folder of corpora, an archive, its data folder, and the benchmark's


class BenchmarkName(StrEnum):
    SMD = auto()
    MULTIWOZ = auto()


DOMAINS = {
    BenchmarkName.SMD: ("navigate", "weather", "schedule"),
    BenchmarkName.MULTIWOZ: ("restaurant", "attraction", "hotel"),
}
LAYOUTS = {  # the folder, and the entity list in it
    BenchmarkName.SMD: ("KVR", "kvret_entities.json"),
    BenchmarkName.MULTIWOZ: ("MULTIWOZ2.1", "global_entities.json"),
}


@dataclass(frozen=True, slots=True)
class BenchmarkTurn:
    """One turn, with the recorded dialogue up to it."""

    dialogue: int
    domain: str
    knowledge: tuple[MemoryRow, ...]  # each line reversed, so that its object is the head
    history: tuple[tuple[str, ...], ...]  # ends with the user's message
    response: tuple[str, ...]
    entities: frozenset[str]


@dataclass(frozen=True, slots=True)
class Benchmark:
    train: list[BenchmarkTurn]
    dev: list[BenchmarkTurn]
    test: list[BenchmarkTurn]
    entity_types: Mapping[str, str]  # every listed entity, and the first category that lists it
    fingerprint: str

    @property
    def domains(self) -> list[str]:
        return sorted({exchange.domain for exchange in self.train})


def load_benchmark(path: Path, name: BenchmarkName) -> Benchmark:
    """Reads an archive of the benchmarks, its unpacked folder, or a folder that holds either."""
    folder_name, entity_list = LAYOUTS[name]
    files = [*(f"{split}.txt" for split in SPLITS), entity_list]
    for folder in folders_below(path, _SEARCH_DEPTH):
        if folder.name == folder_name and all((folder / file).is_file() for file in files):
            return _read(folder, files)
    raise ConciergeError(
        f"no {name} benchmark in {path}: expected a folder {folder_name} with {', '.join(files)}"
    )


def with_scarce_domain(benchmark: Benchmark, domain: str, seed: int) -> Benchmark:
    """Only a tenth of the domain's training dialogues, drawn by the seed. All else stays."""
    dialogues = sorted({turn.dialogue for turn in benchmark.train if turn.domain == domain})
    if not dialogues:
        raise ConciergeError(f"There is no domain {domain!r}: choose from {', '.join(benchmark.domains)}.")
    kept = set(random.Random(seed).sample(dialogues, max(1, round(_SCARCE_SHARE * len(dialogues)))))
    train = [turn for turn in benchmark.train if turn.domain != domain or turn.dialogue in kept]
    return replace(benchmark, train=train)


def _read(folder: Traversable, files: list[str]) -> Benchmark:
    try:
        *splits, entities = contents = [(folder / file).read_text("utf-8") for file in files]
        train, dev, test = (list(parse(text, file)) for text, file in zip(splits, files, strict=False))
        if not (train and dev and test):
            raise ValueError("a split has no exchanges")
        return Benchmark(train, dev, test, _entity_types(entities), digest("".join(contents).encode())[:16])
    except (OSError, ValueError, zipfile.BadZipFile) as error:
        raise ConciergeError(f"cannot read the benchmark in {folder}: {error}") from error


def parse(text: str, source: str) -> Iterator[BenchmarkTurn]:
    dialogue, domain = 0, ""
    knowledge: list[MemoryRow] = []
    history: list[tuple[str, ...]] = []
    for number, line in enumerate(text.splitlines(), 1):
        index, _, content = line.partition(" ")
        if line.startswith("#"):
            dialogue, domain, knowledge, history = dialogue + 1, line.strip("# "), [], []
        elif index == "0" and content.strip():
            knowledge.append(tuple(reversed(content.split())))
        elif line.strip():
            try:
                message, response, listed = content.split("\t")
                entities = msgspec.convert(ast.literal_eval(listed), frozenset[str])
            except (ValueError, SyntaxError) as error:
                raise ValueError(
                    f"{source}, line {number}: expected a message, a response and its entities"
                ) from error
            history.append(tuple(message.split()))
            yield BenchmarkTurn(
                dialogue, domain, tuple(knowledge), tuple(history), tuple(response.split()), entities
            )
            history.append(tuple(response.split()))


def _entity_types(text: str) -> dict[str, str]:
    types: dict[str, str] = {}
    for category, items in msgspec.json.decode(text, type=dict[str, list[str | dict[str, str]]]).items():
        for item in items:
            # SMD lists each point of interest with its address and type.
            for kind, value in item.items() if isinstance(item, dict) else [(category, item)]:
                types.setdefault(value.lower().replace(" ", "_"), kind)
    return types
