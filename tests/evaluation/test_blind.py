"""The judge is handed commands, right and wrong, so these tests need no tracker."""

from dataclasses import replace

import pytest

from service.dialogue import commands as c
from service.dialogue.commands import Browsing, Signal
from service.errors import ConciergeError
from service.schema import Between, NoneOf
from tests.dialogue.talk import give, want
from training.evaluation.blind.cases import read_clauses, read_set
from training.evaluation.blind.commands import blind
from training.evaluation.blind.judge import judge
from training.evaluation.blind.situations import NOW, set_up
from training.evaluation.blind.turn import Turn

R = "restaurant"
TABLE = 'restaurant "Forno Rosso" date=2027-03-12 time=19:00'
READ_BACK, BOOKED = f"readback {TABLE} people=4", f"booked {TABLE} people=4"
TWO_BOOKED = f'{BOOKED} ; booked hotel "Milestone Inn" date=2027-03-12 stay=2 people=2'
OFFERED = 'offered restaurant "Forno Rosso" food=italian'
LISTED = 'listed restaurant "Forno Rosso" "Jade Lantern"'
TRAIN = "offered train departure=cambridge destination=ely date=2027-03-11 leaveat>=09:00"
TAXI = 'booked taxi departure="Forno Rosso" destination="Milestone Inn" leaveat=22:00'
CHANGE_READ_BACK = f'{BOOKED} ; readback-change "Forno Rosso" people=5'
FIVE, EIGHT, SATURDAY = give(R, people="5"), give(R, time="20:00"), give(R, date="2027-03-13")
ROOM_ORDERED = [
    *want("hotel", name="milestone inn"),
    c.Book("hotel"),
    *give("hotel", date="2027-03-12", stay="2", people="2"),
]
LATER, EARLIER = ([c.Sort("train", "leaveat", is_later, is_relative=True)] for is_later in (True, False))
UNHELD = [c.Unheld(R, "is it haunted", is_question=True)]


@pytest.fixture
def turn_of(understanding_agent):
    agent = replace(understanding_agent, fixed_now=NOW)

    def play(situation, commands):
        session = set_up(situation, agent)
        message = session.message("")
        return Turn(message.state, agent.situation(message), session.send("", commands))

    return play


def faults(outcome, turn):
    return judge([read_clauses(each, turn.situation.town) for each in outcome.split(" / ")], turn).faults


@pytest.mark.parametrize(
    ("situation", "outcome", "right", "wrong"),
    [
        (READ_BACK, "done", [Signal.YES], [Signal.YES, Signal.UNSURE]),
        (READ_BACK, "dropped", [Signal.NO], [Signal.REPEAT]),
        (READ_BACK, "undone", [Signal.UNCLEAR], [Signal.YES]),
        (READ_BACK, "undone", [Signal.YES, *SATURDAY], [Signal.YES]),
        (READ_BACK, "undone", SATURDAY, [Signal.NO, *ROOM_ORDERED]),
        (READ_BACK, "dropped", [Signal.NO], SATURDAY),
        (CHANGE_READ_BACK, "undone", SATURDAY, [Signal.NO, c.Cancel(c.Which(R))]),
        (READ_BACK, f"book {TABLE} people=5", FIVE, EIGHT),
        (READ_BACK, "book restaurant time=19:00", FIVE, [Signal.YES]),
        (f"filling {TABLE} asks=people", "asks people", [Signal.UNCLEAR], FIVE),
        (OFFERED, 'book restaurant "Forno Rosso" people=5', FIVE, want(R, name="jade lantern") + FIVE),
        (BOOKED, 'change "Forno Rosso" people=5', [c.Change(), *FIVE], [c.Change(), *FIVE, *EIGHT]),
        (BOOKED, 'change "Forno Rosso"', [c.Change()], [c.Show()]),
        (TWO_BOOKED, 'cancel "Forno Rosso"', [c.Cancel(c.Which(R))], [c.Cancel(c.Which(is_all=True))]),
        (f'{BOOKED} ; readback-cancel "Forno Rosso"', "done", [Signal.YES], [Signal.NO]),
        (CHANGE_READ_BACK, "dropped", [Signal.NO], [Signal.YES]),
        (TWO_BOOKED, "which", [c.Cancel()], [c.Show()]),
        (TWO_BOOKED, "shows", [c.Show()], [c.Cancel()]),
        (BOOKED, "nothing", [Signal.THANK], want(R, food="thai")),
        ("fresh", "nothing / offtopic", [Signal.OFF_TOPIC], [Signal.UNCLEAR]),
        (
            "asked restaurant area food=italian",
            "search restaurant food=italian area=north",
            want(R, area="north"),
            want(R, area="north", pricerange="cheap"),
        ),
        (
            "fresh",
            "search restaurant pricerange=cheap,moderate",
            [c.Constrain(R, "pricerange", NoneOf(("expensive",)))],
            want(R, pricerange="cheap"),
        ),
        (
            "fresh",
            "search train leaveat>=09:00",
            [c.Constrain("train", "leaveat", Between("09:00"))],
            [c.Constrain("train", "leaveat", Between("09:01"))],
        ),
        ("nomatch restaurant food=martian", "search restaurant food=thai", want(R, food="thai"), [Signal.NO]),
        (TRAIN, "best train leaveat high", LATER, EARLIER),
        (TRAIN, "best train leaveat low", EARLIER, LATER),
        (LISTED, 'about "Jade Lantern"', want(R, name="jade lantern"), want(R, name="forno rosso")),
        (OFFERED, "tells phone", [c.Ask(R, "phone")], [c.Ask(R, "address")]),
        (OFFERED, "tells phone", [c.Ask(R, "phone")], [*want(R, food="thai"), c.Ask(R, "phone")]),
        (TAXI, "tells car", [c.Ask("taxi", "car")], [Signal.THANK]),
        (OFFERED, "other", [c.Browse(R, Browsing.MORE)], [c.Ask(R, "phone")]),
        (OFFERED, "admits", UNHELD, [c.Ask(R, "phone")]),
        ("fresh", "person", [Signal.PERSON], [Signal.EMERGENCY]),
        ("fresh", "emergency", [Signal.EMERGENCY], [Signal.PERSON]),
        (READ_BACK, "undone", [Signal.NO], [Signal.EMERGENCY]),
    ],
)
def test_an_outcome_holds_for_the_right_reading_only(turn_of, situation, outcome, right, wrong):
    assert faults(outcome, turn_of(situation, right)) == ()
    assert faults(outcome, turn_of(situation, wrong)) != ()


@pytest.mark.parametrize("outcome", ['note "window"', "total", "times"])
def test_a_bare_read_back_has_no_note_total_or_times(turn_of, outcome):
    assert f"no {outcome.split()[0]}" in faults(outcome, turn_of(READ_BACK, [Signal.REPEAT]))


@pytest.mark.parametrize(
    "situation",
    [
        'offered restaurant "Nowhere"',
        'offered restaurant "Forno Rosso" food=thai',
        "asked restaurant area colour=red",
        f"readback {TABLE}",
        f"readback {TABLE} people=4 date=2027-03-01",
        'readback-cancel "Forno Rosso"',
    ],
)
def test_a_situation_that_cannot_be_is_refused(turn_of, situation):
    with pytest.raises(ConciergeError):
        turn_of(situation, [Signal.YES])


def test_a_malformed_case_is_refused_with_its_place(tmp_path):
    (tmp_path / "dev").mkdir()
    (tmp_path / "dev" / "a.txt").write_text("@ fresh\nyes | sure\n")
    with pytest.raises(ConciergeError, match=r"dev/a\.txt:2"):
        list(read_set("dev", tmp_path))


@pytest.mark.parametrize("sets", [["test"], ["dev", "consent"]])
def test_only_devs_failures_are_printed(sets):
    with pytest.raises(ConciergeError, match="dev sets alone"):
        blind(sets, failures=True)
