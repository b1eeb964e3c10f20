from typing import get_args

import pytest

from service.dialogue import commands as c
from service.schema import Kind, OneOf, Role
from service.understanding.marks import Day, Marker, Time
from training.tracker.grammar import generate
from training.tracker.grammar.entries import load_catalogue
from training.tracker.grammar.meanings import MEANINGS
from training.tracker.grammar.notation import Call, Choice, Quote, Slot, parse
from training.tracker.grammar.rules import load_rules
from training.tracker.grammar.scenes import SCENES
from training.tracker.grammar.slots import SLOTS
from training.tracker.grammar.subjects import SUBJECTS


@pytest.fixture(scope="module")
def examples():
    return list(generate(4000, split="all"))


def nodes(phrasing):
    for node in phrasing:
        yield node
        inner = (
            node.options if isinstance(node, Choice) else [node.phrasing] if isinstance(node, Quote) else []
        )
        for each in inner:
            yield from nodes(each)


def spanned(examples, kind):
    for example in examples:
        for index, spans in example.spans.items():
            if isinstance(example.commands[index], kind):
                yield example, example.commands[index], spans


def test_the_notation_is_read():
    assert parse("(a|b) [c] <rule> {time:old} `party=2 us`") == (
        Choice((("a",), ("b",))),
        " ",
        Choice((("c",), ())),
        " ",
        Call("rule"),
        " ",
        Slot("time", "old"),
        " ",
        Quote(("us",), "party", "2"),
    )


@pytest.mark.parametrize("line", ["(a|b", "a]", "`a", "<a", "{a b}"])
def test_a_malformed_line_is_refused(line):
    with pytest.raises(ValueError, match="Unmatched"):
        parse(line)


def test_the_data_names_only_what_exists_and_uses_all_that_does():
    rules, catalogue = load_rules("all"), load_catalogue("all")
    entries = [*catalogue.fields.values(), *catalogue.domains]
    lines = [line for rule in rules.values() for line in rule.lines]
    lines += [
        text
        for each in entries
        for key in each.__struct_fields__
        if key != "unit" and key != "amount" and isinstance(text := getattr(each, key), str)
    ]
    used = [node for line in set(lines) for node in nodes(parse(line))]
    called = {node.rule for node in used if isinstance(node, Call)} | {f"after_{name}" for name in SCENES}
    by_slots = {f"{verb}_{role}" for verb in ("give", "tell", "answer") for role in Role} | {"several_values"}

    assert called <= rules.keys() <= called | by_slots
    assert {node.name for node in used if isinstance(node, Slot)} == SLOTS.keys()
    assert {name for rule in rules.values() for name in rule.about} == SUBJECTS.keys()
    assert {name for rule in rules.values() for name in rule.means} == MEANINGS.keys() - {"UNSURE"}


def test_a_seed_gives_the_same_examples():
    def drawn(seed):
        return [(each.text, each.commands, each.spans) for each in generate(100, seed)]

    assert drawn(1) == drawn(1) != drawn(2)


def test_every_command_and_signal_is_taught(examples):
    taught = {
        each if isinstance(each, c.Signal) else type(each)
        for example in examples
        for each in example.commands
    }

    # Doubt comes from the chances. The others are not yet taught.
    untaught = {c.Signal.UNSURE, c.Then, c.Either, c.Alarm, c.Note, c.Retract, c.Total, c.Vacancies}
    assert taught == {*get_args(c.Command), *c.Signal} - {c.Signal, *untaught}


def test_no_notation_reaches_a_message(examples):
    for example in examples:
        assert example.commands
        assert example.text == " ".join(example.text.split())
        assert not set(example.text) & set("[]{}<|`^")


def test_commands_name_only_what_the_town_has(examples):
    for example in examples:
        for command in example.commands:
            match command:
                case c.Constrain(domain, key) | c.Sort(domain, key) | c.Ask(domain, str(key)):
                    assert key in example.town.schema[domain].fields
                case c.Give(domain, key):
                    assert key in example.town.schema[domain].details
                case c.Pick(_, key):
                    assert key in {row.key for row in example.context.listed}


def test_the_users_own_words_are_those_of_the_span(examples):
    for example, unheld, [(start, end)] in spanned(examples, c.Unheld):
        assert unheld.words == example.text[start:end] != ""
    for example, give, [(start, end)] in spanned(examples, c.Give):
        if example.town.schema[give.domain].details[give.detail].kind is Kind.TEXT:
            assert give.value == example.text[start:end]


def test_the_marker_reads_dates_and_times_as_they_are_labelled(examples):
    agreed = []
    for example, give, [(start, end)] in spanned(examples[:1500], c.Give):
        if example.town.schema[give.domain].details[give.detail].kind in (Kind.DATE, Kind.TIME):
            marks = Marker(example.town).mark(example.text, example.context)
            over = [mark for mark in marks if mark.start < end and start < mark.end]
            read = [mark.date for mark in over if isinstance(mark, Day)]
            read += [time for mark in over if isinstance(mark, Time) for time in mark.readings]
            agreed.append(give.value in read)

    assert sum(agreed) > 0.98 * len(agreed) > 100


def test_one_wish_is_held_in_one_town_and_unheld_in_another(examples):
    held = {
        example.text[start:end].lower()
        for example, command, [(start, end), *_] in spanned(examples, c.Constrain)
        if command.constraint == OneOf(("yes",))
    }
    unheld = {command.words.lower() for _, command, _ in spanned(examples, c.Unheld)}

    assert held & unheld


def test_dev_has_phrasings_domains_and_fields_that_train_lacks():
    train, dev = load_rules("train"), load_rules("dev")
    split = [name for name in train if train[name] != dev[name]]

    assert len(split) > 50
    assert not any(set(train[name].lines) & set(dev[name].lines) for name in split)
    seen, all_ = load_catalogue("train"), load_catalogue("dev")
    assert len(set(all_.domains) - set(seen.domains)) >= 3
    assert len(set().union(*all_.suited.values()) - set().union(*seen.suited.values())) >= 15
