"""Puts a town's own names and values in the place of a line's."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from service.booking.record import Booking
from service.database import Row
from service.schema import Kind, Role, Shape
from service.understanding.marks import Term
from service.understanding.marks.stations import is_home_station
from service.understanding.probes import as_text
from training.tracker.grammar import names
from training.tracker.grammar.history import with_booking
from training.tracker.grammar.scope import Scope, required
from training.tracker.grammar.towns import STAFF
from training.tracker.samples import marker_of
from training.tracker.written.notation import Label, Piece
from training.tracker.written.scenes import field_keys

_UNKNOWN = 0.15  # the chance that a name or a value is left as one that the town lacks
_SHORTENED = 0.2
_ONE_WORD = 0.7


class Swapper:
    """For one line. The same words always become the same row."""

    def __init__(self, scope: Scope, keys: Mapping[str, str]) -> None:
        self.scope, self._keys, self._rng = scope, keys, scope.rng
        self._swapped: dict[str, str] = {}
        self._picked: list[Booking] = []
        self.booking: Booking | None = None  # that the present request picks out

    def begin(self, domain: str | None, labels: Sequence[Label]) -> None:
        """Each request that picks out a booking has one of its own, as each source has something to give."""
        self.scope = self.scope.within(domain) if domain else self.scope
        self.booking = self._next_booking() if domain and any(e.verb == "which" for e in labels) else None
        for source in (self._keys[each.source] for each in labels if each.source):
            context, other = self.scope.context, self.scope.within(source)
            is_known = source in context.focus or any(each.domain == source for each in context.bookings)
            if not is_known and other.domain.details and self._rng.random() < 0.5:
                self.scope = self.scope._replace(context=with_booking(other, context))

    def swapped(self, piece: Piece) -> Piece:
        label = piece.labels[0] if piece.labels else None
        words = label and self._words(label, piece.text)
        return piece._replace(text=words) if words else piece

    def _next_booking(self) -> Booking | None:
        scope = self.scope
        own = [each for each in scope.context.bookings if each.domain == scope.domain.key]
        if not (left := [each for each in own if each not in self._picked]):
            if not scope.domain.details or (not scope.context.bookings and self._rng.random() < 0.6):
                return None
            bookings = with_booking(scope, scope.context).bookings
            self.scope = scope._replace(context=replace(scope.context, bookings=bookings))
            left = [bookings[-1]]
        self._picked.append(self._rng.choice(left))
        return self._picked[-1]

    def _words(self, label: Label, words: str) -> str | None:
        scope, domain = self.scope, self.scope.domain
        if (
            label.verb == "pick"
            and label.key in ("price", "rating", "stars")
            and any(map(str.isdigit, words))
        ):
            return self._amount_listed(label)
        if label.key == "price":
            return words.translate(dict.fromkeys(map(ord, "£$€"), scope.setting.currency))
        if label.verb not in (
            "",
            "not",
            "all",
            "whether",
            "than",
            "compare",
            "still",
            "skip",
            "which",
            "pick",
        ):
            return None
        if label.key == "near" and _is_home_station(scope, words):
            return None
        if label.value == "venue" or label.key == "near":
            rows = [row for key in scope.town.schema for row in self._venues(key)]
            known = [row for row in scope.context.focus.values() if row in rows]
            return self._once(
                words, [row.name for row in (known if self._rng.random() < 0.5 else []) + rows[:1]]
            )
        if label.value or not label.key:
            return None
        if label.key == "reference":
            return self.booking.reference if self.booking else names.reference(self._rng)
        if label.key == "staff" and STAFF in scope.town.schema:
            return self._once(words, [row.name for row in scope.town.rows(STAFF)])
        if label.key == "person":
            return (
                names.invented(self._rng, scope.setting.catalogue, "person")
                if self._rng.random() < 0.5
                else None
            )
        keys = field_keys(scope.setting, domain.key, label.key)
        field = domain.fields[keys[0]] if keys else None
        if not field or field.ranks or field.role is Role.PRICE:
            return None
        if label.verb in ("pick", "which", "still") and field.kind in (
            Kind.NAME,
            Kind.CHOICE,
            Kind.TIME,
            Kind.PLACE,
        ):
            row = self._row_meant(label, field.key)
            value = (
                row.value(field) if row and (field.kind is not Kind.TIME or label.verb == "pick") else None
            )
            text = None if value is None else str(value)
            return self._named(text, label) if text and field.kind is Kind.NAME else text
        if self._rng.random() < _UNKNOWN and label.verb in ("", "not"):
            return None
        if field.kind is Kind.NAME:
            return self._named(self._once(words, [row.name for row in self._likely_rows(label)]), label)
        values = [str(each) for each in scope.town.values(domain.key, field.key)]
        is_known = words.lower() in map(str.lower, values)
        return self._once(words, values) if field.kind in (Kind.CHOICE, Kind.PLACE) and not is_known else None

    def _venues(self, domain: str) -> list[Row]:
        is_venue = self.scope.town.schema[domain].shape is Shape.VENUES and domain not in (STAFF, "service")
        rows = list(self.scope.town.rows(domain)) if is_venue else []
        return self._rng.sample(rows, len(rows))

    def _once(self, words: str, options: Sequence[str]) -> str:
        unused = [each for each in options if each not in self._swapped.values()] or [words]
        return self._swapped.setdefault(words.lower(), self._rng.choice(unused).replace("_", " "))

    def _amount_listed(self, label: Label) -> str:
        scope = self.scope
        field = scope.domain.fields[scope.one_of(field_keys(scope.setting, scope.domain.key, label.key))]
        value = required(required(self._row_meant(label, field.key)).value(field))
        is_money = label.key == "price" and field.kind is Kind.NUMBER
        return scope.setting.currency * is_money + as_text(value)

    def _named(self, name: str, label: Label) -> str:
        """One word is enough for a name that was just said."""
        words, context = name.removeprefix("The ").split(), self.scope.context
        is_known = any(row.name == name for row in (*context.listed, *context.focus.values()))
        if is_known and self._rng.random() < (_ONE_WORD if label.verb == "pick" else _SHORTENED):
            word = self._rng.choice([each for each in words if len(each) > 3] or [name])
            terms = (
                each for each in marker_of(self.scope.town).mark(word, context) if isinstance(each, Term)
            )
            if {meaning.value for term in terms for meaning in term.meanings if meaning.row} == {name}:
                return word
        if self._rng.random() < _SHORTENED and len(words) > 1 and len(words[0]) > 5:
            return words[0]
        return " ".join(words) if self._rng.random() < 0.5 else name

    def _row_meant(self, label: Label, key: str) -> Row | None:
        scope = self.scope
        if label.verb == "which":
            return scope.town.row(self.booking.row or "") if self.booking else None
        if label.verb == "still":
            return scope.context.focus.get(scope.domain.key)
        held = [row.facts.get(key) for row in scope.context.listed]
        distinct = [row for row, own in zip(scope.context.listed, held, strict=True) if held.count(own) == 1]
        return scope.one_of([row for row in required(distinct) if key in row.facts])

    def _likely_rows(self, label: Label) -> Sequence[Row]:
        """People mostly name what was just listed, and turn down what was just offered."""
        context, key = self.scope.context, self.scope.domain.key
        rows, focus = self.scope.town.rows(key), context.focus.get(key)
        listed = [
            row for row in context.listed if row.domain == key and row.name not in self._swapped.values()
        ]
        if len(context.listed) > 1 and listed and self._rng.random() < 0.85:
            return listed
        if focus and self._rng.random() < (0.6 if label.verb else 0 if context.filling else 0.25):
            return [focus] if focus.name not in self._swapped.values() else rows
        return [row for row in rows if row != focus]


def _is_home_station(scope: Scope, words: str) -> bool:
    marks = marker_of(scope.town).mark(words, scope.context) if words.endswith("station") else ()
    return any(is_home_station(scope.town, words, each) for each in marks)
