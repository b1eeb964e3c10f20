"""A town's only venue is the operator's own business. It is always in focus, and is never searched for."""

from service.database import Town
from service.dialogue import commands as c
from service.dialogue.commands import Command
from service.dialogue.heard import Commands
from service.dialogue.state import State
from service.schema import Anything
from service.schema.constraints import exactly


def at_business(state: State, town: Town) -> State:
    row = town.business
    if row is None or (name := town.schema[row.domain].name) is None:
        return state
    state = state.with_frame(row.domain, constraints={name.key: exactly(row.name)}, focus=row.key)
    return state if state.domain else state.turned_to(row.domain, state.frame(row.domain))


def resolve_business(commands: Commands, town: Town) -> Commands:
    """What would narrow a search asks whether the business is so. Another name is still looked for."""
    if town.business is None:
        return commands
    domain = town.schema[town.business.domain]

    def meant(command: Command) -> Command:
        match command:
            case c.Constrain(domain.key, key, wish) if domain.fields[key] is not domain.name:
                return c.Seek(domain.key) if isinstance(wish, Anything) else c.Ask(domain.key, key, wish)
            case c.Sort(domain.key, key):
                return c.Ask(domain.key, key)
            case c.Browse(domain.key) | c.Compare(domain.key) | c.Either(domain.key):
                return c.Ask(domain.key)
            case c.Unheld(None, words, is_question, answers, fits):
                return c.Unheld(domain.key, words, is_question, answers, fits)
        return command

    return Commands(map(meant, commands))
