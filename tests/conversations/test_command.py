import pytest
from typer.testing import CliRunner

from service.cli.app import app
from service.cli.conversations.run import run_script
from service.cli.conversations.script import read_script
from service.errors import ConciergeError

BOOK = "Book Jade Lantern for 2 on Friday at 18:30"


@pytest.fixture
def write(tmp_path):
    def write(steps, encoding="utf-8"):
        path = tmp_path / "mine.yaml"
        path.write_text(f"now: 2027-05-03T09:00\nconversations:\n  Mine:\n    - {steps}\n", encoding)
        return path

    return write


@pytest.mark.parametrize(
    ("expected", "difference"),
    [
        ("booking: {details: {time: 18:30, people: 2}}, matches: 1, understood: true, pending: null", None),
        ("booking: {name: Jade*}, ignored: [], says: JADE lantern, does: [done]", None),
        ("matches: 1", "booking: expected null, got {"),
        ("booking: {details: {people: 3}}", "booking.details.people: expected 3, got 2"),
        ("booking: '*', pending: '*'", "pending: expected *, got null"),
        ("booking: '*', entities: []", "entities: expected [], got [{"),
        ("booking: '*', state: {}", "state: expected {}, got {"),
        (
            "booking: '*', standing: [{name: forno rosso}]",
            "standing[1].name: expected forno rosso, got jade lantern",
        ),
        ("booking: '*', says: Sunday", "the reply lacks “Sunday”"),
        ("booking: '*', never_says: Friday", "the reply has “Friday”"),
        ("booking: '*', does: read_back", "does: expected read_back, got done"),
    ],
)
def test_an_answer_is_held_against_what_is_expected(agent, write, expected, difference):
    failures = list(run_script(read_script(write(f"{{say: '{BOOK}', {expected}}}")), agent, "hred"))
    found = [each for failure in failures for each in failure.differences]
    assert [each[: len(difference or "")] for each in found] == ([difference] if difference else [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_value_stays_text_however_the_file_was_saved(write, encoding):
    steps = read_script(write("no\n    - 18:30\n    - café", encoding)).conversations["Mine"]
    assert [step.say for step in steps] == ["no", "18:30", "café"]


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ("{say: hi, macthes: 1}", "Mine: .*macthes"),
        ("{matches: 1}", "Mine: .*say"),
        ("{say: hi", "line 4"),
        ("hi\n  Mine:\n    - hello", "twice"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(write, steps, cause):
    with pytest.raises(ConciergeError, match=cause):
        read_script(write(steps))


def test_the_command_shows_the_conversation_and_the_difference(write):
    result = CliRunner().invoke(app, ["test", str(write(f"{{say: '{BOOK}', booking: {{name: other}}}}"))])
    assert result.exit_code == 1
    assert f"FAILED Mine\n  > {BOOK}\n" in result.output
    assert "! booking.name: expected other, got jade lantern" in result.output
    assert "0 of 1 conversations passed." in result.output


def test_the_command_succeeds_when_all_is_as_expected(write):
    assert CliRunner().invoke(app, ["test", str(write("{say: Hello, understood: true}"))]).exit_code == 0
