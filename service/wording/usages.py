"""The words that each move may use, from `usages.toml`."""

from collections.abc import Mapping
from functools import cached_property
from importlib import resources

import msgspec

from service.text import is_placeholder
from service.wording.topic import Topic, in_words

CLAIM = "*"
STOPS = frozenset(".?!")


class Usage(msgspec.Struct, frozen=True, dict=True, forbid_unknown_fields=True):
    claims: tuple[str, ...] = ()
    sentences: tuple[str, ...] = ()
    words: str = ""

    @cached_property
    def claim(self) -> tuple[Topic, ...]:
        return (in_words("claim", self.claims),) if self.claims else ()

    @cached_property
    def free_words(self) -> frozenset[str]:
        """No word of a claim is among them unless it is harmless alone."""
        tokens = " ".join((*self.sentences, self.words)).split()
        return frozenset(token for token in tokens if not is_placeholder(token)) - {CLAIM}


USAGES: Mapping[str, Usage] = msgspec.toml.decode(
    (resources.files(__package__) / "usages.toml").read_bytes(), type=dict[str, Usage]
)
