"""What people chose and said in the corpus, to lend to turns that have no words of their own."""

from collections import defaultdict
from collections.abc import Hashable
from random import Random

from service.wording.check import Progress
from service.wording.script import Part, Route, Script
from service.wording.templates import compose
from training.wording.examples import Source

Wording = tuple[list[str], Source]

_TRIES = 6
_EXTRA_SHARE = 0.25  # of written wordings, those that tell more than is owed
_FIXED_RULE_SHARE = 0.7  # of the choices that nobody in the corpus faced


class Phrasebook:
    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._choices: defaultdict[Hashable, list[int]] = defaultdict(list)
        self._by_owed: defaultdict[Hashable, list[Wording]] = defaultdict(list)
        self._by_said: defaultdict[Hashable, list[Wording]] = defaultdict(list)

    def note_route(self, script: Script, route: Route) -> None:
        self._choices[_choice(script)].append(script.routes.index(route))

    def completed(self, part: Part, wording: Progress, *, is_noted: bool) -> Wording | None:
        """A person's words, with whatever they left out. None if they make no start on the act."""
        if not wording.steps:
            return None
        tokens, source = [step.token for step in wording.steps], Source.OWN
        if not wording.can_end:
            owed = min((v for v in part.versions if not wording.said & part.owed & ~v), key=int.bit_count)
            rest = compose(part, owed & ~wording.said, self._rng.choice)
            is_unclear = "it" in rest and any(token.endswith(":of]") for token in tokens)  # what is "it"?
            if is_unclear or not (whole := wording.following(rest)):
                return None
            tokens, source, wording = tokens + rest, Source.COMPLETED, whole
        if is_noted:
            lent = (tokens, Source.BORROWED if source is Source.OWN else source)
            self._by_owed[_content(part, part.owed)].append(lent)
            self._by_said[_content(part, wording.said)].append(lent)
        return tokens, source

    def route(self, script: Script) -> Route:
        if made := self._choices.get(_choice(script)):
            return script.routes[self._rng.choice(made)]
        return script.routes[0] if self._rng.random() < _FIXED_RULE_SHARE else self._rng.choice(script.routes)

    def wording(self, part: Part, chosen: int = 0) -> Wording:
        """Of the chosen topics. With none, the choice of extras is borrowed too."""
        lent = (
            self._by_said.get(_content(part, chosen))
            if chosen
            else self._by_owed.get(_content(part, part.owed))
        )
        for tokens, source in self._rng.choices(lent, k=_TRIES) if lent else ():
            if (progress := Progress(((part,),)).following(tokens)) and progress.can_end:
                return tokens, source
        return compose(part, chosen or self._any_topics(part), self._rng.choice), Source.WRITTEN

    def _any_topics(self, part: Part) -> int:
        owed, rng = self._rng.choice([part.owed, *part.versions]), self._rng
        extras = [1 << position for position in range(len(part.topics)) if part.extras >> position & 1]
        if owed and rng.random() > _EXTRA_SHARE:
            return owed
        return owed + sum(rng.sample(extras, min(len(extras), rng.choice((1, 1, 2)))))


def _choice(script: Script) -> Hashable:
    """The routes, less the acts with which they all begin."""
    common = sum(len(set(parts)) == 1 for parts in zip(*script.routes, strict=False))
    return tuple(tuple(part.usage for part in route[common:]) for route in script.routes)


def _content(part: Part, said: int) -> Hashable:
    return part.usage, *sorted(topic.name for topic in part.among(said & (part.owed | part.extras)))
