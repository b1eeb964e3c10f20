"""Mappings that take a fraction of a dict's memory. A large town is mostly made of them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import compress
from typing import Any, TypeVar

_V = TypeVar("_V")

_CACHED_SHAPES = 4096


class Record(Mapping[str, _V]):
    """One row's cells. Rows that have the same keys share them."""

    __slots__ = ("_cells", "_places")

    def __init__(self, cells: Mapping[str, _V]) -> None:
        self._places, self._cells = _places(tuple(cells)), tuple(cells.values())

    def __getitem__(self, key: str) -> _V:
        return self._cells[self._places[key]]

    def __contains__(self, key: object) -> bool:
        return key in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._cells)

    def __repr__(self) -> str:
        return repr(dict(self.items()))

    def items(self) -> Any:
        return dict(zip(self._places, self._cells, strict=True)).items()


@lru_cache(_CACHED_SHAPES)
def _places(keys: tuple[str, ...]) -> dict[str, int]:
    return {key: place for place, key in enumerate(keys)}


class DenseTexts(Mapping[int, str]):
    """One column's texts by row, where most rows have one. An empty text is none."""

    __slots__ = ("_count", "_texts")

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts, self._count = texts, len(texts) - texts.count("")

    def __getitem__(self, at: int) -> str:
        if text := self._texts[at]:
            return text
        raise KeyError(at)

    def __iter__(self) -> Iterator[int]:
        return compress(range(len(self._texts)), self._texts)

    def __len__(self) -> int:
        return self._count

    def get(self, at: int, default: Any = None) -> Any:
        return self._texts[at] or default

    def values(self) -> Any:
        return list(filter(None, self._texts))
