"""Finds the town's own words in a message: its values, its names, and what it calls fields and domains."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

from service.database import Town
from service.dialogue.acts import Move
from service.schema import Role
from service.understanding.context import Context
from service.understanding.marks.index import JOINING, Fragment, IndexedPhrase, PhraseIndex
from service.understanding.marks.mark import Fit, Meaning, Term
from service.understanding.marks.phrases import name_entries, value_entries
from service.understanding.marks.tokens import is_of_calendar
from service.understanding.marks.words import EVERYDAY, Speller, Word, stem, stems

MAX_ROWS = 8
_MOST_CORRECTED = 24  # words of one message
_CACHED_CONTEXTS = 256
_SHORTEST_SLIP_OF_A_PART = 6  # letters

# Words that say what sort of thing a name belongs to. People add and drop them freely.
_SORTS = frozenset(
    stems(
        "restaurant cafe bar bistro kitchen grill food cuisine takeaway pub hotel guest house guesthouse bed "
        "breakfast b inn lodge museum gallery college church theatre cinema park pool club nightclub train "
        "railway station street road town city centre department unit ward shop store library school "
        "ristorante trattoria osteria hostaria pizzeria taqueria brasserie"
    )
)
_LOCATING = frozenset(("at", "near", "in", "on", "al", "alla", "allo", "ai", "alle", "presso"))
_PARTICLES = frozenset(
    ("il", "la", "le", "el", "lo", "da", "de", "di", "del", "della", "du", "chez", *_LOCATING)
)
_POINTERS = frozenset(("the", "at", "to", "from", "called", "named", "about", "book", "near"))

_INDEFINITE = frozenset(("a", "an", "any", "another", "some"))

_ELSEWHERE = re.compile(r" (?:at|in|of) (?!\d|the |an? |noon|mid|half|quarter|about|around|time)[^\W\d]")
_REGION = re.compile(r"(?:north|south|east|west)ern |(?<!the )(?:north|south|east|west) ", re.IGNORECASE)
_FANCY_AS_VERB = re.compile(
    r"(?:\b(?:i|we|you|they|do|dont|might|would)|['\u2019][td]) (?:\w+ly |quite )?fancy$", re.I
)
_LANDMARK = re.compile(
    r"\b(?:near(?:est)?|(?:close|closest|nearest|next) to|far .{0,40}from) the (?P<sort>\w+)(?=\W*$|[,.?!])",
    re.IGNORECASE,
)
_PLACES = frozenset(stems("centre station town city north south east west river sea beach"))  # of any town
_CAPITALISED = re.compile(r"(?<=[\w,] )[A-Z][a-z]")  # and not first in its sentence

_Found = tuple[int, int, Fit, Meaning]  # from one word to before another


class Terms:
    def __init__(self, town: Town) -> None:
        self._schema = town.schema
        # Names have an index of their own, so that a common one cannot crowd out a value.
        self._values = PhraseIndex(
            entry for domain in town.schema.values() for entry in value_entries(town, domain)
        )
        self._names = PhraseIndex(
            entry for domain in town.schema.values() for entry in name_entries(town, domain)
        )
        self._speller = Speller((*self._values.words, *self._names.words))
        nouns = (noun for domain in town.schema.values() for noun in stems(domain.noun))
        self._generic = _SORTS.union(JOINING, nouns, stems(town.name))
        # Rows that are nowhere are services, whose names describe them: "Full head highlights".
        placing = (Role.ADDRESS, Role.AREA, Role.PHONE, Role.DATE)
        self._described = {key for key, domain in town.schema.items() if not domain.keys(*placing)}

    def find(self, text: str, words: Sequence[Word], context: Context) -> list[Term]:
        words = [word for word in words if stem(word.text)]
        typed = [stem(word.text) for word in words]
        known = _index_of(self._in_context(context))
        strange = dict.fromkeys(word for word in typed if word not in EVERYDAY and word not in known.words)
        slips = {word: self._speller.correct(word) for word in islice(strange, _MOST_CORRECTED)}
        mended = [slips.get(word, word) for word in typed]
        found = list(self._likely(text, words, typed, list(self._wholes(typed, mended, known)), known))
        found += self._parts(text, words, typed, mended, known, found)
        for landmark in self._landmarks(text, words, typed, known):
            found = [*(each for each in found if each[:3] != landmark[:3]), landmark]
        found = self._without_regions(text, words, found)
        meanings: dict[tuple[int, int, Fit], dict[Meaning, None]] = defaultdict(dict)
        seen = set()
        for start, end, fit, meaning in found:
            if (start, end, meaning) not in seen:
                seen.add((start, end, meaning))
                meanings[start, end, fit][meaning] = None
        return [
            Term(words[start].start, words[end - 1].end, _fewest(list(each)), fit)
            for (start, end, fit), each in meanings.items()
        ]

    def _landmarks(
        self, text: str, words: Sequence[Word], typed: Sequence[str], known: PhraseIndex
    ) -> list[_Found]:
        """ "Near the abbey" is near the one row whose name ends so, or the one under discussion."""
        found: list[_Found] = []
        starts = {each.start("sort") for each in _LANDMARK.finditer(text)}
        for at in (at for at, word in enumerate(words) if word.start in starts):
            for index in (known, self._names):
                parts = index.parts(typed[: at + 1], at)[1]
                ending = (part for part in parts if part.whole.endswith(f" {typed[at]}"))
                rows = {part.meaning for part in ending if _LOCATING.isdisjoint(part.whole.split())}
                if len(rows) == 1 and typed[at] not in _PLACES:
                    found.append((at, at + 1, Fit.PARTIAL, rows.pop()))
                    break
        return found

    def _without_regions(self, text: str, words: Sequence[Word], found: list[_Found]) -> list[_Found]:
        """ "Eastern European" is a style that the town lacks, and not European food in the east."""
        for start, end, _, meaning in tuple(found):
            field = self._schema[meaning.domain].fields.get(meaning.field or "") if not meaning.row else None
            is_style = field and field.role is Role.STYLE and meaning.value and start > 0
            if is_style and _REGION.fullmatch(text, words[start - 1].start, words[start].start):
                found = [each for each in found if each[:2] not in ((start - 1, start), (start, end))]
        return found

    def _in_context(self, context: Context) -> tuple[Meaning, ...]:
        """What was spoken of, booked or just offered as a reading. The town may have lost some since."""
        named: list[tuple[str, str, str | None]] = [
            (row.domain, row.name, row.key) for row in (*context.listed, *context.focus.values())
        ]
        named += [(each.domain, each.name, each.row) for each in context.bookings if each.name]
        asked = (
            Meaning(act.domain, act.fields[0], option)
            for act in context.said
            if act.move is Move.ASK_MEANT and act.domain and act.fields
            for option in act.texts
        )
        return (*(Meaning(domain, self._name_key(domain), name, row) for domain, name, row in named), *asked)

    def _name_key(self, domain: str) -> str:
        field = self._schema[domain].name if domain in self._schema else None
        return field.key if field else "name"

    def _wholes(self, typed: Sequence[str], mended: Sequence[str], known: PhraseIndex) -> Iterator[_Found]:
        for words in (typed,) if typed == mended else (typed, mended):
            for index in (known, self._values, self._names) if known.words else (self._values, self._names):
                for start in range(len(words)):
                    for end, fit, meaning in index.wholes(words, start):
                        yield (
                            start,
                            end,
                            fit if words[start:end] == typed[start:end] else Fit.MISSPELT,
                            meaning,
                        )

    def _likely(
        self,
        text: str,
        words: Sequence[Word],
        typed: Sequence[str],
        wholes: Sequence[_Found],
        known: PhraseIndex,
    ) -> Iterator[_Found]:
        """Without "a pizzeria" as the place called Pizzeria, or "the station in Ely" as the town's own."""
        common = {(start, end) for start, end, _, meaning in wholes if meaning.row is None}
        for start, end, fit, meaning in wholes:
            word, is_name = typed[start], meaning.row is not None
            if is_name and end == start + 1 and ((start, end) in common or word in self._generic):
                is_called = start > 0 and typed[start - 1] in ("called", "named", "book")
                is_meant = is_called or _CAPITALISED.match(text, words[start].start) or len(typed) == 1
                if not is_meant and (word not in known.words or typed[start - 1] in _INDEFINITE):
                    continue
            if word == stem("fancy") and _is_verb(text, words[start]):
                continue
            is_station = fit is Fit.ALIAS and (word, typed[end - 1]) == ("the", "station")
            if not (is_station and _ELSEWHERE.match(text, words[end - 1].end)):
                yield start, end, fit, meaning

    def _parts(
        self,
        text: str,
        words: Sequence[Word],
        typed: Sequence[str],
        mended: Sequence[str],
        known: PhraseIndex,
        wholes: Sequence[_Found],
    ) -> list[_Found]:
        """Shortened names and values. Words that are all of one thing are not also part of another."""
        reach = [0] * len(words)  # for each word, where the furthest whole name or value that holds it ends
        is_value = [False] * len(words)
        for start, end, _, meaning in wholes:
            for at in range(start, end):
                is_value[at] |= meaning.row is None
                if meaning.value is not None:
                    reach[at] = max(reach[at], end)
        found: list[_Found] = []
        for index in (known, self._values, self._names):
            reached = 0
            for start, word in enumerate(mended):
                if word not in index.words or word in JOINING:
                    continue
                end, parts = index.parts(mended, start)
                run = mended[start:end]
                if end <= max(reached, reach[start]) or self._generic.issuperset(run):
                    continue
                if (
                    index is not known
                    and end < len(words)
                    and self._is_another_name(text, words[end], typed[end])
                ):
                    continue
                is_slip = run != typed[start:end]
                if is_slip and len(run) == 1 and len(word) < _SHORTEST_SLIP_OF_A_PART:
                    continue
                is_pointed = start > 0 and mended[start - 1] in _POINTERS
                is_pointed |= _CAPITALISED.match(text, words[start].start) is not None
                is_plain = all(is_value[at] or mended[at] in self._generic for at in range(start, end))
                parts = [
                    part
                    for part in parts
                    if index is known
                    or (self._tells(run, part, is_pointed, is_plain) and self._covers(run, part, is_slip))
                ]
                if parts and not all(map(str.isdecimal, run)):
                    reached = end
                    found += [(start, end, Fit.PARTIAL, part.meaning) for part in parts]
        return found

    def _is_another_name(self, text: str, following: Word, word: str) -> bool:
        """The Grand Arcade is not the Grand Meridian."""
        is_adjacent = text[following.start - 2 : following.start - 1].isalpha()
        is_known = word in self._generic or word in self._values.words or is_of_calendar(following.text)
        return is_adjacent and not is_known and _CAPITALISED.match(text, following.start) is not None

    def _tells(self, run: Sequence[str], part: Fragment, is_pointed: bool, is_plain: bool) -> bool:
        """Whether these words of a name or value would be taken to mean it."""
        whole = part.whole.split()
        is_all_that_tells = all(word in run or word in self._generic for word in whole)
        if is_plain:  # "chinese restaurant"
            return is_all_that_tells and len(run) > 1
        if len(run) > 1 or (run[0] not in EVERYDAY and len(run[0]) > 2):
            return True
        if self._is_description(part):  # "modern" for "modern european"
            return run[0] in (whole[0], whole[-1])
        return is_pointed and (is_all_that_tells or whole[: 1 + (whole[0] == "the")][-1] == run[0])

    def _is_description(self, part: Fragment) -> bool:
        return part.meaning.row is None or part.meaning.domain in self._described

    def _covers(self, run: Sequence[str], part: Fragment, is_slip: bool) -> bool:
        """Whether it is enough of a name. A little of one is as likely a landmark or a city as that venue."""
        whole = part.whole.split()
        telling = [word for word in whole if word not in self._generic and word not in _PARTICLES]
        if self._is_description(part) or not telling or (telling[0] in run and not is_slip):
            return True
        share = sum(word in run for word in telling) / len(telling)
        is_where = not _LOCATING.isdisjoint(whole[: whole.index(run[0])])  # "Isidoro al Colosseo"
        return share > 0.5 if is_where else share >= 0.5 or len(run) > 1


def _is_verb(text: str, fancy: Word) -> bool:
    has_object = text[fancy.end :].lower().startswith((" a ", " an ", " some "))
    return has_object or _FANCY_AS_VERB.search(text[: fancy.end]) is not None


def _fewest(meanings: Sequence[Meaning]) -> tuple[Meaning, ...]:
    rows = [meaning for meaning in meanings if meaning.row]
    return (*(meaning for meaning in meanings if not meaning.row), *rows[:MAX_ROWS])


@lru_cache(_CACHED_CONTEXTS)
def _index_of(names: tuple[Meaning, ...]) -> PhraseIndex:
    return PhraseIndex(IndexedPhrase(str(name.value), name, has_parts=True) for name in names)
