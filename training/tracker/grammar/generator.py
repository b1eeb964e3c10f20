"""Sets a scene in a random town, and expands a rule into a message with its commands."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import count, islice
from random import Random

from msgspec.structs import replace

from service.dialogue import commands as c
from service.schema import OneOf
from training.tracker.example import Example
from training.tracker.grammar.entries import load_catalogue
from training.tracker.grammar.history import start
from training.tracker.grammar.meanings import MEANINGS
from training.tracker.grammar.meanings.mentions import WHOLE
from training.tracker.grammar.notation import Call, Choice, Phrasing, Quote, Slot, Split, parse
from training.tracker.grammar.rules import Rule, load_rules
from training.tracker.grammar.scenes import SCENES
from training.tracker.grammar.scope import Derivation, Meant, Mention, Scope, UnfitError, required
from training.tracker.grammar.slots import SLOTS
from training.tracker.grammar.subjects import SUBJECTS
from training.tracker.grammar.towns import random_setting
from training.tracker.grammar.typist import FIRST_FENCE, type_out

_TRIES = 4
_COURTESIES = (c.Signal.GREET, c.Signal.THANK, c.Signal.REMARK)


def generate(total: int, seed: int = 0, split: Split = "train", per_town: int = 60) -> Iterator[Example]:
    """`dev` has phrasings, domains and fields that `train` lacks, and `all` has both."""
    return islice(_examples(Random(f"{split} {seed}"), split, per_town), total)


def _examples(rng: Random, split: Split, per_town: int) -> Iterator[Example]:
    rules, catalogue = load_rules(split), load_catalogue(split)
    weights = [weight for weight, _ in SCENES.values()]
    while True:
        setting = random_setting(rng, catalogue)
        for name in rng.choices(list(SCENES), weights, k=per_town):
            with suppress(UnfitError):
                _, set_scene = SCENES[name]
                scope = start(rng, setting)
                scope = scope._replace(context=set_scene(scope))
                yield _example(scope, Expansion(rules).rule(f"after_{name}", scope))


class Expansion:
    """Of one message. A line that turns out not to fit is dropped, and another is tried."""

    def __init__(self, rules: Mapping[str, Rule]) -> None:
        self._rules = rules
        self._fences = map(chr, count(FIRST_FENCE))

    def rule(self, name: str, outer: Scope) -> Derivation:
        rule, scope = self._rules[name], outer
        for subject in rule.about:
            scope = SUBJECTS[subject](scope)
        for _ in range(_TRIES if len(rule.lines) > 1 or "|" in rule.lines[0] else 1):
            try:
                return self._line(rule, scope)
            except UnfitError:
                continue
        raise UnfitError

    def _line(self, rule: Rule, scope: Scope) -> Derivation:
        derivation, line = Derivation(), parse(scope.rng.choice(rule.lines))
        if rule.means:
            self._quote(Quote(line, WHOLE, ""), scope, derivation)
            derivation.meant[:0] = [
                each for name in rule.means for each in MEANINGS[name](scope, derivation.mentions)
            ]
            derivation.mentions = []
        else:
            self._expand(line, scope, derivation)
        if len(derivation.meant) > 1:
            targets = [target for each in derivation.meant if (target := _target(each.command))]
            required(len(set(targets)) == len(targets))
        return derivation

    def _expand(self, phrasing: Phrasing, scope: Scope, derivation: Derivation) -> None:
        for node in phrasing:
            match node:
                case str():
                    derivation.text += node
                case Choice():
                    self._expand(scope.rng.choice(node.options), scope, derivation)
                case Call():
                    inner = self.rule(node.rule, scope)
                    derivation.text += inner.text
                    derivation.mentions += inner.mentions
                    derivation.meant += inner.meant
                case Slot():
                    self._slot(node, scope, derivation)
                case Quote():
                    self._quote(node, scope, derivation)

    def _slot(self, slot: Slot, scope: Scope, derivation: Derivation) -> None:
        said = SLOTS[slot.name](scope)
        if isinstance(said, str):
            self._expand(parse(said), scope, derivation)
        else:
            fence = next(self._fences)
            derivation.text += said.before + fence + said.text + fence
            derivation.mentions.append(Mention(slot.part or said.part, said.value, fence))

    def _quote(self, quote: Quote, scope: Scope, derivation: Derivation) -> None:
        fence = next(self._fences)
        derivation.text += fence
        self._expand(quote.phrasing, scope, derivation)
        derivation.text += fence
        value = f"{scope.context.now:%Y-%m-%d}" if quote.value == "today" else quote.value
        derivation.mentions.append(Mention(quote.part, value or None, fence, is_loose=not quote.value))


def _target(command: c.Command) -> object:
    """What a message would not set or ask twice."""
    match command:
        case (
            c.Constrain(domain, key)
            | c.Give(domain, key)
            | c.Refer(domain, key)
            | c.Shift(domain, key)
            | c.Sort(domain, key)
        ):
            return domain, key
        case c.Ask(domain, field):
            return domain, field
        case c.Near() | c.Book() | c.Pick():
            return type(command), command.domain
    return None


def _example(scope: Scope, derivation: Derivation) -> Example:
    exact = {each.fence for meant in derivation.meant for each in meant.mentions if not each.is_loose}
    text, places = type_out(scope.rng, derivation.text, exact)
    commands: list[c.Command] = []
    spans = {}
    for command, mentions in _needed(derivation.meant):
        if mentions:
            spans[len(commands)] = [places[each.fence] for each in mentions]
        commands.append(_quoted(command, [text[slice(*places[each.fence])] for each in mentions]))
    return Example(scope.town, scope.context, required(text), commands, spans)


def _needed(meant: list[Meant]) -> list[Meant]:
    """Any command raises its domain, and a remark counts only where there is nothing else."""
    commands = [each.command for each in meant]
    raised = {
        each.domain for each in commands if isinstance(each, c.DomainCommand) and not isinstance(each, c.Seek)
    }
    needless: list[c.Command] = [c.Seek(domain) for domain in raised]
    if any(each not in _COURTESIES for each in commands):
        needless.append(c.Signal.REMARK)
    return [
        each
        for index, each in enumerate(meant)
        if each.command not in needless and (each.mentions or each.command not in commands[:index])
    ]


def _quoted(command: c.Command, words: list[str]) -> c.Command:
    """Fills in the values that are the user's own words."""
    match command:
        case c.Unheld():
            return replace(command, words=words[0])
        case c.Give(value=""):
            return replace(command, value=words[0])
        case c.Constrain(constraint=OneOf(values)) if "" in values:
            filled = tuple(said if value == "" else value for value, said in zip(values, words, strict=True))
            return replace(command, constraint=OneOf(filled))
    return command
