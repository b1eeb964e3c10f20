"""A network that words plans, run one token at a time so that the check can vet each."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from service.inference.hred_encoder import Prompt
from service.inference.mdn_rows import MemoryRow
from service.inference.runtime import Graph
from service.inference.trigrams import Trigrams
from service.inference.vocabulary import Vocabulary, padded


class Query(NamedTuple):
    """One plan to word. A reply may have several."""

    prompt: int  # its position among the prompts
    cues: Sequence[int]  # that hold for the whole plan
    facts: Sequence[MemoryRow]  # what a pointer can choose among


class Decoder:
    """The decoder's state for some queries. Its rows are those that are still being written."""

    def __init__(
        self, graph: Graph, carried: Mapping[str, NDArray[Any]], fixed: Mapping[str, NDArray[Any]]
    ) -> None:
        """The graph's outputs are the logits, and then the next value of each input that is `carried`."""
        self._graph, self._carried = graph, tuple(carried)
        self._inputs = {**carried, **fixed}
        self._rest: list[NDArray[Any]] = []

    def step(self, ids: Sequence[Sequence[int]]) -> NDArray[np.float32]:
        """The logits (rows, writable tokens) that follow each row's last token and its cues."""
        logits, *outputs = self._graph.run({**self._inputs, "ids": padded(ids)[:, None]})
        self._inputs.update(zip(self._carried, outputs, strict=False))
        self._rest = outputs[len(self._carried) :]
        return np.asarray(logits[:, 0])

    def keep(self, rows: Sequence[int]) -> None:
        self._inputs = {name: value[list(rows)] for name, value in self._inputs.items()}

    def point(self, row: int, token: int, facts: Sequence[int]) -> int:
        """Which of these facts a token that was just written stands for. With no pointer, the first."""
        return 0


class ReplyNetwork(Protocol):
    @property
    def fingerprint(self) -> str:
        """Identifies the weights, and so which recurrent states this network can read."""

    @property
    def vocabulary(self) -> Vocabulary:
        """The tokens that it can write, and then the cues."""

    @property
    def trigrams(self) -> Trigrams: ...

    @property
    def has_pointers(self) -> bool: ...

    def begin(self, prompts: Sequence[Prompt], queries: Sequence[Query]) -> tuple[Decoder, list[bytes]]:
        """With the recurrent state after each prompt, if the network has one."""
