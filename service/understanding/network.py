"""The tracker's graphs, and the arrays that they take."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import msgspec
import numpy as np
from tokenizers import Tokenizer

from service.inference.bundle import Bundle, layout_of
from service.inference.runtime import Graph
from service.understanding.clauses import TAGS
from service.understanding.decisions import DECISIONS, GROUPS
from service.understanding.features import CONTEXT, LINKS, PROBE, TOKEN, Floats, context_flags, unpack
from service.understanding.findings import Scores
from service.understanding.probes import Probe
from service.understanding.slots import Key
from service.understanding.utterance import MOST_TOKENS, Utterance

LAYOUT = layout_of(CONTEXT.names, TOKEN.names, PROBE.names, LINKS, DECISIONS, GROUPS, TAGS, MOST_TOKENS)
TOKENIZER, ALARMS = "tokenizer.json", "alarms.json"

_CACHED_PHRASES = 8192


class Encoded(NamedTuple):
    """Each has a leading axis of one."""

    meanings: Floats  # (tokens, 384): of unit length, and comparable with keys
    sentence: Floats  # (384,): the same, for the whole text
    states: Floats  # (tokens, width): what the probes read
    context: Floats  # (width,)
    tags: Floats  # (tokens, tags): chances


class Keys:
    """The embeddings of some keys. That of the empty key is zero."""

    def __init__(self, keys: Iterable[Key], phrases: Mapping[str, Floats]) -> None:
        self.rows = {key: row for row, key in enumerate(dict.fromkeys([(), *keys]))}
        vectors = [unit(np.sum([phrases[each] for each in key], axis=0)) for key in self.rows if key]
        self.vectors: Floats = np.stack([np.zeros_like(vectors[0]), *vectors])

    def indexes(self, probes: Sequence[Probe]) -> list[list[int]]:
        rows = self.rows
        return [[rows[key] for key in probe.keys] for probe in probes]


def unit(vector: Floats) -> Floats:
    return (vector / np.linalg.norm(vector)).astype(np.float32)


class TrackerNetwork:
    """Each text is run alone: in a batch, int8 would take its scales from the other messages too."""

    def __init__(self, bundle: Bundle, device: str) -> None:
        bundle.require(LAYOUT, "tracker")
        self.tokenizer = Tokenizer.from_buffer(bundle.read(TOKENIZER))
        self.alarms = msgspec.json.decode(bundle.read(ALARMS), type=dict[str, float])
        self._encoder = Graph(bundle, "encoder", device)
        self._probes = Graph(bundle, "probes", device)
        self._subject = Graph(bundle, "subject", device)
        # Only a town's own texts are kept, so that a reload embeds none of them again.
        self.embed_phrase = lru_cache(_CACHED_PHRASES)(self._sentence)
        self.embed_entry = lru_cache(_CACHED_PHRASES)(self.subject)

    def subject(self, text: str) -> Floats:
        """What a question or an answer is about."""
        encoded = self._plain(text)
        return self.subject_of(encoded, range(encoded.meanings.shape[1]))

    def subject_of(self, encoded: Encoded, tokens: range) -> Floats:
        subject: Floats = self._subject.run({"meanings": encoded.meanings[:, tokens]})[0][0]
        return subject

    def encode(self, utterance: Utterance) -> Encoded:
        return self._encode(utterance.ids, utterance.token_flags, context_flags(utterance.context))

    def score(self, utterance: Utterance, encoded: Encoded, probes: Sequence[Probe], keys: Keys) -> Scores:
        length = encoded.states.shape[1]
        links = unpack([tokens for probe in probes for tokens in probe.links], length)
        inputs = {
            "meanings": encoded.meanings,
            "states": encoded.states,
            "context": encoded.context,
            "request": unpack([utterance.request_tokens], length),
            "flags": unpack([probe.flags for probe in probes], len(PROBE))[None],
            "keys": keys.vectors[keys.indexes(probes)][None],
            "links": links.reshape(1, len(probes), len(LINKS), length),
            "open": unpack([probe.decisions for probe in probes], len(DECISIONS))[None],
        }
        return Scores(*(output[0] for output in self._probes.run(inputs)))

    def _sentence(self, text: str) -> Floats:
        sentence: Floats = self._plain(text).sentence[0]
        return sentence

    def _plain(self, text: str) -> Encoded:
        ids = self.tokenizer.encode(text).ids
        ids = [*ids[:-1][: MOST_TOKENS - 1], ids[-1]]
        return self._encode(ids, [0] * len(ids), 0)

    def _encode(self, ids: Sequence[int], token_flags: Sequence[int], context: int) -> Encoded:
        inputs = {
            "ids": np.array([ids], np.int64),
            "marks": unpack(token_flags, len(TOKEN))[None],
            "situation": unpack([context], len(CONTEXT)),
        }
        return Encoded(*self._encoder.run(inputs))
