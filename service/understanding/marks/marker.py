"""Marks all that could be a value in a message. It never decides what the message does with one."""

from service.database import Town
from service.schema import Kind
from service.understanding.context import Context
from service.understanding.marks.amounts import MONEY, NUMBERS, POSITIONS
from service.understanding.marks.codes import find_codes, find_postcodes
from service.understanding.marks.lengths import DURATIONS, STEPS
from service.understanding.marks.mark import Fit, Mark, Position, Term
from service.understanding.marks.nights import past_midnight
from service.understanding.marks.parties import find_parties
from service.understanding.marks.patterns import Scan
from service.understanding.marks.stays import find_days
from service.understanding.marks.terms import Terms
from service.understanding.marks.times import find_times
from service.understanding.marks.tokens import tokenize
from service.understanding.marks.words import split

MAX_MARKS = 64

# In this order, because each may claim words from those after it.
_FINDERS = (
    MONEY.find,
    DURATIONS.find,
    STEPS.find,
    find_days,
    find_times,
    find_parties,
    POSITIONS.find,
    NUMBERS.find,
)


class Marker:
    def __init__(self, town: Town) -> None:
        self._schema = town.schema
        self._territory = town.locale.rpartition("_")[2]
        self._has_events = any(domain.dates for domain in town.schema.values())
        self._zone = town.timezone
        self._terms = Terms(town)

    def mark(self, text: str, context: Context) -> list[Mark]:
        """From left to right, and the longer first."""
        words = split(text)
        message = Scan(
            text,
            tokenize(words),
            context,
            self._territory,
            self._zone,
            self._is_date_asked(context),
            self._has_events,
        )
        marks = list(find_codes(text))
        for code in marks:
            message.claim(message.index(code.start), message.index(code.end))
        for start, end in find_postcodes(text):
            message.claim(message.index(start), message.index(end))
        for find in _FINDERS:
            marks += find(message)
        marks = past_midnight(message, marks)
        marks += self._terms.find(text, words, context)
        if len(marks) > MAX_MARKS:
            marks = sorted(marks, key=lambda mark: (_is_weak(mark), mark.start))[:MAX_MARKS]
        return sorted(marks, key=lambda mark: (mark.start, -mark.end))

    def _is_date_asked(self, context: Context) -> bool:
        for act in context.said:
            if act.move.is_question and (domain := self._schema.get(act.domain or "")):
                asked = (*map(domain.details.get, act.details), *map(domain.fields.get, act.fields))
                if any(field and field.kind is Kind.DATE for field in asked):
                    return True
        return False


def _is_weak(mark: Mark) -> bool:
    if isinstance(mark, Term):
        return mark.fit is Fit.PARTIAL or all(meaning.value is None for meaning in mark.meanings)
    return isinstance(mark, Position)
