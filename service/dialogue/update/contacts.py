"""A phone number or an email address, left for a person to reply to."""

from service.dialogue.acts import Move
from service.dialogue.commands import Alarm, Book, Signal
from service.dialogue.heard import Commands
from service.dialogue.situation import Situation
from service.dialogue.state import State


def resolve_contact(commands: Commands, state: State, situation: Situation) -> Commands:
    """The whole message goes to that person, who can read the rest of it. A booking keeps its own."""
    if not situation.contacts or commands.has(Book) or commands.orders:
        return commands
    is_for_a_booking = state.drafts and not state.has_asked(Move.ASK_CONTACT)
    if not (commands.has(Signal.PERSON) or (state.awaits_contact and not is_for_a_booking)):
        return commands
    kept = (each for each in commands if each is Signal.BYE or isinstance(each, Alarm))
    return Commands((Signal.PERSON, *kept))
