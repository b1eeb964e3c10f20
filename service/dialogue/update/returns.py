"""Keeps the way back in step with the way there, while neither is booked."""

from msgspec.structs import replace

from service.dialogue.search import route
from service.dialogue.situation import Situation
from service.dialogue.state import Draft, State
from service.schema import Constraint, Domain, Role
from service.schema.slots import ENDS


def with_returns(state: State, before: State, situation: Situation) -> State:
    """What the user has said of the way back itself is left as it is."""
    for back in (each for each in state.all_drafts if each.reverses):
        domain, outward = situation.town.schema[back.domain], Draft(back.domain, place=back.reverses)
        old, new = (_reversed(domain, outward, each, situation) for each in (before, state))
        frame = state.frame_of(back)
        moved = {
            key: each
            for key, each in new.items()
            if each != old.get(key) and frame.constraints.get(key) == old.get(key)
        }
        if moved:
            state = state.with_frame_of(
                back, replace(frame, constraints=frame.constraints | moved, focus=None)
            )
    return state


def _reversed(domain: Domain, outward: Draft, state: State, situation: Situation) -> dict[str, Constraint]:
    draft = next(filter(outward.is_same, state.all_drafts), None)
    held = state.frame_of(draft).constraints if draft else {}
    held = held | route(domain, held, situation.town)
    ends, days = domain.keys(*ENDS), domain.keys(Role.DATE)
    pairs = zip((*ends, *days), (*reversed(ends), *days), strict=True)
    return {key: held[source] for key, source in pairs if source in held}
