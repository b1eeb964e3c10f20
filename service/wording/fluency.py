"""The little grammar that a description or a question keeps to. Truth does not depend on it."""

from typing import TYPE_CHECKING

from service.wording.usages import STOPS

if TYPE_CHECKING:
    from service.wording.check import Progress

NOUN = "[category:noun]"
ADJECTIVES = ("band", "stars", "style", "food")  # in the order of English
_PHRASE = (*(f"[{topic}:adj]" for topic in ADJECTIVES), NOUN)
_PRONOUNS = ("it", "it's", "its", "their")
_LINKS = (",", "and")
_WHEREABOUTS = ("[area:", "[address:")


def is_fluent(progress: "Progress", token: str) -> bool:
    """Whether the token reads on from the sentence so far."""
    sentence = [step.token for step in progress.steps[-progress.length - 1 :]]
    if not _keeps_noun_phrase(progress, sentence, token):
        return False
    if token in _PRONOUNS:
        return not progress.steps[-1].part.opening & ~progress.said  # the row has been named
    if token in _LINKS:
        return "and" not in sentence  # that closes a series
    if token == "?":
        return sentence[2:3] == ["about"]  # "how about", but not "I recommend"
    if token in STOPS and sentence[1:] == ["[name]"]:
        return False  # a name alone is no sentence
    if token in STOPS:
        return sentence[-2:-1] != [","] or not sentence[-1].endswith(":verb]")  # "is cheap, has a pool"
    if token.endswith(":verb]"):  # "the phone number is 123 and" cannot go on with what the venue has
        last = next(each for each in reversed(sentence) if each not in (*_LINKS, "also"))
        return not last.endswith((":is]", ":of]"))
    if token == "located":
        is_repeated = any(step.token == token and step.part is progress.part for step in progress.steps)
        return not is_repeated and any(_is_place(progress, each) for each in progress.steps[-1].part.options)
    return sentence[-1] != "located" or _is_place(progress, token)


def is_cut_short(progress: "Progress", token: str) -> bool:
    """ "What time would you like the reservation" needs its "for"."""
    return token == "?" and [step.token for step in progress.steps[-3:]] == ["like", "the", "reservation"]


def _keeps_noun_phrase(progress: "Progress", sentence: list[str], token: str) -> bool:
    """ "A" goes on through the adjectives that are owed to the noun, and "a restaurant" is no news."""
    if token == "a":
        return bool(progress.options(NOUN))
    last = progress.steps[-1]
    if (token in _LINKS or token in STOPS) and sentence[-2:] == ["a", NOUN] and last.option:
        return bool(last.part.topics[last.option.topic].fields)
    if next(each for each in reversed(sentence) if not each.endswith(":adj]")) != "a":
        return True
    if token not in _PHRASE:
        return False
    passed = (each for each in _PHRASE[: _PHRASE.index(token)] if each not in sentence)
    return not any(_is_owed(progress, each) for each in passed)


def _is_owed(progress: "Progress", token: str) -> bool:
    return any(option.says & progress.steps[-1].part.owed for option in progress.options(token))


def _is_place(progress: "Progress", token: str) -> bool:
    return token.startswith(_WHEREABOUTS) and bool(progress.options(token))
