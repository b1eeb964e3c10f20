"""The served MDN: it reads the memory, writes a sketch, and points at each placeholder's value."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from service.inference.bundle import Bundle
from service.inference.decoder import Decoder, Query
from service.inference.hred_encoder import Prompt
from service.inference.mdn_rows import encode_rows, turn_memory
from service.inference.runtime import Graph
from service.inference.vocabulary import PAD

ARCHITECTURE = "mdn"


class MdnNetwork:
    """It has no state between turns."""

    has_pointers = True

    def __init__(self, bundle: Bundle, device: str) -> None:
        self.fingerprint, self.vocabulary = bundle.fingerprint, bundle.vocabulary("vocabulary")
        self._encoder, self._step, self._pointer = (
            Graph(bundle, name, device) for name in ("encoder", "step", "pointer")
        )

    def begin(self, prompts: Sequence[Prompt], queries: Sequence[Query]) -> tuple[Decoder, list[bytes]]:
        memories = [turn_memory(prompts[query.prompt].utterances, query.facts) for query in queries]
        encoded = [encode_rows(memory.rows, self.vocabulary) for memory in memories]
        rows = np.full((len(queries), *np.max([each.shape for each in encoded], 0)), PAD, np.int64)
        for target, each in zip(rows, encoded, strict=True):
            target[: len(each), : each.shape[1]] = each
        lengths = np.array([memory.history_length for memory in memories], np.int32)
        hidden, keys, values, padding, tables, relevance = self._encoder.run(
            {"words": rows[:, : lengths.max(), 0], "rows": rows, "lengths": lengths}
        )
        decoder = _PointingDecoder(
            self._step, {"hidden": hidden}, {"keys": keys, "values": values, "padding": padding}
        )
        decoder.pointer, decoder.lengths = self._pointer, lengths
        decoder.memories = [
            {"tables": tables[query, :, : len(each)], "relevance": relevance[query, : len(each)]}
            for query, each in enumerate(encoded)
        ]
        return decoder, [b""] * len(prompts)


class _PointingDecoder(Decoder):
    pointer: Graph
    lengths: NDArray[np.int32]  # of each query's history, whose rows come before the facts'
    memories: Sequence[dict[str, NDArray[Any]]]

    def point(self, row: int, query: int, token: int, facts: Sequence[int]) -> int:
        (features,) = self._rest
        (scores,) = self.pointer.run(
            {"features": features[row], "tags": np.array([token]), **self.memories[query]}
        )
        return int(scores[0, self.lengths[query] + np.array(facts)].argmax())
