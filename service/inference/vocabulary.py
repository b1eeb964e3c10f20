"""Tokens to the ids that a model reads or writes, and back."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

SPECIAL_TOKENS = ("<pad>", "<unk>", "<s>", "</s>")
PAD, UNKNOWN, START, END = range(len(SPECIAL_TOKENS))
NEVER_WRITTEN = [PAD, UNKNOWN, START]


def padded(rows: Sequence[Sequence[int]]) -> NDArray[np.int64]:
    """Rows of ids as (rows, longest), padded on the right."""
    width = max(map(len, rows))
    return np.array([[*row, *[PAD] * (width - len(row))] for row in rows], np.int64)


def stacked(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """Arrays as one, padded along every axis. `PAD` is zero, so this serves masks too."""
    whole = np.zeros((len(arrays), *np.max([array.shape for array in arrays], 0)), arrays[0].dtype)
    for target, array in zip(whole, arrays, strict=True):
        target[tuple(map(slice, array.shape))] = array
    return whole


class Vocabulary:
    """The special tokens, at the ids above, and then the given tokens in order."""

    def __init__(self, tokens: Iterable[str]) -> None:
        self.tokens = tuple(dict.fromkeys((*SPECIAL_TOKENS, *tokens)))
        self._ids = {token: index for index, token in enumerate(self.tokens)}

    @classmethod
    def build(
        cls,
        texts: Iterable[Iterable[str]],
        *,
        min_count: int = 1,
        size: int | None = None,
        keep: Iterable[str] = (),
    ) -> Self:
        """All of `keep`, then the commonest tokens of `texts`, up to `size` entries in all."""
        counts = Counter(token for text in texts for token in text)
        common = sorted((t for t in counts if counts[t] >= min_count), key=lambda t: (-counts[t], t))
        return cls(cls((*keep, *common)).tokens[:size])

    def __len__(self) -> int:
        return len(self.tokens)

    def __contains__(self, token: str) -> bool:
        return token in self._ids

    def encode(self, tokens: Iterable[str]) -> list[int]:
        lookup = self._ids.get
        return [lookup(token, UNKNOWN) for token in tokens]

    def decode(self, ids: Iterable[int]) -> list[str]:
        tokens = self.tokens
        return [tokens[index] for index in ids]
