import json

import pytest

from service.booking.answers import Accepted, NoAnswerError, Refused, read_answer
from service.booking.record import Action, Request
from service.booking.span import span_of
from tests.dialogue.talk import FRIDAY, NOW, SATURDAY, sample_town

TABLE = Request(Action.MAKE, "restaurant", "jade lantern", {"people": "2", "date": FRIDAY, "time": "18:30"})
JOURNEY = {"departure": "ely", "destination": "cambridge", "leaveat": "23:59", "arriveby": "00:16"}
TRAIN = Request(Action.MAKE, "train", "TR1", {"people": "2", "date": FRIDAY, **JOURNEY})


def read(status, body, request=TABLE):
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    return read_answer(status, data, request, sample_town().schema[request.domain], NOW.date())


@pytest.mark.parametrize("body", [b"", b" \n", b"null", b"OK", {}, {"details": None}, {"id": 7}])
def test_an_answer_needs_no_body(body):
    assert (read(201, body), read(409, body)) == (Accepted({}), Refused(()))


@pytest.mark.parametrize(
    ("status", "body"),
    [
        *((status, {}) for status in (100, 302, 400, 404, 422, 500)),
        *(
            (status, body)
            for status in (200, 409)
            for body in (b"<html>", b"\xff", [], b'{"x":' + b"[" * 30_000)
        ),
        (200, {"details": ["table"]}),
        (200, {"details": {"table": {"number": 1}}}),
        (200, {"details": {"note": "x" * 201}}),
        (200, {"details": {"note": "\x1b[2J"}}),
        (200, {"details": {"=cmd": "1"}}),
        (200, {"details": {f"key{number}": "1" for number in range(17)}}),
        (409, {"alternatives": "later"}),
        (409, {"alternatives": ["20:00"]}),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_what_is_not_the_protocol_settles_nothing(status, body):
    with pytest.raises(NoAnswerError):
        read(status, body)


def test_added_details_are_text_and_never_what_the_user_agreed_to():
    details = {"table": 12, "note": " By the\nwindow ", "seat": None, "time": "21:00", "day": "monday"}
    assert read(200, {"details": details}) == Accepted({"table": "12", "note": "By the window"})
    journey = {"leaveat": "09:00", "destination": "york", "date": SATURDAY, "coach": "C"}
    assert read(200, {"details": journey}, TRAIN) == Accepted({"coach": "C"})


def test_only_alternatives_that_the_user_could_ask_for_are_offered():
    unusable = [
        *({"time": time} for time in ("25:00", "8pm", "18:30", ["20:00"], None)),
        *({"date": day} for day in ("2027-02-30", "2020-01-01")),
        *({"people": people} for people in (0, 21, True)),
        {"time": "20:00", "name": "another place"},
        {},
    ]
    usable = [{"time": "20:00:00", "people": 2}, {"time": "20:00"}, {"date": SATURDAY, "day": "saturday"}]
    expected = Refused(({"time": "20:00"}, {"date": SATURDAY}))
    assert read(409, {"alternatives": unusable + usable}) == expected


def test_a_journey_that_arrives_after_midnight_ends_on_the_next_day():
    span = span_of(TRAIN.details, sample_town().schema["train"])
    assert (span.start.isoformat(), span.end.isoformat()) == (f"{FRIDAY}T23:59:00", f"{SATURDAY}T00:16:00")
