"""Each measure, on a tracker whose readings are given, against figures worked out by hand."""

import zlib
from dataclasses import dataclass

from service.database import FaqEntry
from service.dialogue.commands import Ask, Cancel, Constrain, Give, Seek, Signal, Unheld, Which
from service.schema.constraints import exactly
from training.tracker.corpora import faq
from training.tracker.corpora.sgd_towns import UNSEEN
from training.tracker.measures import details, off_topic, reworded, unanswerable, unseen
from training.tracker.measures.trial import Trial


@dataclass
class Scripted:
    readings: dict

    def reader(self, town):
        return self

    def read(self, text, context):
        return self.readings.get(text, [Signal.UNCLEAR])


def test_any_search_counts_against_a_message_that_is_off_topic(corpus, outside_of):
    parts = {
        "val": [["a", "alarm"], ["b", "timer"], ["c", "book_hotel"]],
        "oos_val": [["d", "oos"], ["e", "oos"]],
    }
    tracker = Scripted({"a": [Signal.OFF_TOPIC], "c": [Seek("hotel")], "d": [Seek("train")]})
    result = off_topic.measure(Trial(tracker, corpus, outside_of({"clinc150/data_full.json": parts})))
    assert result.figures == {
        "messages": 4,
        "no_search": 75,
        "out_of_scope_messages": 2,
        "out_of_scope_no_search": 50,
    }
    assert [failure.text for failure in result.failures] == ["d"]


def knowledge(corpus, *titles):
    """The questions are about a venue that is held out."""
    row = next(row for row in corpus.town.rows("hotel") if faq.is_held_out(row))
    docs = {str(number): {"title": title, "body": f"Answer {number}."} for number, title in enumerate(titles)}
    entities = {"0": {"name": row.name.upper(), "docs": docs}, "1": {"name": "zzz", "docs": {}}}
    return row, {"faq/knowledge.json": {"hotel": entities}}


def test_an_admission_must_be_made_and_must_stand_alone(corpus, outside_of):
    _, files = knowledge(corpus, "A gym?", "A spa?", "A lift?", "A bar?", "Parking?")
    readings = {
        "A gym?": [Unheld("hotel", "A gym", is_question=True)],
        "A spa?": [Unheld("hotel", "A spa", is_question=True), Ask("hotel", "area")],
        "A lift?": [Signal.OFF_TOPIC],
    }
    result = unanswerable.measure(Trial(Scripted(readings), corpus, outside_of(files)))
    assert result.figures == {"questions": 4, "admitted": 25}


def test_a_quoted_answer_is_right_or_wrong_and_silence_is_neither(corpus, outside_of, monkeypatch):
    row, files = knowledge(corpus, "A gym?", "A spa?")
    cases = {"weights": "0", "sauna": "1", "massage": "1", "treadmill": "0", "garden": "", "view": ""}
    listed = [reworded.Rewording("dev", "hotel/0", key, text) for text, key in cases.items()]
    monkeypatch.setattr(reworded, "rewordings", lambda split: listed)
    gym = (FaqEntry(row.name, "A gym?", "Answer 0."),)
    tracker = Scripted({text: [Unheld("hotel", text, True, gym)] for text in ("weights", "sauna", "garden")})
    result = reworded.measure(Trial(tracker, corpus, outside_of(files)))
    assert result.figures == {"questions": 6, "answerable": 4, "right": 25, "wrong": 33.33}


def test_a_detail_needs_the_right_value(corpus, outside_of):
    def held_out(text):
        return next(text + " " * n for n in range(99) if zlib.crc32((text + " " * n).encode()) % 10 == 0)

    cases = [
        ("7pm", "time", 3, Give("restaurant", "time", "19:00")),
        ("8pm", "time", 3, Give("restaurant", "time", "08:00")),
        ("four", "people", 4, Give("restaurant", "time", "16:00")),
        ("tomorrow is to be cancelled", "date", 8, Cancel(Which(date="2018-08-02"))),
    ]
    entries = [
        {"userInput": {"text": held_out(text)}, "labels": [{"slot": slot, "valueSpan": {"endIndex": end}}]}
        for text, slot, end, _ in cases
    ]
    tracker = Scripted({held_out(text): [command] for text, _, _, command in cases})
    figures = details.measure(
        Trial(tracker, corpus, outside_of({"restaurants8k/train_0.json": entries}))
    ).figures
    assert [figures[name] for name in ("date", "time", "people", "unmarked_values_read")] == [100, 50, 0, 1]


def test_slot_f1_counts_misses_and_extras_but_not_what_is_held(corpus, sgd_of):
    turns = [
        ("Thai in SF.", "INFORM|cuisine|Thai", "INFORM|city|SF|San Francisco"),
        ("For how many?", "REQUEST|party_size"),
        ("2.", "INFORM|party_size|2"),
        ("Done.", "NOTIFY_SUCCESS"),
    ]
    thai, people = Constrain("restaurant", "cuisine", exactly("Thai")), Give("restaurant", "people", "2")
    tracker = Scripted(
        {"Thai in SF.": [thai, Constrain("restaurant", "city", exactly("SF"))], "2.": [people, thai]}
    )
    figures = unseen.measure(Trial(tracker, corpus, sgd_of("dev", list(UNSEEN), turns))).figures
    assert [figures[name] for name in ("values", "slot_f1", "searched_f1", "booked_f1")] == [
        3,
        66.67,
        50,
        100,
    ]
