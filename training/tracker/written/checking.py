"""Finds the written lines that cannot be learnt."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random

from tokenizers import Tokenizer

from training.data.outside import Outside
from training.tracker.ceiling import perfect_reading
from training.tracker.written.corpus import one_pass, read_lines
from training.tracker.written.notation import Line, NotationError
from training.tracker.written.targets import WrittenTargets


def faults(
    files: Iterable[Path], outside: Outside | None, tokenizer: Tokenizer, rng: Random, *, with_unparsed: bool
) -> Iterator[str]:
    parsed = list(read_lines(files, outside))
    yield from (str(each) for each in parsed if isinstance(each, NotationError))
    for line, requests in one_pass([each for each in parsed if isinstance(each, Line)], tokenizer, rng):
        if isinstance(requests, NotationError):
            yield f"{line.place}: {requests}"
            continue
        for request in requests:
            perfect_reading(request)
            if with_unparsed and isinstance(request.targets, WrittenTargets):
                for label, span in request.targets.unparsed:
                    words = request.utterance.words(span)
                    yield f"{line.place}: the parsers find no {label.key} in {words!r}"
