"""What holds of every turn, whatever the commands and whichever endings a model chooses."""

import random
from collections import Counter
from itertools import groupby

import msgspec
import pytest

from service.booking import lifecycle
from service.dialogue.commands import Ask, Book, Cancel, Constrain, Give, Pick, Signal, Then, Unheld
from service.dialogue.state import MAX_PARKED, State
from service.schema.constraints import exactly
from tests.dialogue.random_commands import random_message
from tests.dialogue.talk import Talk

CONVERSATIONS, TURNS = 100, 25


@pytest.fixture(scope="module", params=[False, True], ids=["records", "operator"])
def turns(request):
    """Two sessions of one owner take turns at random. Each item is what stood before a turn, and after it."""
    played = []
    for seed in range(CONVERSATIONS):
        rng, bookings = random.Random(seed), {}
        sessions = [Talk(bookings=bookings, has_operator=request.param) for _ in range(2)]
        for _ in range(TURNS):
            talk = sessions[rng.random() < 0.15]
            message, before, held = random_message(rng, talk), talk.state, dict(bookings)
            talk.say(message, choose=rng.choice)
            played.append((message, before, held, talk.decision, talk.acts, talk.state, talk.situation))
            for booking in list(bookings.values()):
                if booking.unsettled and rng.random() < 0.6:
                    refused = lifecycle.refuse(booking, [{"people": "1"}][: rng.randrange(2)])
                    bookings[booking.reference] = rng.choice(
                        (lifecycle.accept(booking, {}),) * 3 + (refused,)
                    )
    return played


def is_yes(message, request):
    says_yes = Signal.YES in message or any(
        isinstance(command, Cancel if request.action == "cancel" else Book) for command in message
    )
    first, *later = [list(run) for is_then, run in groupby(message, lambda e: e == Then()) if not is_then]
    rest = (e for run in later for e in run if e != Signal.UNSURE or not is_apart(run, request))
    return says_yes and not has_doubt([*first, *rest])


def is_apart(run, request):
    """As the manual has it, to be unsure of a later request counts only if that could be a correction."""
    kinds = [getattr(each, "domain", None) for each in run if not isinstance(each, Signal)]
    return any(isinstance(each, Book) for each in run) or (any(kinds) and request.domain not in kinds)


def has_doubt(message):
    doubts = (Signal.NO, Signal.DECLINE, Signal.NEVER_MIND, Signal.UNSURE, Signal.UNCLEAR, Signal.EMERGENCY)
    return any(command in doubts for command in message)


def is_plain_order(message, before, request, schema):
    domain = schema[request.domain]
    given = {command.detail: command.value for command in message if isinstance(command, Give)}
    needed = {
        key for key, field in domain.details.items() if key in request.details and not field.is_optional
    }
    is_users_choice = (
        request.row is None
        or Constrain(domain.key, domain.name.key, exactly(request.name)) in message
        or Pick(domain.key, request.row) in message
        or {row for act in before.said for row in act.rows} == {request.row}
    )
    is_all_given = needed <= given.keys() and given.items() <= request.details.items()
    is_unmixed = not has_doubt(message) and not any(isinstance(command, Ask | Unheld) for command in message)
    return (
        request.action == "make"
        and Book(domain.key) in message
        and is_all_given
        and is_users_choice
        and is_unmixed
    )


def test_nothing_is_done_but_what_was_read_back_or_plainly_ordered(turns):
    ways = Counter()
    for message, before, held, decision, _, _, situation in turns:
        assert [each.reference for each in decision.written] == [each.reference for each in decision.requests]
        for request, booking in zip(decision.requests, decision.written, strict=True):
            as_heard = (
                msgspec.structs.replace(request, reference=None) if request.action == "make" else request
            )
            if as_heard in before.pending and is_yes(message, request):
                ways[request.action] += 1
            else:
                assert is_plain_order(message, before, request, situation.town.schema), (message, request)
                ways["at once"] += 1
            assert booking.stands == (request.action != "cancel")
            assert booking.request(request.action).details.items() >= request.details.items()
            assert (
                booking.revision - 1
                == request.revision
                == getattr(held.get(booking.reference), "revision", 0)
            )
    assert min(ways[way] for way in ("make", "change", "cancel", "at once")) >= 5, ways


def test_all_that_is_done_is_told(turns):
    for _, _, _, decision, acts, _, _ in turns:
        told = {act.request.reference for act in acts if act.move in ("done", "requested")}
        assert told >= {booking.reference for booking in decision.written}


def test_a_read_back_never_lapses_in_silence(turns):
    for message, before, _, decision, acts, _, _ in turns:
        if before.pending and not decision.written:
            is_called_off = any(act.move in ("dropped", "started_over", "emergency", "gone") for act in acts)
            goes_on = any(act.domain == before.pending[0].domain or act.move == "read_back" for act in acts)
            assert is_called_off or goes_on, (message, acts)


def test_only_the_last_act_asks_and_a_read_back_always_does(turns):
    for message, _, _, _, acts, state, _ in turns:
        assert acts, message
        assert not any(act.move.is_question for act in acts[:-1]), acts
        assert bool(state.pending) == (acts[-1].move == "ask_consent"), acts


def test_no_move_comes_twice_in_a_plan(turns):
    for _, _, _, decision, _, _, _ in turns:
        for plan in decision.plans:
            for ending in plan.endings:
                moves = [act.move for act in (*plan.owed, *ending)]
                assert len(set(moves)) == len(moves), plan


def test_a_row_knows_all_that_is_stated_of_it(turns):
    for _, _, _, _, acts, _, situation in turns:
        for act in acts:
            for row in map(
                situation.row, act.rows if act.move in ("offer", "inform", "list", "shared") else ()
            ):
                assert row.facts.keys() >= set(act.fields), act


def test_no_wish_that_no_field_holds_goes_unmentioned(turns):
    for message, _, _, _, acts, _, _ in turns:
        moves = [act.move for act in acts]
        is_past_the_limit = message.count(Then()) >= MAX_PARKED - 1 and "not_understood" in moves
        if moves != ["emergency"] and not is_past_the_limit:
            texts = {text for act in acts for text in act.texts}
            texts |= {act.request.details.get("note", "") for act in acts if act.request}
            wishes = (command.words for command in message if isinstance(command, Unheld))
            assert all(any(words in text for text in texts) for words in wishes), (message, acts)


def test_the_state_can_be_stored(turns):
    for *_, state, _ in turns[::10]:
        assert msgspec.msgpack.decode(msgspec.msgpack.encode(state), type=State) == state
