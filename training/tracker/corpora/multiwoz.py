"""MultiWOZ's turns as examples, each dialogue in order."""

import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from random import Random

from service.database import Town
from service.dialogue.acts import Act, Move
from service.dialogue.commands import (
    Ask,
    Book,
    Browse,
    Browsing,
    Change,
    Constrain,
    Give,
    Pick,
    Refer,
    Seek,
    Show,
    Signal,
    Unheld,
)
from service.schema.constraints import exactly
from service.understanding.context import Context
from training.data.corpus import Corpus, Split
from training.data.delexicalise import Delexicalised, Delexicaliser
from training.data.dialogue import Dialogue, Turn
from training.data.lexicon import Lexicon
from training.data.ontology import State
from training.data.reply_acts import ReplyReader, Sentence, acts_of
from training.tracker.corpora import cues
from training.tracker.corpora.following import after_message, after_reply
from training.tracker.corpora.labels import Labels
from training.tracker.corpora.multiwoz_questions import label_questions
from training.tracker.corpora.multiwoz_slots import Slot, slots_of
from training.tracker.corpora.multiwoz_values import ValueLabeller
from training.tracker.corpora.multiwoz_words import Said, find_values
from training.tracker.example import Example, Span

_LATEST_LABEL = 3  # turns
_SEEKING = (
    r"(?:find|need|want|like|about|for|book|also|there|recommend|suggest)\b"
    r"(?: (?!the\b|my|that|this|same|from)[\w']+){0,4} "
)
_RAISES = {
    domain: re.compile(pattern)
    for domain, pattern in {
        "restaurant": _SEEKING + r"(?:restaurants?|(?:place|somewhere)s? to (?:eat|dine))",
        "hotel": _SEEKING + r"(?:hotels?|guest ?houses?|(?:place|somewhere)s? to stay|lodging|accommodation)",
        "attraction": _SEEKING
        + r"(?:attractions?|(?:place|somewhere|thing|something)s? to (?:go|visit|do|see))",
        "train": _SEEKING + r"trains?\b(?! station| id| number)",
        "taxi": r"\btaxi|\bcab\b",
        "hospital": r"hospital",
        "police": r"police",
    }.items()
}
_BROWSING = {
    Browsing.MORE: cues.ANOTHER,
    Browsing.COUNT: re.compile(r"how many(?! stars| minutes| people| nights| tickets)"),
    Browsing.LIST: re.compile(
        r"(?<!the )(?<!your )\blist\b|what (?:are (?:my|the|some) )?(?:options|choices)|names of"
        r"|what are they"
    ),
    Browsing.RECOMMEND: re.compile(
        r"recom+end(?!ed|ation[.!])|suggest(?!ed|ion[.!])|surprise me|your favou?rite"
        r"|you (?:can )?(?:pick|choose|decide)|(?:pick|choose) (?:one|for|any|something)"
        r"|your (?:choice|pick|best)"
        r"|(?:any|either)(?: one| of (?:them|those|these|the \w+)(?: \w+)?) (?:is|will|would|are)"
    ),
}
_ORDINAL = re.compile(r"\bthe (first|second|third|last|latter|former)\b(?! (?:train|thing))")
_POSITIONS = {"first": 0, "former": 0, "second": 1, "third": 2, "last": -1, "latter": -1}
_TRAIN_ID = re.compile(r"\btr ?(\d{4})")
_REFERENCE = re.compile(r"\bref(?:er+[ae]nce|rence)?\b|(?:confirmation|booking|reservation) (?:num|code|#)")
_BESIDE = re.compile(r"\b(?:near|close to|as|by|from|to|than|not|besides|of) (?:the )?$")


@dataclass(frozen=True, slots=True)
class Recorded:
    """A turn. Its commands are whole enough to replay: one that the words may not bear out is unlabelled."""

    example: Example
    turn: Turn
    reply: Delexicalised
    sentences: tuple[Sentence, ...]
    is_placed: bool  # false if nothing could be made of the message, and its `REMARK` only fills the gap

    @property
    def acts(self) -> tuple[Act, ...]:
        return acts_of(self.sentences)


def now(dialogue: Dialogue) -> datetime:
    """The corpus has no dates, so each dialogue is given a morning of its own."""
    return datetime(2024, 1, 1, 8) + timedelta(zlib.crc32(dialogue.id.encode()) % 1000)


class MultiWoz:
    def __init__(self, corpus: Corpus, town: Town) -> None:
        self._corpus, self._town = corpus, town
        self._lexicon = Lexicon(corpus.database)
        self._delexicaliser = Delexicaliser(corpus.database)
        self._replies = ReplyReader(town)

    def examples(self, split: Split, random: Random) -> Iterator[Example]:
        dialogues = self._corpus.split(split)
        for dialogue in random.sample(dialogues, len(dialogues)):
            yield from (each.example for each in self.turns(dialogue) if each.is_placed)

    def turns(self, dialogue: Dialogue) -> list[Recorded]:
        context, turns = Context(now(dialogue)), []
        for index, reply in enumerate(self._delexicaliser.dialogue(dialogue)):
            turn = dialogue.turns[index]
            labels = self._label(dialogue, index, context)
            if not (is_placed := bool(labels.commands)):
                labels.add(Signal.REMARK)
            context = after_message(context, labels.meanings, self._town)
            sentences = self._replies.read(reply, turn.domain, context, turn.system_acts)
            context = after_reply(context, acts_of(sentences), self._town)
            turns.append(Recorded(labels.example(), turn, reply, sentences, is_placed))
        return turns

    def _label(self, dialogue: Dialogue, index: int, context: Context) -> Labels:
        turn, schema = dialogue.turns[index], self._town.schema
        labels, text = Labels(self._town, context, turn.user), cues.lowered(turn.user)
        before = _flat(dialogue.turns[index - 1].state) if index else {}
        changes = {slot: value for slot, value in _flat(turn.state).items() if before.get(slot) != value}
        raised = {
            domain: found.end()
            for domain, cue in _RAISES.items()
            if domain in dialogue.goal and domain in schema and (found := cue.search(text))
        }
        parts = [part for part in _parts(text, turn, context, raised) if part[0] in schema]
        active = {*raised, *(domain for domain, _ in (*parts, *changes))} & schema.keys()
        said = find_values(text, self._lexicon)

        asked: set[Slot] = set()
        for domain, part in parts:
            wanted = dialogue.goal[domain].requests if domain in dialogue.goal else ()
            asked |= label_questions(labels, domain, part, said, turn, wanted)
        said = self._label_rows(labels, said, active)
        ValueLabeller(labels, said, asked).label(changes, _confirmed(dialogue, index, active))
        cues.add_courtesies(labels)
        if parts:
            _label_booking(labels, turn, parts[0][0], raised)
            _label_browsing(labels, parts[0][0])
        for domain, position in raised.items():
            labels.seek(domain, position)
        _label_answer(labels, turn is dialogue.turns[-1])

        if turn.domain != context.domain and not labels.has(Ask, Book, Constrain, Give, Refer, Seek):
            labels.doubt(Seek)
        if text.count("?") > labels.has(Ask, Book, Browse, Constrain, Give, Refer, Seek, Show):
            labels.doubt(Ask, Unheld)
        if active & {"police", "hospital"}:
            labels.doubt(Signal.EMERGENCY, Signal.REMARK, Signal.HELP, Unheld)
        return labels

    def _label_rows(self, labels: Labels, said: Sequence[Said], active: set[str]) -> list[Said]:
        """Labels the rows that the message names or picks, and returns the values that are left."""
        text, context, left = cues.lowered(labels.text), labels.context, []
        for each in said:
            row = self._replies.venue(each.values[0]) if each.kind == "name" else None
            timed = [
                train
                for train in context.listed
                if each.kind == "time" and each.values[:1] in map(train.facts.get, ("leaveat", "arriveby"))
            ]
            if row and "taxi" not in active and not _BESIDE.search(text[: each.span[0]]):
                labels.add(Constrain(row.domain, "name", exactly(row.name)), each.span)
            elif timed and active == {"train"} and text[: each.span[0]].endswith(("the ", "at ")):
                labels.add(Pick("train", timed[0].key), each.span)
            else:
                left.append(each)
        if (found := _TRAIN_ID.search(text)) and "train" in active:
            labels.doubt(("train", "trainid"))
            for row in self._replies.journeys("trainid", f"tr{found[1]}", context):
                if row in context.listed:
                    labels.add(Pick("train", row.key), found.span())
        elif (found := _ORDINAL.search(text)) and _POSITIONS[found[1]] < len(context.listed) > 1:
            row = context.listed[_POSITIONS[found[1]]]
            if row.domain in active and not labels.has(Pick, Constrain):
                labels.add(Pick(row.domain, row.key), found.span(1))
        if context.listed and context.listed[0].domain not in context.focus and "one" in text.split():
            labels.doubt(Pick)
        return left


def _flat(state: State) -> dict[Slot, str]:
    return {(domain, slot): value for domain, slots in state.items() for slot, value in slots.items()}


def _confirmed(dialogue: Dialogue, index: int, domains: set[str]) -> dict[Slot, list[str]]:
    """The values that the user is known to have wanted around this turn."""
    sources = [turn.state for turn in dialogue.turns[index : index + _LATEST_LABEL + 1]]
    for domain, goal in dialogue.goal.items():
        sources += ({domain: part} for part in (goal.info, goal.fail_info, goal.book, goal.fail_book))
    return {
        (domain, slot): sorted({state[domain][slot] for state in sources if slot in state.get(domain, ())})
        for domain in sorted(domains, key=lambda domain: (domain != dialogue.turns[index].domain, domain))
        for slot in slots_of(domain)
    }


def _parts(text: str, turn: Turn, context: Context, raised: Mapping[str, int]) -> list[tuple[str, Span]]:
    """The message, cut at the sentence in which it turns to a new domain. The newer part is first."""
    for domain, position in raised.items():
        if context.domain and domain != context.domain:
            cut, _ = cues.sentence_around(text, position)
            return [(domain, (cut, len(text))), *([(context.domain, (0, cut))] if cut else [])]
    topic = turn.domain if turn.domain != "general" else context.domain or next(iter(raised), None)
    return [(topic, (0, len(text)))] if topic else []


def _label_booking(labels: Labels, turn: Turn, domain: str, raised: Mapping[str, int]) -> None:
    text, context = cues.lowered(labels.text), labels.context
    is_offered = any(act.move is Move.ASK_BOOK for act in context.said)
    booked = {booking.domain for booking in context.bookings}
    refusal = cues.NOT_NOW.search(text)
    if refusal and (is_offered or cues.MAY_BOOK.search(text)) and not labels.has(Give):
        labels.add(Signal.DECLINE, at=refusal.start())
    elif order := cues.BOOKS.search(text):
        given = [command.domain for command in labels.commands if isinstance(command, Give)]
        is_earlier = order.start() < cues.sentence_around(text, raised.get(domain, 0))[0]
        target = context.domain if is_earlier and context.domain else (given or [domain])[0]
        if labels.town.schema[target].details and target not in booked and not refusal:
            labels.add(Book(target), at=order.start())
        else:
            labels.doubt(Book)
    elif cues.MAY_BOOK.search(_REFERENCE.sub("", text)) and context.domain not in booked:
        labels.doubt(Book)
    if "taxi" in raised and "taxi" not in booked and context.filling != "taxi" and not refusal:
        labels.add(Book("taxi"), at=raised["taxi"])
    elif "taxi" in raised or (domain == "taxi" != context.domain):
        labels.doubt(Book)
    if refusal or (is_offered and cues.NO.search(text)):
        labels.doubt(Signal.DECLINE)
    if any(isinstance(command, Give) and command.domain in booked for command in labels.commands):
        labels.doubt(Change, *((Constrain,) if "change" in text else ()))
    if (found := _REFERENCE.search(text)) and not labels.has(Book, Give):
        if domain in booked and context.filling is None and "thank" not in text[: found.start()][-20:]:
            labels.add(Show(), at=found.start())
        else:
            labels.doubt(Show, Book)


def _label_browsing(labels: Labels, domain: str) -> None:
    text = cues.lowered(labels.text)
    for how, cue in _BROWSING.items() if domain != "taxi" else ():
        if (found := cue.search(text)) and (how is not Browsing.MORE or domain in labels.context.focus):
            labels.add(Browse(domain, how), at=found.start())
            return


def _label_answer(labels: Labels, is_last: bool) -> None:
    text = cues.lowered(labels.text)
    if (bye := cues.BYE.search(text)) and not labels.has(Ask, Book, Constrain, Give, Refer, Seek, Show):
        labels.add(Signal.BYE, at=bye.start())
    elif bye or is_last:
        labels.doubt(Signal.BYE)
    for signal, cue in ((Signal.NO, cues.NO), (Signal.YES, cues.YES)) if labels.context.domain else ():
        if found := cue.search(text):
            labels.add(signal, at=found.start())
            break
