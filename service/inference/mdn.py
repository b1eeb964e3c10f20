"""The served MDN: it reads the memory, writes a sketch, and points at each placeholder's value."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from service.inference.bundle import Bundle
from service.inference.decoder import Decoder, Query
from service.inference.hred_encoder import Prompt
from service.inference.mdn_rows import encode_rows, turn_memory
from service.inference.runtime import Graph
from service.inference.trigrams import load_trigrams
from service.inference.vocabulary import stacked

ARCHITECTURE = "mdn"


class MdnNetwork:
    """It has no state between turns."""

    has_pointers = True

    def __init__(self, bundle: Bundle, device: str) -> None:
        self.fingerprint, self.vocabulary = bundle.fingerprint, bundle.vocabulary("vocabulary")
        self.trigrams = load_trigrams(bundle)
        self._encoder, self._step, self._pointer = (
            Graph(bundle, name, device) for name in ("encoder", "step", "pointer")
        )

    def begin(self, prompts: Sequence[Prompt], queries: Sequence[Query]) -> tuple[Decoder, list[bytes]]:
        memories = [turn_memory(prompts[query.prompt].utterances, query.facts) for query in queries]
        encoded = [encode_rows(memory.rows, self.vocabulary) for memory in memories]
        rows = stacked(encoded).astype(np.int64)
        lengths = np.array([memory.history_length for memory in memories], np.int32)
        hidden, keys, values, padding, tables, relevance = self._encoder.run(
            {"words": rows[:, : lengths.max(), 0], "rows": rows, "lengths": lengths}
        )
        memory = [
            _Memory(tables[query, :, : len(each)], relevance[query, : len(each)], int(lengths[query]))
            for query, each in enumerate(encoded)
        ]
        fixed = {"keys": keys, "values": values, "padding": padding}
        return _PointingDecoder(self._step, hidden, fixed, self._pointer, memory), [b""] * len(prompts)


class _Memory(NamedTuple):
    tables: NDArray[np.float32]  # (hops + 1, rows, size)
    relevance: NDArray[np.float32]  # (rows,)
    history_length: int  # the facts' rows follow the history's


class _PointingDecoder(Decoder):
    def __init__(
        self,
        step: Graph,
        hidden: NDArray[np.float32],
        fixed: Mapping[str, NDArray[np.float32]],
        pointer: Graph,
        memories: Sequence[_Memory],
    ) -> None:
        super().__init__(step, {"hidden": hidden}, fixed)
        self._pointer, self._memories = pointer, memories

    def keep(self, rows: Sequence[int]) -> None:
        super().keep(rows)
        self._memories = [self._memories[row] for row in rows]

    def point(self, row: int, token: int, facts: Sequence[int]) -> int:
        (features,), (tables, relevance, history_length) = self._rest, self._memories[row]
        (scores,) = self._pointer.run(
            {"features": features[row], "tags": np.array([token]), "tables": tables, "relevance": relevance}
        )
        return int(scores[0, history_length + np.array(facts)].argmax())
