"""Seeded searches for a 5xx or a broken promise, against a real server with the real agent."""

import pytest
import schemathesis
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_headers_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from service.contract.problems import Problem
from service.text import placeholder
from tests.api.calls import said, say
from training.data.ontology import PLACEHOLDER_SLOTS

SEEDED = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
CHECKS = (
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_headers_conformance,
    response_schema_conformance,
)
PLACEHOLDERS = [placeholder(slot) for slot in PLACEHOLDER_SLOTS]
FRAGMENTS = [
    *PLACEHOLDERS,
    *(
        "book it",
        "cancel",
        "yes",
        "no",
        "another one",
        "the second one",
        "taxi from",
        "to",
        "for",
        "at",
        "people",
    ),
    *(
        "train",
        "hotel",
        "restaurant",
        "Jade Lantern",
        "Friday",
        "25:61",
        "0",
        "-1",
        "٣",
        "²",
        "9" * 400,
        "5pm",
    ),
    *("<unk>", "<script>alert(1)</script>", "{0}", "%s", "\\", "\x00", "\ufdfa" * 40, "-s", "'", "."),
]
MESSAGES = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=12), min_size=1, max_size=8).map(" ".join)


@pytest.fixture(scope="module")
def document(live):
    return schemathesis.openapi.from_url(f"{live.base_url}/openapi.json")


def test_the_document_is_valid_and_lists_every_problem(document, live):
    document.validate()
    text = live.get("/openapi.json").text
    assert [kind for kind in Problem if kind.document().type not in text] == [Problem.METHOD_NOT_ALLOWED]


@pytest.mark.parametrize(("path", "body"), [("/dialog/a1/turn", "TurnRequest"), ("/bookings", "NewBooking")])
def test_the_example_request_books_a_table(live, path, body):
    (request,) = live.get("/openapi.json").json()["components"]["schemas"][body]["examples"]
    answer = live.post(path, json=request).json()
    assert answer.get("booking", answer)["status"] == "confirmed"


@pytest.mark.parametrize("mode", schemathesis.GenerationMode)
def test_generated_requests_get_documented_answers(document, mode):
    @settings(SEEDED, max_examples=150)
    @given(document.as_strategy(generation_mode=mode))
    def send(case):
        case.call_and_validate(checks=CHECKS)

    send()


@settings(SEEDED, max_examples=60)
@given(st.lists(MESSAGES, min_size=1, max_size=5))
@example(
    ["I want a restaurant called [name]", "serving [phone] food", "a taxi from [reference] to <b>here</b>"]
)
def test_any_text_is_stored_as_it_came_and_never_becomes_a_placeholder(live, texts):
    live.delete("/dialog/fuzz")
    accepted = []
    for text in texts:
        response = say(live, text, "fuzz")
        assert response.status_code in (200, 422), text
        if response.is_success:
            accepted.append(text)
            answer, typed = response.json(), " ".join(accepted).lower()
            # A reply may quote the user, and then their words come back as they were.
            assert [
                each for each in (*PLACEHOLDERS, "<unk>") if each in answer["text"] and each not in typed
            ] == []
            for words in answer["ignored"]:
                assert [each for each in PLACEHOLDERS if each in words and each not in answer["text"]] == []
    assert not accepted or said(live.get("/dialog/fuzz")) == accepted
