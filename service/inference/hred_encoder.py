"""HRED's two encoders, which the paper's student and the served one have in common."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from service.inference.bundle import Bundle
from service.inference.runtime import Graph, Value
from service.inference.vocabulary import END, PAD, Vocabulary
from service.text import shape

MAX_UTTERANCE_TOKENS = 80
_CATCH_UP_UTTERANCES = 16


class Prompt(NamedTuple):
    utterances: Sequence[Sequence[str]]  # not yet encoded, oldest first; the last is the user's message
    recurrent: bytes = b""  # the state after all earlier utterances; empty at the start


class EncodedPrompts(NamedTuple):
    context: NDArray[np.float32]  # (2, prompts, hidden)
    message: Value  # (prompts, length, hidden)
    padding: NDArray[np.float32]  # (prompts, 1, length): minus infinity past a message's end

    def recurrent(self, row: int) -> bytes:
        return self.context[:, row].tobytes()


class _Unread(NamedTuple):
    utterances: list[list[int]]
    context: bytes


def utterance_ids(vocabulary: Vocabulary, tokens: Sequence[str]) -> list[int]:
    """An utterance as the encoder reads it. Of a very long one it reads the end, where the question is."""
    return [*vocabulary.encode(map(shape, tokens[-MAX_UTTERANCE_TOKENS:])), END]


class HredEncoder:
    def __init__(self, bundle: Bundle, device: str) -> None:
        self._vocabulary = bundle.vocabulary("input")
        self._graph = Graph(bundle, "encoder", device, resident={"message"})
        self._start = np.zeros(2 * self._graph.width("earlier"), np.float32).tobytes()

    def read(self, prompts: Sequence[Prompt]) -> EncodedPrompts:
        return self._encode([self._catch_up(prompt) for prompt in prompts])

    def _catch_up(self, prompt: Prompt) -> _Unread:
        """Read all but the last reply and message alone, and in pieces, so that memory stays bounded."""
        utterances = [utterance_ids(self._vocabulary, tokens) for tokens in prompt.utterances]
        context, backlog = prompt.recurrent or self._start, utterances[:-2]
        for start in range(0, len(backlog), _CATCH_UP_UTTERANCES):
            piece = _Unread(backlog[start : start + _CATCH_UP_UTTERANCES], context)
            context = self._encode([piece]).recurrent(0)
        return _Unread(utterances[-2:], context)

    def _encode(self, dialogues: Sequence[_Unread]) -> EncodedPrompts:
        utterances = [ids for dialogue in dialogues for ids in dialogue.utterances]
        lengths = list(map(len, utterances))
        counts = [len(dialogue.utterances) for dialogue in dialogues]
        tokens = np.full((max(lengths), len(utterances)), PAD, np.int64)
        for column, ids in enumerate(utterances):
            tokens[: len(ids), column] = ids
        order = np.zeros((max(counts), len(dialogues)), np.int64)
        padding = np.zeros((len(dialogues), 1, len(tokens)), np.float32)
        last, read = [], 0
        for column, count in enumerate(counts):
            order[:count, column] = range(read, read + count)
            read += count
            last.append(read - 1)
            padding[column, 0, lengths[read - 1] :] = -np.inf
        earlier = np.frombuffer(b"".join(dialogue.context for dialogue in dialogues), np.float32)
        context, message = self._graph.run(
            {
                "tokens": tokens,
                "lengths": np.array(lengths, np.int32),
                "order": order,
                "counts": np.array(counts, np.int32),
                "last": np.array(last, np.int64),
                "earlier": earlier.reshape(len(dialogues), 2, -1).swapaxes(0, 1),
            }
        )
        return EncodedPrompts(context, message, padding)
