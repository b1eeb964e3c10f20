"""A checked reply as text, as a template, and as the acts that it made."""

from collections.abc import Sequence
from itertools import groupby

from msgspec.structs import replace

from service.dialogue.acts import Act
from service.wording.check import WrittenToken
from service.wording.english import article
from service.wording.phrase import Phrase, literal
from service.wording.usages import STOPS

_UNSPACED = STOPS | {",", ":"}
_CLOSING_QUOTES = "”\")'"


def phrases(steps: Sequence[WrittenToken]) -> list[Phrase]:
    """One for each step; a tag's is empty."""
    found = [
        step.option.phrase if step.option else literal("" if step.token == step.part.tag else step.token)
        for step in steps
    ]
    for position, step in enumerate(steps[:-1]):
        if step.token == "a":
            found[position] = literal(article(found[position + 1].text))
    return found


def fill(steps: Sequence[WrittenToken]) -> Phrase:
    text, spelt = "", phrases(steps)
    for position, (step, phrase) in enumerate(zip(steps, spelt, strict=True)):
        words = phrase.text if step.token.startswith("[") else _with_capital_i(phrase.text)
        if step.token in _UNSPACED:
            # A quotation or an abbreviation may bring its own stop.
            text += "" if step.token == "." and text.rstrip(_CLOSING_QUOTES)[-1:] in STOPS else words
        elif words:
            is_first = not spelt[position - 1].text and step.token != "[quote]" and words[:2].islower()
            text += " " + (words[0].upper() + words[1:] if is_first else words)
    return Phrase(text.lstrip(), " ".join(token for phrase in spelt for token in phrase.template.split()))


def acts_made(steps: Sequence[WrittenToken]) -> list[Act]:
    acts = []
    for part, own in groupby(steps, key=lambda step: step.part):
        said = sum({1 << step.option.topic for step in own if step.option})
        act = part.versions.get(said & part.owed, part.act)
        extras = [key for topic in part.among(said & part.extras) for key in topic.fields]
        acts.append(replace(act, fields=(*act.fields, *extras), extras=()))
    return acts


def _with_capital_i(words: str) -> str:
    return " ".join(word.capitalize() if word.partition("'")[0] == "i" else word for word in words.split())
