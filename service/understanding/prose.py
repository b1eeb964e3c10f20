"""Search by meaning: finds the rows whose descriptions or FAQ entries are about what no field holds."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import groupby

import numpy as np
from msgspec.structs import replace

from service.database import Matches, Town
from service.database.prose import READ_WHOLE, ProseIndex, share
from service.dialogue.commands import Command, Constrain, ProseMatch, Then, Unheld
from service.dialogue.heard import Commands
from service.schema import Constraint, Domain, Role, Shape
from service.schema.constraints import exactly
from service.understanding.context import Context
from service.understanding.features import Floats

NEAR_ENOUGH = 0.55  # a cosine with its bonus, chosen with `concierge-train measure-wishes`
WITHIN = 0.12  # of the best, for another row to fit too
BONUS = 0.2  # for having all of the wish's rarer words
MOST_FITS = 8
MOST_WISHES = 3  # in one message

Embed = Callable[[str], Floats]


class Prose:
    """Nothing is read until the first wish or `prepare`, so a town's prose adds nothing to the start."""

    def __init__(self, town: Town, embed_wish: Embed, embed_sentence: Embed) -> None:
        self._town, self._embed_wish, self._embed_sentence = town, embed_wish, embed_sentence
        self._index = cache(lambda key: ProseIndex(town, town.schema[key]))

    def prepare(self) -> None:
        """Embeds the domains that are read whole, so that the first wish need not."""
        for key, domain in self._town.schema.items():
            if domain.shape is Shape.VENUES and len(self._town.rows(key)) <= READ_WHOLE:
                for _, text in self._index(key).whole:
                    self._embed_sentence(text)

    def fitted(self, commands: Sequence[Command], context: Context) -> list[Command]:
        """The same commands, with the rows that fit each `Unheld`."""
        wishes = [each for each in commands if isinstance(each, Unheld)][:MOST_WISHES]
        fitted: list[Command] = []
        for _, run in groupby(commands, lambda each: isinstance(each, Then)):
            request = Commands(run)
            fitted += (
                self._fitted(e, request, context) if e in wishes and isinstance(e, Unheld) else e
                for e in request
            )
        return fitted

    def _fitted(self, wish: Unheld, request: Commands, context: Context) -> Unheld:
        """A wish with no domain is of the one under discussion or, at the start, of whichever fits best."""
        venues = [key for key, each in self._town.schema.items() if each.shape is Shape.VENUES]
        key = wish.domain or next(iter(request.domains), None) or context.domain
        if wish.domain is None and (context.pending or request.orders):
            return wish
        embed = cache(self._embed_wish)  # once for all the domains, and only if one has prose
        found = [(self._ranked(wish, e, request, context, embed), e) for e in venues if key in (None, e)]
        ranked, key = max(found, key=lambda each: each[0][0][0] if each[0] else 0, default=([], None))
        fits = tuple(fit for score, fit in ranked if score >= ranked[0][0] - WITHIN)
        return replace(wish, domain=key, fits=fits[:MOST_FITS]) if fits else wish

    def _ranked(
        self, wish: Unheld, key: str, request: Commands, context: Context, embed: Embed
    ) -> list[tuple[float, ProseMatch]]:
        """Each row's nearest sentence, if near enough, in the first scope that has news. Best first."""
        index = self._index(key)
        if not index.rows:
            return []
        found: list[tuple[float, ProseMatch]] = []
        for rows in self._in_question(wish, self._town.schema[key], request, context):
            found = self._nearest(wish, index, rows, embed) or found
            if any(wish.is_question or fit.row not in context.offered for _, fit in found):
                break
        return found

    def _nearest(
        self, wish: Unheld, index: ProseIndex, rows: Matches, embed: Embed
    ) -> list[tuple[float, ProseMatch]]:
        stems = index.telling(wish.words)
        sentences = index.sentences(rows, stems)
        if not sentences:
            return []
        vectors = np.stack([self._embed_sentence(text) for _, text in sentences])
        best: dict[str, tuple[float, ProseMatch]] = {}
        for cosine, (row, text) in zip((vectors @ embed(wish.words)).tolist(), sentences, strict=True):
            score = cosine + BONUS * share(stems, text)
            if score >= max(NEAR_ENOUGH, best.get(row.key, (0,))[0]):
                best[row.key] = (score, ProseMatch(row.key, text))
        return sorted(best.values(), key=lambda each: -each[0])

    def _in_question(
        self, wish: Unheld, domain: Domain, request: Commands, context: Context
    ) -> Iterator[Matches]:
        """The rows that meet the search as this request leaves it. A question is of the row in focus.

        Sights are of many kinds, so the others come next, unless the question is of the one under discussion.
        """
        name = domain.name.key if domain.name else ""
        told: dict[str, Constraint] = {e.field: e.constraint for e in request.about(domain.key).of(Constrain)}
        focus = context.focus.get(domain.key)
        held = {key: each for key, each in context.constraints.get(domain.key, {}).items() if key != name}
        if name in told:
            yield self._town.find(domain.key, {name: told[name]})
            return
        is_of_focus = focus and not told and (wish.is_question or context.filling == domain.key)
        yield self._town.find(
            domain.key, {name: exactly(focus.name)} if focus and is_of_focus else held | told
        )
        if not (domain.details or (is_of_focus and context.domain == domain.key)):
            kinds = domain.keys(Role.CATEGORY)
            yield self._town.find(domain.key, {key: held[key] for key in held if key not in kinds} | told)
