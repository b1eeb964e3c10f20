"""Reads the written corpus, and passes over it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from random import Random

from tokenizers import Tokenizer

from training.batching import chunks
from training.data.outside import Outside
from training.tracker.grammar.entries import load_catalogue
from training.tracker.grammar.scope import UnfitError
from training.tracker.samples import Labelled
from training.tracker.written.needs import setting_for
from training.tracker.written.notation import Line, NotationError, parse_lines
from training.tracker.written.people import with_text
from training.tracker.written.staging import stage

LINES = Path(__file__).parent / "lines"
_LINES_PER_TOWN = 14
_TRIES = 4


def read_lines(files: Iterable[Path], outside: Outside | None = None) -> Iterator[Line | NotationError]:
    """Real people's messages are left out unless `outside` has their text."""
    for file in files:
        yield from parse_lines(
            file.name, (with_text(each, outside) for each in file.read_text("utf-8").split("\n"))
        )


def part_of(lines: Sequence[Line], share: float) -> list[Line]:
    """Whole scenes, and always the same ones. A larger share holds each smaller one."""
    rng, scenes = Random(0), groupby(lines, lambda line: line.scene)
    return [line for _, own in scenes if rng.random() < share for line in own]


def one_pass(
    lines: Sequence[Line], tokenizer: Tokenizer, rng: Random
) -> Iterator[tuple[Line, list[Labelled] | NotationError]]:
    """In a random order. Lines of one scene share a town, which takes longer to make than they do."""
    scenes = groupby(sorted(lines, key=lambda line: str(line.scene)), lambda line: line.scene)
    blocks = [block for _, own in scenes for block in chunks(list(own), _LINES_PER_TOWN)]
    rng.shuffle(blocks)
    for block in blocks:
        yield from _staged(block, tokenizer, rng, _TRIES)


def _staged(
    lines: Sequence[Line], tokenizer: Tokenizer, rng: Random, tries: int
) -> Iterator[tuple[Line, list[Labelled] | NotationError]]:
    try:
        setting, keys = setting_for(rng, load_catalogue("all"), lines)
    except NotationError as error:
        for line in lines:
            yield from _staged([line], tokenizer, rng, tries) if len(lines) > 1 else [(line, error)]
        return
    unfit = []
    for line in lines:
        try:
            yield line, stage(line, setting, keys, tokenizer, rng)
        except NotationError as error:
            yield line, error
        except UnfitError:
            unfit.append(line)
    if unfit and tries > 1:
        yield from _staged(unfit, tokenizer, rng, tries - 1)
    else:
        yield from ((line, NotationError("it is too long, or does not fit its scene")) for line in unfit)
