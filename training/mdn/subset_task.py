"""What MDN needs on the MultiWOZ subset besides what serves it on SMD."""

import re
from dataclasses import replace

from training.mdn.aided_task import AidedTask, relations_of
from training.mdn.benchmarks import Benchmark, BenchmarkTurn
from training.mdn.setting import Aid

_SPELT_OUT = re.compile(r"\b0\d{4} \d{6}\b|\bc \.? ?b \.? ?\d+ ,? ?\d+ [a-z] \.? ?[a-z]\b")


class SubsetTask(AidedTask):
    def __init__(self, benchmark: Benchmark, *, bf16: bool = False) -> None:
        rejoined = replace(benchmark, train=list(map(rejoin_values, benchmark.train)))
        super().__init__(rejoined, tuple(Aid), bf16=bf16)


def rejoin_values(turn: BenchmarkTurn) -> BenchmarkTurn:
    """Many training replies space out phone numbers and postcodes, as in "c . b 2 , 1 a . b".

    Those are not marked as entities, so they would teach the decoder to make such values up.
    """

    def rejoined(words: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(_SPELT_OUT.sub(lambda match: re.sub(r"\W", "", match[0]), " ".join(words)).split())

    response, relations = rejoined(turn.response), relations_of(turn)
    values = {word for word in response if relations.get(word) in ("phone", "postcode")}
    history = tuple(map(rejoined, turn.history))
    return replace(turn, history=history, response=response, entities=turn.entities | values)
