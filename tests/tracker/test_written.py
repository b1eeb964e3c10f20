"""The written corpus: its notation, and that each kind of label decodes to the command that it stands for."""

from random import Random

import pytest
from tokenizers import Tokenizer

from service.dialogue import commands as c
from service.inference.bundle import SHIPPED_BUNDLES, load_bundle
from service.schema import AllOf, NoneOf
from service.understanding.clauses import Tag
from service.understanding.network import TOKENIZER
from training.data.outside import Outside
from training.tracker.ceiling import perfect_reading
from training.tracker.written.checking import faults
from training.tracker.written.corpus import LINES, one_pass, part_of, read_lines
from training.tracker.written.lengthening import by_length, lengthened
from training.tracker.written.notation import Line, parse_lines
from training.tracker.written.people import with_text, without_text
from training.tracker.written.variants import with_variants


@pytest.fixture(scope="module")
def tokenizer():
    return Tokenizer.from_buffer(load_bundle(SHIPPED_BUNDLES / "tracker").read(TOKENIZER))


def staged(tokenizer, scene, text, seed=0):
    ((_, requests),) = one_pass(list(parse_lines("test", [f"@ {scene}", text])), tokenizer, Random(seed))
    return requests


def read(tokenizer, scene, text):
    """The commands of each request, less doubt."""
    readings = map(perfect_reading, staged(tokenizer, scene, text))
    return [[each for each in commands if each is not c.Signal.UNSURE] for commands in readings]


@pytest.mark.parametrize(
    ("scene", "text", "commands"),
    [
        ("filling restaurant people", "[4](skip), sorry, [5](people)", [c.Give("restaurant", "people", "5")]),
        ("filling restaurant people", "[I](+1) bring [3 aunts](+3)", [c.Give("restaurant", "people", "4")]),
        ("filling restaurant time", "[half seven](time=19:30)", [c.Give("restaurant", "time", "19:30")]),
        ("read-back restaurant", "[wrong day](wrong date)", [c.Retract("restaurant", "date")]),
        ("read-back restaurant", "sure, [we ate 3 on Monday](aside) {yes}", [c.Signal.YES]),
        ("booked restaurant", "[an hour later](plus time)", [c.Shift("restaurant", "time", 60)]),
        ("booked restaurant", "drop [the table](which) {cancel}", [c.Cancel(c.Which("restaurant"))]),
        ("told restaurant", "when have they room {earliest}", [c.Vacancies("restaurant", "earliest")]),
    ],
)
def test_labels_decode_to_their_commands(tokenizer, scene, text, commands):
    assert read(tokenizer, scene, text) == [commands]


def test_a_position_picks_that_row_of_the_list(tokenizer):
    (request,) = staged(tokenizer, "listed restaurant", "the [second](pick 2)")
    assert perfect_reading(request) == [c.Pick("restaurant", request.utterance.context.listed[1].key)]


def test_constraints_keep_their_sense_when_their_values_are_swapped(tokenizer):
    (unwanted,), (both,) = read(
        tokenizer,
        "opening",
        "no [Thai](not cuisine) {restaurant} | [road](all bike_type) and [tandem](all bike_type) {bike_hire}",
    )
    assert (type(unwanted.constraint), type(both.constraint)) == (NoneOf, AllOf)


def test_two_requests_share_a_starred_detail_and_the_second_is_tagged_as_a_start(tokenizer):
    text = "book [A](name) {restaurant book} | and [B](name), both for [6](*people) {restaurant book}"
    first, second = staged(tokenizer, "opening", text)
    assert all(c.Give("restaurant", "people", "6") in perfect_reading(each) for each in (first, second))
    start = second.utterance.request[0]
    assert (Tag.START, (start, start + 1)) in first.targets.tags


def test_a_line_meets_other_names_and_sometimes_a_town_that_lacks_its_field(tokenizer):
    text = "does [Kitsune](name) [let dogs in](ask dogs)? {restaurant}"
    passes = [staged(tokenizer, "opening", text, seed)[0] for seed in range(25)]
    assert len({each.utterance.text.lower() for each in passes}) > 15
    assert {type(perfect_reading(each)[-1]) for each in passes} >= {c.Ask, c.Unheld}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("a [Thai](kwizeen) place {restaurant}", "no key is called kwizeen"),
        ("a [Thai](cuisine) place", "needs a domain"),
        ("a [Thai place {restaurant}", "unmatched"),
        ("go on {yess}", "no act"),
    ],
)
def test_a_fault_is_told_with_its_place(tokenizer, tmp_path, text, reason):
    (file := tmp_path / "mine.txt").write_text(f"@ opening\nhello {{greet}}\n{text}\n")
    (fault,) = faults([file], None, tokenizer, Random(0), with_unparsed=False)
    assert fault.startswith("mine.txt:3: ")
    assert reason in fault


def test_the_corpus_parses_and_a_sample_of_it_can_be_learnt(tokenizer):
    lines = list(read_lines(sorted(LINES.glob("*.txt"))))
    assert [each for each in lines if not isinstance(each, Line)] == []
    sample = list(one_pass(Random(0).sample(lines, 300), tokenizer, Random(0)))
    assert sum(isinstance(requests, list) for _, requests in sample) >= 297


def test_a_part_of_the_corpus_holds_each_smaller_part():
    lines = list(read_lines(sorted(LINES.glob("search-*.txt"))))
    tenth, half = (set(part_of(lines, share)) for share in (0.1, 0.5))
    assert tenth < half < set(part_of(lines, 1)) == set(lines)
    assert len(half) == pytest.approx(len(lines) / 2, rel=0.2)


def variants(*texts):
    """The scene, words and acts of each line that any of many passes has."""
    lines = list(parse_lines("test", texts))
    return {
        (
            line.scene[-1].name,
            " ".join("".join(piece.text for piece in each.pieces) for each in line.requests),
            tuple(act for each in line.requests for act in each.acts),
        )
        for seed in range(300)
        for line in with_variants(lines, Random(seed))
    }


def test_a_cancellation_is_a_no_to_a_new_booking_even_after_an_okay():
    made = variants("@ booked restaurant", "we can't come {cancel}")
    assert ("read-back", "ok we can't come", ("no",)) in made
    assert {scene for scene, _, _ in made} == {"booked", "read-back"}


def test_a_new_subject_is_also_raised_in_other_scenes_and_after_a_yes():
    made = variants("@ opening", "a hotel {hotel}", "@ read-back restaurant", "go on {yes}")
    assert {("read-back", "a hotel", ()), ("read-back", "go on. and a hotel", ("yes",))} <= made


def test_an_okay_before_a_question_is_no_yes():
    made = variants("@ opening", "a hotel {hotel}", "@ read-back restaurant", "ok {yes}", "[when](ask hours)")
    assert ("read-back", "ok when", ()) in made
    assert {text for _, text, acts in made if "yes" in acts} == {"ok"}


def test_a_question_is_a_request_of_its_own_after_a_yes_and_more_of_one_after_a_question():
    lines = ("@ told hotel", "[when](ask hours)", "[where](ask address)", "@ read-back hotel", "go on {yes}")
    made = [each for seed in range(99) for each in lengthened(list(parse_lines("", lines)), Random(seed))]
    assert {(each.scene[-1].name, len(each.requests)) for each in made} == {("told", 1), ("read-back", 2)}
    assert all(len(each.requests[0].labels) == 2 for each in made if each.scene[-1].name == "told")


def test_a_long_line_is_drawn_more_often_than_a_short_one():
    short, long = parse_lines("", ["@ opening", "hello {greet}", "so " * 30 + "{remark}"])
    drawn = by_length([short, long] * 100, Random(0))
    assert 0 < drawn.count(short) < 100 < drawn.count(long)


def test_an_answer_stays_with_its_question():
    assert {scene for scene, _, _ in variants("@ offered hotel", "go on {yes}")} == {"offered"}


def test_one_word_of_a_listed_name_or_its_price_picks_that_row(tokenizer):
    for text in ("[Lantern](pick name) please", "the [£60](pick price) one"):
        passes = [staged(tokenizer, "listed hotel", text, seed) for seed in range(12)]
        readings = [perfect_reading(each[0]) for each in passes if isinstance(each, list)]
        assert sum(isinstance(each[0], c.Pick) for each in readings) >= 8


def test_a_real_message_is_kept_without_its_text(tmp_path):
    (tmp_path / "slurp").mkdir()
    (tmp_path / "slurp/devel.jsonl").write_text('{"sentence": "a cab for  friday please"}\n')
    outside, line = Outside(tmp_path), "slurp:0 a cab for [friday](date) please {taxi book}"
    stored = without_text(line, outside)
    assert stored == "slurp:0 <1> <3> <3> [<6>](date) <6> {taxi book}"
    assert with_text(stored, outside) == line.removeprefix("slurp:0 ")
    assert without_text("slurp:0 a bus for [friday](date) please", outside) is None
