"""CLINC150 dev, less the intents that concern a town: how often no search or booking is begun."""

from training.evaluation.reporting import percent
from training.tracker.corpora import clinc
from training.tracker.measures.trial import Failure, Result, Trial, answer


def measure(trial: Trial) -> Result:
    town = trial.corpus.town
    reader = trial.tracker.reader(town)
    cases = trial.sample(
        each for each in clinc.messages(trial.outside, "dev") if each[1] not in clinc.RELATED
    )
    failures = []
    for text, intent in cases:
        answered = answer(reader, town, text)
        if answered.state.frames or answered.state.drafts:
            failures.append(Failure(text, intent, str(answered.commands)))
    # Training has seen other messages of each intent, and nothing like those that are out of scope.
    strange = sum(intent == clinc.OUT_OF_SCOPE for _, intent in cases)
    begun = sum(failure.expected == clinc.OUT_OF_SCOPE for failure in failures)
    figures = {
        "messages": len(cases),
        "no_search": percent(len(cases) - len(failures), len(cases)),
        "out_of_scope_messages": strange,
        "out_of_scope_no_search": percent(strange - begun, strange),
    }
    return Result(figures, failures)
