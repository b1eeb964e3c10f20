"""What the tracker is told of the state: only what the town still has."""

from service.dialogue.acts import Move
from service.dialogue.comparison import FEW
from service.dialogue.situation import Situation
from service.dialogue.state import State
from service.dialogue.update.business import at_business
from service.understanding.context import Context


def context(state: State, situation: Situation) -> Context:
    schema, state = situation.town.schema, at_business(state, situation.town)
    frames = {domain: frame for domain, frame in state.frames.items() if domain in schema}
    drafts = [draft for draft in state.drafts if draft.domain in schema]
    details = {domain: frame.details for domain, frame in frames.items()}
    details |= {draft.domain: details.get(draft.domain, {}) | draft.details for draft in drafts}
    said = [act for act in state.said if act.domain is None or act.domain in schema]
    if state.has_asked(Move.ASK_FIELD):  # the question is what will be answered; the rows stay `listed`
        said = [act for act in said if act.move is not Move.LIST]
    bookings = situation.standing(state)
    offered = state.frame(state.domain or "").offered
    is_one_by_one = len(state.listed) == 1 < len(offered) <= FEW and state.listed[0] in offered
    # A bare "7pm" answers the booking's question, whatever was talked of in between.
    domain = drafts[-1].domain if drafts and state.has_asked(Move.ASK_DETAIL) else state.domain
    return Context(
        now=situation.now,
        domain=domain if domain in schema else None,
        said=said,
        constraints={
            domain: {key: each for key, each in frame.constraints.items() if key in schema[domain].fields}
            for domain, frame in frames.items()
        },
        details=details,
        focus={domain: row for domain, frame in frames.items() if (row := situation.row(frame.focus))},
        listed=[row for key in (offered if is_one_by_one else state.listed) if (row := situation.row(key))],
        offered=offered,
        filling=drafts[-1].domain if drafts else None,
        bookings=bookings,
    )
