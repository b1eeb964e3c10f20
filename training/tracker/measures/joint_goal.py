"""MultiWOZ's joint goal accuracy, with the agent's own state carried through each dialogue.

After each message the recorded reply takes the place of the agent's. It is read with no labels.
"""

from collections.abc import Iterator

from service.dialogue.context import context
from service.dialogue.policy import decide
from service.dialogue.remember import remember
from service.dialogue.situation import Situation
from service.dialogue.state import State
from service.dialogue.summary import plain_state
from service.dialogue.update import update
from service.understanding.tracker import Reader
from training.data import ontology
from training.data.corpus import Corpus
from training.data.delexicalise import Delexicaliser
from training.data.dialogue import Dialogue
from training.data.reply_acts import ReplyReader, acts_of
from training.data.spelling import Speller
from training.evaluation.states import joint_goal_accuracy, slot_f1
from training.tracker.corpora.multiwoz import now
from training.tracker.corpora.multiwoz_slots import slots_of
from training.tracker.measures.trial import Failure, Result, Trial


class Listener:
    def __init__(self, reader: Reader, corpus: Corpus) -> None:
        self._reader, self._town = reader, corpus.town
        self._delexicaliser, self._replies = Delexicaliser(corpus.database), ReplyReader(corpus.town)
        self._speller = Speller(corpus.database)

    def states(self, dialogue: Dialogue) -> Iterator[ontology.State]:
        """After each message, in the corpus's slots and spelling."""
        state, situation = State(), Situation(self._town, now(dialogue), is_consent_given=True)
        for turn in dialogue.turns:
            commands = self._reader.read(turn.user, context(state, situation))
            decision = decide(update(state, commands, situation), situation)
            state, situation = decision.state, situation.with_bookings(decision.written)
            plain = self._respelt(plain_state(state, self._town.schema))
            yield plain
            reply = self._delexicaliser.reply(turn.system, plain, state.domain)
            sentences = self._replies.read(reply, state.domain, context(state, situation))
            state = remember(state, acts_of(sentences), self._town)

    def _respelt(self, state: ontology.State) -> ontology.State:
        return {
            domain: {
                slot: self._speller.value(domain, slot, slots[slot])
                for slot in slots_of(domain)
                if slot in slots
            }
            for domain, slots in state.items()
        }


def measure(trial: Trial) -> Result:
    listener = Listener(trial.tracker.reader(trial.corpus.town), trial.corpus)
    dialogues = trial.sample(trial.corpus.split(trial.split))
    pairs, failures = [], []
    for dialogue in dialogues:
        before: tuple[set[str], set[str]] = set(), set()
        for turn, state in zip(dialogue.turns, listener.states(dialogue), strict=True):
            pairs.append((state, turn.state))
            missed, added = _values(turn.state) - _values(state), _values(state) - _values(turn.state)
            if missed - before[0] or added - before[1]:  # A fault lasts, and is listed where it begins.
                failures.append(
                    Failure(turn.user, str(sorted(missed - before[0])), str(sorted(added - before[1])))
                )
            before = missed, added
    figures = {
        "dialogues": len(dialogues),
        "turns": len(pairs),
        "joint_goal_accuracy": joint_goal_accuracy(pairs),
        "slot_f1": slot_f1(pairs),
    }
    return Result(figures, failures)


def _values(state: ontology.State) -> set[str]:
    return {f"{domain} {slot}={value}" for domain, slots in state.items() for slot, value in slots.items()}
