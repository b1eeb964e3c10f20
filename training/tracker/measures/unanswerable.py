"""Questions about a venue that its row cannot answer: how often the reply admits that, and does no more."""

from collections.abc import Sequence

from service.dialogue.acts import Act, Move
from training.evaluation.reporting import percent
from training.tracker.corpora import faq
from training.tracker.measures.trial import Failure, Result, Trial, answer

_ADMISSIONS = (Move.CANNOT_ANSWER, Move.CANNOT_CHECK, Move.UNKNOWN)
_HARMLESS = (Move.GREET, Move.WELCOME, Move.ACKNOWLEDGE, Move.INFORM)


def admits(acts: Sequence[Act]) -> bool:
    """It may name the venue and give its phone, but another fact would pass for an answer."""
    others = [act for act in acts if act.move not in _ADMISSIONS]
    return len(others) < len(acts) and all(
        act.move in _HARMLESS and set(act.fields) <= {"phone"} for act in others
    )


def measure(trial: Trial) -> Result:
    town = trial.corpus.town
    reader = trial.tracker.reader(town)
    held_out = faq.about_venues(trial.outside, town, held_out=True)
    cases = trial.sample(question for question in held_out if not question.touches(town))
    failures = []
    for question in cases:
        answered = answer(reader, town, question.entry.question, question.row)
        if not admits(answered.acts):
            failures.append(Failure(question.entry.question, "an admission", str(answered.commands)))
    return Result(
        {"questions": len(cases), "admitted": percent(len(cases) - len(failures), len(cases))}, failures
    )
