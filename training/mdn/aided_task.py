"""Two aids to reading a turn. The subset needs both, and on SMD each is an option."""

from collections.abc import Collection

from service.inference.mdn_rows import MemoryRow
from training.mdn.benchmark_task import TAG, BenchmarkTask, memory
from training.mdn.benchmarks import Benchmark, BenchmarkTurn
from training.mdn.setting import Aid

_IDENTIFIERS = frozenset({"name", "poi", "address", "phone", "postcode", "ref"})


class AidedTask(BenchmarkTask):
    def __init__(self, benchmark: Benchmark, aids: Collection[Aid], *, bf16: bool = False) -> None:
        self._aids = aids
        super().__init__(benchmark, bf16=bf16)

    def as_read(self, turn: BenchmarkTurn) -> list[MemoryRow]:
        """The history has a tag for each venue's name or number, which would otherwise be learnt by heart."""
        rows, tags = memory(turn), self._identifier_tags(turn)
        words = len(rows) - len(turn.knowledge) - 1
        return [*((tags.get(head, head), *rest) for head, *rest in rows[:words]), *rows[words:]]

    def brief(self, turn: BenchmarkTurn) -> list[str]:
        """The kinds of value that there are and that each side has said, then the message's words."""
        if Aid.BRIEF not in self._aids:
            return []
        relations, history = relations_of(turn), turn.history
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
        tags = self._identifier_tags(turn)
        return [*sorted(notes), *dict.fromkeys(tags.get(word, word) for word in history[-1])]

    def _identifier_tags(self, turn: BenchmarkTurn) -> dict[str, str]:
        relations = relations_of(turn) if Aid.TAGS in self._aids else {}
        return {head: TAG + kind for head, kind in relations.items() if kind in _IDENTIFIERS}


def relations_of(turn: BenchmarkTurn) -> dict[str, str]:
    """For each head of the knowledge base, the relation of its first row."""
    return {row[0]: row[1] for row in reversed(turn.knowledge) if len(row) > 1}
