"""A step of a situation or a part of an outcome, in one town's terms. README.md gives the notation."""

import re
import shlex
from dataclasses import dataclass, field, replace
from datetime import date, time

from service.database import Row, Town
from service.errors import ConciergeError
from service.schema import Between, Constraint, Domain, Field, Kind, NoneOf, OneOf, OpenAt, Role, Value
from service.schema.calendar import DATE_KEY

_TERM = re.compile(r"([^=<>!@]+)(!=|<=|>=|=|@)(.+)")
_OPTIONAL_DETAILS = ("rooms", "note")  # a case may give them of any booking


@dataclass(frozen=True, slots=True)
class Clause:
    verb: str
    domain: Domain | None = None
    rows: tuple[Row, ...] = ()
    words: tuple[str, ...] = ()  # that name no domain and no row: a field, `low`, a note's word
    wishes: dict[str, Constraint] = field(default_factory=dict)
    details: dict[str, str] = field(default_factory=dict)

    @property
    def subject(self) -> Domain:
        if self.domain is None:
            raise ConciergeError(f"`{self.verb}` needs a domain or a name that the town has")
        return self.domain

    def is_about(self, domain: str, row: str | None) -> bool:
        return domain == self.subject.key and (not self.rows or any(each.key == row for each in self.rows))


def read_clause(text: str, town: Town) -> Clause:
    tokens = shlex.shlex(text, posix=True)
    tokens.whitespace_split, tokens.quotes, tokens.commenters = True, '"', ""  # names hold apostrophes
    verb, *others = tokens
    clause = Clause(verb)
    for token in others:
        term = _TERM.fullmatch(token)
        clause = _with_term(clause, *term.groups(), town=town) if term else _with_word(clause, token, town)
    return clause


def field_named(domain: Domain, key: str) -> Field | None:
    """`date` and `hours` stand for whatever the town calls them."""
    return domain.fields.get(key) or {DATE_KEY: domain.field_for(Role.DATE), "hours": domain.hours}.get(key)


def _with_word(clause: Clause, word: str, town: Town) -> Clause:
    if clause.domain is None and word in town.schema and clause.verb not in ("note", "tells", "asks"):
        return replace(clause, domain=town.schema[word])
    domains = [clause.domain.key] if clause.domain else town.schema
    row = next((row for key in domains for row in town.rows(key) if row.name.lower() == word.lower()), None)
    if row is None:
        return replace(clause, words=(*clause.words, word))
    return replace(clause, domain=town.schema[row.domain], rows=(*clause.rows, row))


def _with_term(clause: Clause, key: str, operator: str, text: str, *, town: Town) -> Clause:
    domain = clause.subject
    if key == "asks":
        return replace(clause, words=(*clause.words, text))
    if operator == "=" and (key in domain.details or key in _OPTIONAL_DETAILS):
        if key in domain.details:
            _value(domain.details[key], text, town, domain)
        return replace(clause, details=clause.details | {key: text})
    wished = field_named(domain, key)
    if wished is None or not wished.is_searchable or (operator == "@") != (wished.kind is Kind.HOURS):
        raise ConciergeError(f"{domain.key} has no `{key}{operator}`")
    wish: Constraint
    if operator == "@":
        day, _, moment = text.partition("T")
        wish = OpenAt(date.fromisoformat(day).isoformat(), moment or None)
    else:
        values = tuple(_value(wished, each, town, domain) for each in text.split(","))
        wish = _constraint(wished, operator, values, clause.wishes.get(wished.key))
    return replace(clause, wishes=clause.wishes | {wished.key: wish})


def _constraint(
    wished: Field, operator: str, values: tuple[Value, ...], old: Constraint | None
) -> Constraint:
    if operator == "=":
        return OneOf(values)
    if operator == "!=":
        return NoneOf((*old.values, *values) if isinstance(old, NoneOf) else values)
    if wished.ranks:
        place = wished.ranks.index(str(values[0]))
        return OneOf(wished.ranks[: place + 1] if operator == "<=" else wished.ranks[place:])
    bounds = old if isinstance(old, Between) else Between()
    return Between(bounds.low, values[0]) if operator == "<=" else Between(values[0], bounds.high)


def _value(of: Field, text: str, town: Town, domain: Domain) -> Value:
    """As the town spells it. A user may wish for a value that no row has."""
    match of.kind:
        case Kind.NUMBER:
            return float(text)
        case Kind.DATE:
            return date.fromisoformat(text).isoformat()
        case Kind.TIME:
            return f"{time.fromisoformat(text):%H:%M}"
    return next((each for each in town.values(domain.key, of.key) if str(each).lower() == text.lower()), text)
