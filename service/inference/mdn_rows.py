"""The rows of MDN's memory. A row is a few tokens; the first is its head, which a pointer copies."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from service.inference.vocabulary import PAD, Vocabulary
from service.text import shape

MemoryRow = tuple[str, ...]

NULL_ROW: MemoryRow = ("$null",)  # ends every memory, so that attention always has somewhere to rest

MAX_MESSAGE_TOKENS = 40
MAX_LAST_REPLY_TOKENS = 12  # its end, where the question is


class Memory(NamedTuple):
    rows: list[MemoryRow]
    history_length: int  # the facts' rows follow the history's, in their order


def turn_memory(utterances: Sequence[Sequence[str]], facts: Sequence[MemoryRow]) -> Memory:
    """The served model's memory, in training and live. A pointer picks a row, so its value may be unseen."""
    recent = [
        *(reply[-MAX_LAST_REPLY_TOKENS:] for reply in utterances[-2:-1]),
        utterances[-1][-MAX_MESSAGE_TOKENS:],
    ]
    history = history_rows([list(map(shape, utterance)) for utterance in recent])
    return Memory([*history, *facts, NULL_ROW], len(history))


def history_rows(utterances: Sequence[Sequence[str]]) -> list[MemoryRow]:
    """A row for each word, with its speaker, exchange and position. The last utterance is the user's."""
    rows: list[MemoryRow] = []
    for age, words in zip(reversed(range(len(utterances))), utterances, strict=True):
        speaker, exchange = "$system" if age % 2 else "$user", f"$ago{(age + 1) // 2}"
        rows += [(word, speaker, exchange, f"$word{place}") for place, word in enumerate((speaker, *words))]
    return rows


def encode_rows(rows: Sequence[MemoryRow], vocabulary: Vocabulary) -> NDArray[np.int32]:
    """The rows' ids as (rows, widest), padded on the right."""
    widths = np.fromiter(map(len, rows), np.int32)
    ids = np.full((len(rows), widths.max()), PAD, np.int32)
    ids[np.arange(ids.shape[1]) < widths[:, None]] = vocabulary.encode(
        [token for row in rows for token in row]
    )
    return ids
