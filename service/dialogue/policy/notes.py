"""What a reply owes about a note that it does not read back."""

from collections.abc import Iterator

from service.dialogue.acts import Act, Move, Plan
from service.dialogue.commands import Note, Show
from service.dialogue.policy.agenda import Agenda
from service.dialogue.update import Update
from service.schema.details import NOTE


def plan_notes(update: Update, agenda: Agenda) -> Iterator[Plan]:
    shown = [each.request.details.get(NOTE.key, "") for each in agenda.ready]
    kept, left_out = [], []
    for part in update.parts:
        for note in (each for each in part.commands.of(Note) if each.words):
            words, draft = " ".join(note.words.split()), part.state.draft(note.domain or "")
            details = (
                draft.details if draft and draft.changes else part.state.frame(note.domain or "").details
            )
            held = details.get(NOTE.key, "") if note.domain else words[: NOTE.limit]
            if words.casefold() not in held.casefold():
                left_out.append(words)
            elif held not in shown:
                kept.append(words)
    if update.commands.has(Show):  # "did my note get added?"
        waiting = (each.details.get(NOTE.key) for each in update.state.frames.values() if not each.is_booked)
        kept += (each for each in waiting if each and each not in shown and not kept)
    if kept:
        yield Plan((Act(Move.NOTED, texts=tuple(dict.fromkeys(kept))),))
    if left_out:
        yield Plan((Act(Move.LONG_NOTE),))
