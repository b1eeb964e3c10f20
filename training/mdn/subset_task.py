"""What MDN needs on the MultiWOZ subset besides what serves it on SMD."""

import re
from dataclasses import replace

from service.inference.mdn_rows import MemoryRow
from training.mdn.benchmark_task import TAG, BenchmarkTask, memory
from training.mdn.benchmarks import Benchmark, BenchmarkTurn

_IDENTIFIERS = frozenset({"name", "address", "phone", "postcode", "ref"})
_SPELT_OUT = re.compile(r"\b0\d{4} \d{6}\b|\bc \.? ?b \.? ?\d+ ,? ?\d+ [a-z] \.? ?[a-z]\b")


class SubsetTask(BenchmarkTask):
    def __init__(self, benchmark: Benchmark, *, bf16: bool = False) -> None:
        super().__init__(replace(benchmark, train=list(map(rejoin_values, benchmark.train))), bf16=bf16)

    def as_read(self, turn: BenchmarkTurn) -> list[MemoryRow]:
        """The history has a tag for each venue's name or number, which would otherwise be learnt by heart."""
        rows, tags = memory(turn), _identifier_tags(turn)
        words = len(rows) - len(turn.knowledge) - 1
        return [*((tags.get(head, head), *rest) for head, *rest in rows[:words]), *rows[words:]]

    def brief(self, turn: BenchmarkTurn) -> list[str]:
        """The kinds of value that there are and that each side has said, then the message's words."""
        relations, history = _relations(turn), turn.history
        parts = {
            "told": history[1::2],
            "asked": history[::2],
            "just_told": history[-2:-1],
            "just_asked": history[-1:],
        }
        notes = {f"$has:{relation}" for relation in relations.values() if relation[0].isalpha()}
        for part, utterances in parts.items():
            notes |= {
                f"${part}:{relations[word]}" for words in utterances for word in words if word in relations
            }
        tags = _identifier_tags(turn)
        return [*sorted(notes), *dict.fromkeys(tags.get(word, word) for word in history[-1])]


def _relations(turn: BenchmarkTurn) -> dict[str, str]:
    """For each head of the knowledge base, the relation of its first row."""
    return {row[0]: row[1] for row in reversed(turn.knowledge) if len(row) > 1}


def _identifier_tags(turn: BenchmarkTurn) -> dict[str, str]:
    return {head: TAG + kind for head, kind in _relations(turn).items() if kind in _IDENTIFIERS}


def rejoin_values(turn: BenchmarkTurn) -> BenchmarkTurn:
    """Many training replies space out phone numbers and postcodes, as in "c . b 2 , 1 a . b".

    Those are not marked as entities, so they would teach the decoder to make such values up.
    """

    def rejoined(words: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(_SPELT_OUT.sub(lambda match: re.sub(r"\W", "", match[0]), " ".join(words)).split())

    response, relations = rejoined(turn.response), _relations(turn)
    values = {word for word in response if relations.get(word) in ("phone", "postcode")}
    history = tuple(map(rejoined, turn.history))
    return replace(turn, history=history, response=response, entities=turn.entities | values)
