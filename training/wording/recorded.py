"""MultiWOZ's dialogues, replayed through the turn's own code. People supply the choices and the words."""

from collections.abc import Iterator, Sequence
from random import Random

from service.database import Town
from service.dialogue.acts import Act, Move
from service.dialogue.policy import decide
from service.dialogue.remember import remember
from service.dialogue.situation import Situation
from service.dialogue.state import State
from service.dialogue.update import update
from service.text import tokenize
from service.wording.check import MOST_EXTRAS
from service.wording.dialect import sentences_of, wording_of
from service.wording.script import Part, Route, Script, scripts_of
from training.data.corpus import Corpus, Split
from training.evaluation.consent import taken_as_given
from training.tracker.corpora.multiwoz import MultiWoz, Recorded, now
from training.wording.examples import Dialogue, Target, Turn, target_of
from training.wording.phrasebook import Phrasebook

# Moves of a person's that stand for one of the plan's.
_ALIKE = {
    Move.OFFER: (Move.INFORM, Move.DONE),
    Move.INFORM: (Move.OFFER, Move.SHARED),
    Move.ASK_BOOK: (Move.ASK_DETAIL,),
    Move.ASK_DETAIL: (Move.ASK_BOOK,),
    Move.ASK_MORE: (Move.ASK_NEED,),
}
_UNMADE_COST = 0.6  # of a move that the person did not make, for each row that it names; one made gains 1
_OTHER_QUESTION_WORTH = 0.3  # where the person asked something, but not that


def replayed(corpus: Corpus, split: Split, phrasebook: Phrasebook, rng: Random) -> Iterator[Dialogue]:
    """Only the training split adds to the phrasebook."""
    town, labeller = corpus.town, MultiWoz(corpus, corpus.town)
    for dialogue in corpus.split(split):
        state, situation, turns = State(), Situation(town, now(dialogue)), []
        is_live = rng.random() < 0.5  # a live history holds the agent's own replies
        for recorded in labeller.turns(dialogue):
            decision = decide(update(state, recorded.example.commands, situation), situation, taken_as_given)
            situation = situation.with_bookings(decision.written)
            state = remember(decision.state, recorded.acts, town)
            scripts = scripts_of(town, decision.plans)
            targets = _targets(town, scripts, recorded, phrasebook, is_noted=split == "train")
            spelt = " ".join(words for target in targets for words in target.spelt).split()
            reply = spelt if is_live and spelt else list(recorded.reply.tokens)
            turns.append(Turn(tokenize(recorded.turn.user), reply, targets, recorded.turn.domain))
        if any(turn.targets for turn in turns):
            yield Dialogue(dialogue.id, turns)


def _targets(
    town: Town, scripts: Sequence[Script], recorded: Recorded, phrasebook: Phrasebook, *, is_noted: bool
) -> list[Target]:
    """None if the person did nothing that the plans allow, for then the reply says nothing of them."""
    if not any(_counterpart(part, recorded.acts) for script in scripts for part in script.parts):
        return []
    sentences, targets = sentences_of(recorded.reply.tokens), []
    for position, script in enumerate(scripts):
        route = max(script.routes, key=lambda route: _likeness(route, recorded))
        if is_noted:
            phrasebook.note_route(script, route)
        tokens, sources = [], []
        for part in route:
            own = phrasebook.completed(part, wording_of(part, sentences), is_noted=is_noted)
            act = _counterpart(part, recorded.acts)
            words, source = own or phrasebook.wording(part, _chosen(part, act) if act else 0)
            tokens += words
            sources.append(source)
        targets.append(target_of(town, script, position, tokens, sources))
    return targets


def _counterpart(part: Part, acts: Sequence[Act]) -> Act | None:
    moves = (part.act.move, *_ALIKE.get(part.act.move, ()))
    return next((act for move in moves for act in acts if act.move is move), None)


def _likeness(route: Route, recorded: Recorded) -> float:
    """A person who only asks to narrow a search is nearer to offering one row than to listing three."""

    def worth(part: Part) -> float:
        if _counterpart(part, recorded.acts):
            return 1
        if part.act.move.is_question and "?" in recorded.reply.tokens:
            return _OTHER_QUESTION_WORTH
        return -_UNMADE_COST * max(1, len(part.act.rows))

    return sum(map(worth, route))


def _chosen(part: Part, act: Act) -> int:
    """The topics that are nearest to what the person spoke of."""
    keys = {*act.fields, *act.details}
    spoken = [1 << position for position, topic in enumerate(part.topics) if keys.intersection(topic.fields)]
    owed = min(part.versions, key=lambda version: ((version ^ sum(spoken)) & part.owed).bit_count())
    extras = [bit for bit in spoken if bit & part.extras]
    return owed + sum(extras[:MOST_EXTRAS])
