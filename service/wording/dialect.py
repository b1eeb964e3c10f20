"""Takes a reply in MultiWOZ's words, a person's or the paper's student's, as a wording of a plan's acts."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from importlib import resources

import msgspec

from service.dialogue.acts import Move
from service.wording.check import Progress
from service.wording.script import Part
from service.wording.templates import tokens_of

_KINDS = {
    **dict.fromkeys((Move.GREET, Move.WELCOME, Move.FAREWELL, Move.ASK_NEED, Move.ASK_MORE), "courtesy"),
    **dict.fromkeys((Move.OFFER, Move.INFORM), "facts"),
    **dict.fromkeys((Move.COUNT, Move.NO_MATCH), "matches"),
    **dict.fromkeys(
        (Move.ASK_FIELD, Move.ASK_DETAIL, Move.ASK_BOOK, Move.ASK_SUITS, Move.ASK_PICK, Move.ASK_RELAX),
        "question",
    ),
    Move.DONE: "booking",
}
_SPLICE = re.compile(
    r" , (?=(?:what|which|do you|did you|would you|is there|can i|shall i|will that) [^.!?]*\?|have a )"
)
_SENTENCE = re.compile(r"[^ .?!].*?(?: [.?!](?= |$)|$)")
_NAMING = re.compile(r"\[name|:of\]")
_OWNED = re.compile(r"(?:the|their|its) (\[\w+):is\]")
_IT = re.compile(r"(?:it|that one|that|this)('s)?(?= )")
_THE_BOOKING = re.compile(r"(?:the|your|a) (?:reservation|booking)")
_EITHER = re.compile(r"\{([^|]+)\|([^}]+)\}")


def sentences_of(tokens: Sequence[str]) -> list[str]:
    found = _SENTENCE.findall(_SPLICE.sub(" . ", " ".join(tokens)))
    return [sentence if sentence[-1] in ".?!" else f"{sentence} ." for sentence in found]


def is_in_dialect(part: Part) -> bool:
    """Whether the corpus has words for the act at all."""
    return part.act.move in _KINDS


def wording_of(part: Part, sentences: Iterable[str]) -> Progress:
    """As much of the act as is said by those of the sentences that are true to it."""
    progress = Progress(((part,),))
    for sentence in sentences if is_in_dialect(part) else ():
        rewritten = _EITHER.sub(
            lambda either: either[1] if either[1] in part.options else either[2],
            _rewritten(sentence, _KINDS[part.act.move]),
        )
        if "[name]" in part.options and not progress.said and not _NAMING.search(rewritten):
            rewritten = _named(rewritten)
        if "[venue]" in part.options and not progress.said:
            rewritten = f"[venue] , {_THE_BOOKING.sub('it', rewritten)}"
        after = progress.following([part.tag, *tokens_of(rewritten, part)])
        progress = after if after and after.is_between_sentences else progress
    return progress


def _named(sentence: str) -> str:
    """People leave out the row's name where a reply must have it."""
    if found := _IT.match(sentence):
        return f"[name]{' is' * bool(found[1])}{sentence[found.end() :]}"
    return _OWNED.sub(r"the \1:of]", sentence, count=1)


@lru_cache(4096)
def _rewritten(sentence: str, kind: str) -> str:
    for pattern, replacement in _rules()[kind]:
        sentence, changes = pattern.subn(replacement, sentence)
        sentence = " ".join(sentence.split()) if changes else sentence
    return sentence


@cache
def _rules() -> Mapping[str, Sequence[tuple[re.Pattern[str], str]]]:
    source = (resources.files(__package__) / "dialect.toml").read_bytes()
    rules = msgspec.toml.decode(source, type=dict[str, list[tuple[str, str]]])
    return {kind: list(_compiled([*rules["any"], *rules[kind]])) for kind in _KINDS.values()}


def _compiled(rules: Iterable[tuple[str, str]]) -> Iterator[tuple[re.Pattern[str], str]]:
    for pattern, replacement in rules:
        spelt = re.sub(r"<([a-z|]+)>", r"\\[(?:\1)\\]", pattern)
        # A pattern that ends with its own space, or looks ahead from one, has already reached a token's end.
        yield re.compile(rf"(?<!\S)(?:{spelt})(?:(?!\S)|(?<= ))"), replacement
