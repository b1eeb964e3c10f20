"""MultiWOZ's joint goal accuracy, with the agent's own state carried through each dialogue.

After each message the recorded reply takes the place of the agent's. It is read with no labels.
"""

from service.agent.agent import Agent
from service.wording import TEMPLATES, Writer
from training.data import ontology
from training.data.spelling import Speller
from training.evaluation.recorded import play
from training.evaluation.states import joint_goal_accuracy, slot_f1
from training.tracker.measures.trial import Failure, Result, Trial


def measure(trial: Trial) -> Result:
    town, database = trial.corpus.town, trial.corpus.database
    agent = Agent(town, trial.tracker, trial.tracker.reader(town), Writer({}, "cpu"), {}, "cpu")
    speller, dialogues = Speller(database), trial.sample(trial.corpus.split(trial.split))
    pairs, failures = [], []
    before: dict[str, tuple[set[str], set[str]]] = {}
    for played in play(agent, TEMPLATES, dialogues, database):
        turn, (missed_before, added_before) = played.turn, before.get(played.dialogue, (set(), set()))
        state = {
            domain: {slot: speller.value(domain, slot, value) for slot, value in slots.items()}
            for domain, slots in played.state.items()
        }
        pairs.append((state, turn.state))
        missed, added = _values(turn.state) - _values(state), _values(state) - _values(turn.state)
        if missed - missed_before or added - added_before:  # A fault lasts, and is listed where it begins.
            failures.append(
                Failure(turn.user, str(sorted(missed - missed_before)), str(sorted(added - added_before)))
            )
        before[played.dialogue] = missed, added
    figures = {
        "dialogues": len(dialogues),
        "turns": len(pairs),
        "joint_goal_accuracy": joint_goal_accuracy(pairs),
        "without_names": joint_goal_accuracy((_nameless(ours), _nameless(gold)) for ours, gold in pairs),
        "slot_f1": slot_f1(pairs),
    }
    return Result(figures, failures)


def _nameless(state: ontology.State) -> ontology.State:
    """The corpus adds a venue that was offered to the state about half the times that the user takes it."""
    return {domain: {k: v for k, v in slots.items() if k != "name"} for domain, slots in state.items()}


def _values(state: ontology.State) -> set[str]:
    return {f"{domain} {slot}={value}" for domain, slots in state.items() for slot, value in slots.items()}
