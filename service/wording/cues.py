"""What a network is told of its plan. All is by role and kind, so a new field or domain is nothing new."""

from bisect import bisect_right
from collections import Counter

from service.database import Town
from service.dialogue.acts import Move
from service.inference.mdn_rows import MemoryRow
from service.inference.vocabulary import Vocabulary
from service.wording.check import Progress
from service.wording.script import Part, Script
from service.wording.topic import Need

# To be replaced when a cue or a placeholder changes its meaning. A new one only needs `is_trained_on`.
LAYOUT = "c015ab74e04c7aea"

_COUNT_BANDS = (1, 2, 3, 4, 6, 11, 26)
_NEEDS = {Need.OPTIONAL: "may", Need.OWED: "owes", Need.OPENING: "opens"}


def is_trained_on(vocabulary: Vocabulary, script: Script) -> bool:
    """Whether a network knows each act of the plan, and a way to put all that the act owes."""
    return all(
        f"in:{part.usage}" in vocabulary
        and all(any(token in vocabulary for token in topic.phrases) for topic in part.among(part.owed))
        for part in script.parts
    )


def plan_cues(town: Town, script: Script, position: int) -> list[str]:
    """What bears on the choice of ending. `position` is the plan's in the reply."""
    plan, cues = script.plan, ["plan:later" if position else "plan:first"]
    if plan.matches is not None:
        cues.append(f"matches:{bisect_right(_COUNT_BANDS, plan.matches)}")
    domain = town.schema.get(plan.domain or "")
    if domain:
        cues += [f"shape:{domain.shape}", *(f"books:{detail.role}" for detail in domain.details.values())]
    for part in script.parts:
        cues.append(f"can:{part.usage}")
        if part.act.move is Move.ASK_FIELD:
            cues += [f"can:{topic.name}" for topic in part.topics]
        if domain and part.act.domain == domain.key:
            cues += [f"wanted:{domain.fields[key].role}" for key in part.act.wanted]
    return list(dict.fromkeys(cues))


def step_cues(progress: Progress) -> list[str]:
    """Which act is being worded, what it has yet to say, and what can follow it."""
    cues = list(dict.fromkeys(f"next:{route[0].usage if route else 'end'}" for route in progress.routes))
    if part := progress.part:
        cues += [f"in:{part.usage}", *(f"{_NEEDS[t.need]}:{t.name}" for t in part.among(~progress.said))]
        if part.owed & progress.said in part.versions:
            cues.append("act:complete")
        if extras := (part.extras & progress.said).bit_count():
            cues.append(f"extras:{min(extras, 3)}")
    return cues


def memory_facts(script: Script) -> list[MemoryRow]:
    """A row of MDN's knowledge base for each topic of each part, in order."""
    rows: list[MemoryRow] = []
    for part in script.parts:
        seen: Counter[str] = Counter()
        for topic in part.topics:
            rows.append(
                (f"${topic.name}", f"$in:{part.usage}", f"${_NEEDS[topic.need]}", f"$nth{seen[topic.name]}")
            )
            seen[topic.name] += 1
    return rows


def fact_row(script: Script, part: Part, topic: int) -> int:
    return sum(len(each.topics) for each in script.parts[: script.parts.index(part)]) + topic
