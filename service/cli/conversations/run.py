"""Holds a script's conversations with an agent. Nothing is stored, and no operator's system is called."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from service.agent.agent import Agent
from service.agent.session import Session
from service.agent.turn import Outcome
from service.cli.conversations.differences import differences
from service.cli.conversations.script import ConversationFile, ScriptedTurn
from service.contract import views
from service.dialogue.state import State
from service.engine.restart import obeying_restart
from service.store.records import Entry


@dataclass(frozen=True, slots=True)
class Failure:
    title: str
    transcript: Sequence[tuple[str, str]]  # up to the step that failed
    differences: Sequence[str]

    def __str__(self) -> str:
        exchanges = (f"  > {message}\n    {reply}" for message, reply in self.transcript)
        return "\n".join((f"FAILED {self.title}", *exchanges, *(f"  ! {each}" for each in self.differences)))


def run_script(script: ConversationFile, agent: Agent, model: str) -> Iterator[Failure]:
    agent = replace(agent, fixed_now=script.now or agent.fixed_now, has_operator=False)
    failures = (_hold(title, steps, agent, model) for title, steps in script.conversations.items())
    return filter(None, failures)


def _hold(title: str, steps: Sequence[ScriptedTurn], agent: Agent, model: str) -> Failure | None:
    session, transcript = Session(agent, model), []
    for step in steps:
        text = step.say.replace("{reference}", next(reversed(session.bookings), ""))
        session.state = State() if step.new_session else session.state
        outcome = session.take(obeying_restart(session.message(text)))
        transcript.append((text, outcome.reply.text))
        if found := list(differences(step, _answer(outcome, session))):
            return Failure(title, transcript, found)
    return None


def _answer(outcome: Outcome, session: Session) -> dict[str, Any]:
    entries = {reference: Entry(booking, owner="") for reference, booking in session.bookings.items()}
    turn = views.turn("test", session.model, outcome, entries, session.agent.town)
    standing = [
        views.booking(entry).model_dump(mode="json") for entry in entries.values() if entry.booking.stands
    ]
    return turn.model_dump(mode="json") | {
        "standing": standing,
        "does": [act.move for act in outcome.reply.acts],
    }
