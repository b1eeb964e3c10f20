"""Replies by rule. With the first of each choice they are the templates: the baseline, and the fallback.

With random choices they are the written targets, for what the corpus lacks.
"""

from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter

from service.dialogue.acts import Move
from service.wording.fluency import ADJECTIVES
from service.wording.script import Part, Script
from service.wording.topic import Need, Topic
from service.wording.topics import NAME
from service.wording.usages import CLAIM, STOPS

Choose = Callable[[Sequence[str]], str]
FIRST: Choose = itemgetter(0)

_ROUTE = ("origin", "destination", "date", "time")
_PER_SENTENCE = 3
_TIE = "~"
_QUESTIONS = {
    "which_origin": ("where will you be departing from", "where are you leaving from"),
    "which_destination": ("where are you going", "what is your destination", "where would you like to go"),
    "which_departs": ("what time would you like to leave", "when do you want to leave"),
    "which_arrives": ("what time would you like to arrive", "when do you need to arrive"),
    "either_time": ("what time would you like to leave or arrive", "when do you need to leave or arrive"),
    "which_date": ("what day would you like", "which day is it for"),
    "which_time": ("what time would you like", "what time should it be for"),
    "which_person": ("what name should i put it under", "what name is it for"),
    "many_party": ("{} is it for", "{} will it be for"),
    "many_seats": ("{} do you need", "{} would you like"),
    "many_nights": ("{} would you like", "{} will you be staying"),
    "which_flag": ("do you need {}", "would you like {}"),
    "which_contact": ("what is your {}", "what {} should i use"),
}
_FIELD_QUESTIONS = ("what {} would you like", "do you have a particular {} in mind", "which {} do you prefer")
_SHORT_QUESTIONS = {
    "which_date": "what day",
    "which_time": "what time",
    "many_party": "for {}",
    "many_nights": "for {}",
}


def plain(script: Script) -> list[str]:
    """The first ending and no extras, or the first extra where a question needs one."""
    return [token for part in script.routes[0] for token in compose(part)]


def compose(part: Part, chosen: int = 0, choose: Choose = FIRST) -> list[str]:
    """Words the chosen topics; by default, those that the act owes."""
    chosen = chosen or part.owed
    topics = part.among(chosen) if chosen else part.among(part.extras)[:1]
    if part.act.move in (Move.ASK_FIELD, Move.ASK_DETAIL):
        sentences = _questions(part, topics, choose)
    elif part.usage in (Move.OFFER, Move.INFORM):
        sentences = _description(part, topics, choose)
    else:
        sentences = _set_piece(part, topics, choose)
    return [token for sentence in sentences for token in (part.tag, *tokens_of(sentence, part))]


def tokens_of(sentence: str, part: Part) -> list[str]:
    """The sentence's words, with each of the part's set phrases as one token."""
    for words in sorted((token for token in part.options if " " in token), key=len, reverse=True):
        sentence = f" {sentence} ".replace(f" {words} ", f" {words.replace(' ', _TIE)} ")
    return [token.replace(_TIE, " ") for token in sentence.split()]


def _set_piece(part: Part, topics: Sequence[Topic], choose: Choose) -> Iterator[str]:
    if not part.opening or any(topic.need is Need.OPENING for topic in topics):
        usable = [s for s in part.words.sentences if all(w in part.options for w in s.split() if w[0] == "[")]
        sentence = choose(usable)
        yield sentence.replace(CLAIM, choose(part.words.claims)) if CLAIM in sentence else sentence
    later = [topic for topic in topics if topic.need is Need.OWED]
    yield from (f"{choose(list(topic.phrases))} ." for topic in later if not topic.token("is"))
    yield from _labelled([topic for topic in later if topic.token("is")], choose)


def _description(part: Part, topics: Sequence[Topic], choose: Choose) -> Iterator[str]:
    subject = next((topic for topic in topics if topic.need is Need.OPENING), None)
    facts = [topic for topic in topics if topic.fields]
    predicates, labelled = _predicates(facts, choose)
    first, is_named = "it", subject is not None and subject.name == NAME
    if subject and not is_named:
        yield "[best] ."
    elif is_named and predicates and (part.act.move is Move.INFORM or choose(("opener", "", "")) == ""):
        first = "[name]"
    elif is_named and labelled and not predicates and part.act.move is Move.INFORM:
        yield from _labelled(labelled, choose, is_named=True)
        return
    elif is_named and not facts and part.act.move is Move.INFORM and "[name:is]" in part.options:
        yield "the [name:is] ."
    elif is_named:
        yield choose(part.words.sentences)
    for start in range(0, len(predicates), _PER_SENTENCE):
        yield f"{'it' if start else first} {_series(predicates[start : start + _PER_SENTENCE])} ."
    yield from _labelled(labelled, choose)


def _predicates(facts: Sequence[Topic], choose: Choose) -> tuple[list[str], list[Topic]]:
    """What can follow "it", and the topics that need a sentence of their own."""

    def take(form: str, names: Sequence[str]) -> list[str]:
        found = [next((t for t in left if t.name == name and t.token(form)), None) for name in names]
        left[:] = [topic for topic in left if not any(topic is each for each in found)]
        return [str(topic.token(form)) for topic in found if topic]

    left, predicates = list(facts), []
    noun = take("noun", ["category"])
    adjectives = take("adj", ADJECTIVES) if noun or len(left) > 1 else []
    places = take(choose(("with", "town")), ["area"]) + take("with", ["band"])
    if noun or adjectives:
        predicates.append(" ".join(["is a", *adjectives, "[category:noun]", *places]))
    elif places:
        predicates.append(" ".join([choose(("is", "is located")) if "area" in places[0] else "is", *places]))
    if route := take("with", _ROUTE):
        predicates.append(" ".join(["runs", *route]))
    predicates += [str(topic.token("verb")) for topic in left if topic.token("verb")]
    rest = [topic for topic in left if not topic.token("verb")]
    predicates += [f"is {topic.token('with')}" for topic in rest if not topic.token("is")]
    return predicates, [topic for topic in rest if topic.token("is")]


def _labelled(topics: Sequence[Topic], choose: Choose, *, is_named: bool = False) -> Iterator[str]:
    """A long text, and a reference, each get a sentence to themselves."""
    alone = [topic for topic in topics if topic.name in ("text", "reference")]
    rest = [topic for topic in topics if topic.name not in ("text", "reference")]
    groups = [rest[start : start + _PER_SENTENCE] for start in range(0, len(rest), _PER_SENTENCE)]
    for group in (*groups, *([topic] for topic in alone)):
        the = choose(("your", "the")) if group[0].name == "reference" else "the"
        forms = ["of" if is_named else "is", *["is"] * (len(group) - 1)]
        yield _series([f"{the} {topic.token(form)}" for topic, form in zip(group, forms, strict=True)]) + " ."
        is_named = False


def _questions(part: Part, topics: Sequence[Topic], choose: Choose) -> Iterator[str]:
    opening = "".join("[venue] , " for topic in topics if topic.name == "venue")
    asked = [topic for topic in topics if topic.name != "venue"]
    clauses = []
    for position, topic in enumerate(asked):
        ways = _QUESTIONS.get(topic.name, _FIELD_QUESTIONS)
        token = next(iter(topic.phrases))
        ways = tuple(way for way in ways if _is_allowed(way.format(token), part))
        is_short = (
            position and topic.name in _SHORT_QUESTIONS and asked[position - 1].name in _SHORT_QUESTIONS
        )
        clauses.append((_SHORT_QUESTIONS[topic.name] if is_short else choose(ways)).format(token))
    for start in range(0, len(clauses), _PER_SENTENCE):
        yield f"{'and ' if start else opening}{_series(clauses[start : start + _PER_SENTENCE], ' , and ')} ?"


def _is_allowed(words: str, part: Part) -> bool:
    return all(t in part.options or t in part.words.free_words - STOPS for t in tokens_of(words, part))


def _series(items: Sequence[str], conjunction: str = " and ") -> str:
    return conjunction.join(filter(None, (" , ".join(items[:-1]), items[-1])))
