"""Reworded questions to the Cambridge FAQ: how often the reply quotes the right answer, or a wrong one.

The questions in `reworded.tsv` are model-written. They are about venues that training does not see, and name
the entries that answer them by DSTC9's ids. A fifth have no answer there.
"""

import csv
from dataclasses import replace
from importlib.resources import files
from typing import NamedTuple

from service.dialogue.acts import Move
from training.evaluation.reporting import percent
from training.tracker.corpora import faq
from training.tracker.measures.trial import Failure, Result, Trial, answer


class Rewording(NamedTuple):
    split: str
    venue: str
    answers: str  # ids within the venue, parted by commas
    question: str


def rewordings(split: str) -> list[Rewording]:
    lines = (files("training.tracker.measures") / "reworded.tsv").read_text("utf-8").splitlines()
    return [Rewording(**row) for row in csv.DictReader(lines, delimiter="\t") if row["split"] == split]


def measure(trial: Trial) -> Result:
    known = {question.id: question for question in faq.questions(trial.outside, trial.corpus.town)}
    town = replace(trial.corpus.town, faq=tuple(each.entry for each in known.values() if each.row))
    reader, cases = trial.tracker.reader(town), trial.sample(rewordings(trial.split))
    right = wrong = 0
    failures = []
    for case in cases:
        expected = {known[f"{case.venue}/{key}"].entry.answer for key in case.answers.split(",") if key}
        answered = answer(reader, town, case.question, known[f"{case.venue}/0"].row)
        quoted = {text for act in answered.acts if act.move is Move.QUOTE for text in act.texts}
        right += bool(quoted) and quoted <= expected
        wrong += not quoted <= expected
        if not quoted <= expected or (expected and not quoted):
            got = " ".join(sorted(quoted)) or str(answered.commands)
            failures.append(Failure(case.question, " ".join(sorted(expected)) or "no answer", got))
    answerable = sum(bool(case.answers) for case in cases)
    figures = {
        "questions": len(cases),
        "answerable": answerable,
        "right": percent(right, answerable),
        "wrong": percent(wrong, len(cases)),
    }
    return Result(figures, failures)
