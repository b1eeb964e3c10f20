"""A search in words: "cheap Thai restaurants in the north", "the cheapest"."""

from collections.abc import Mapping
from typing import NamedTuple

from service.database import Town
from service.database.landmarks import STATION, area_of
from service.schema import (
    NO,
    YES,
    AllOf,
    Between,
    Constraint,
    Domain,
    Field,
    Kind,
    NoneOf,
    OneOf,
    OpenAt,
    Order,
    Role,
    Value,
)
from service.wording import english, facts, values
from service.wording.phrase import Phrase, joined, literal, say, series, slot
from service.wording.values import all_stated, label

# The order in which English puts them.
_ROLES = (
    *(Role.AREA, Role.PRICE, Role.RATING, Role.STYLE),
    *(Role.ORIGIN, Role.DESTINATION, Role.DATE, Role.DEPARTS, Role.ARRIVES),
)
# The superlative and the comparative, for lowest first and for highest first.
_DEGREES = {
    Role.PRICE: (("cheapest", "cheaper"), ("most expensive", "more expensive")),
    Role.RATING: (("lowest rated", "lower rated"), ("highest rated", "higher rated")),
    Role.DEPARTS: (("earliest", "earlier"), ("latest", "later")),
    Role.DURATION: (("quickest", "quicker"), ("slowest", "slower")),
}
_HOURS = (("open earliest", "open earlier"), ("open latest", "open later"))
_WITHOUT_COMMAS = 2  # phrases after the noun
_READING_ON = ("called ", "in ", "from ", "to ", "on ", "at ", "between ", "with ")


class _Wish(NamedTuple):
    after: Phrase  # the noun
    before: Phrase | None = None  # if it can go there instead

    @property
    def as_listed(self) -> Phrase:
        if self.after.text.startswith("serving "):
            return self.after
        if self.before or not self.after.text.startswith("with "):
            return self.before or self.after
        return say("having {}", Phrase(*(spelling.removeprefix("with ") for spelling in self.after)))


def sought(
    town: Town,
    domain: Domain,
    wanted: Mapping[str, Constraint],
    *,
    gaps: bool = False,
    is_plural: bool = True,
    is_long: bool = False,
) -> Phrase:
    """Says every constraint. With `gaps`, one that some rows leave unsaid is only "listed as" met."""
    noun = literal(domain.plural if is_plural else domain.noun)
    before, after, clauses, listed = [], [], [], []
    for field in sorted((domain.fields[key] for key in wanted), key=_position):
        constraint, is_doubtful = wanted[field.key], gaps and town.has_gaps(domain.key, field.key)
        if isinstance(constraint, OneOf) and facts.are_nouns(town, domain, field, constraint.values):
            nouns = [facts.category(town, field, value, is_plural=is_plural) for value in constraint.values]
            noun = series(nouns, "or")
            continue
        wish = _wish(town, field, constraint)
        if wish.after.text.startswith("whose "):
            clauses.append(_wish(town, field, constraint, "listed as " * is_doubtful).after)
        elif is_doubtful:
            listed.append(wish.as_listed)
        elif wish.before and not (is_long and wish.after != wish.before):
            before.append(wish.before)
        else:
            after.append(wish.after)
    if listed:
        clauses.insert(0, say("listed as {}", series(_merged(listed, "having"))))
    rest = [*_in_series(_merged(after)), *([series(clauses)] if clauses else [])]
    is_strung_out = len(rest) > _WITHOUT_COMMAS and not domain.timing
    return joined([*before, noun, *([joined(rest, ", ")] if is_strung_out else rest)])


def foremost(town: Town, domain: Domain, order: Order, noun: Phrase) -> Phrase:
    """As in "cheapest hotel", "hotel with the highest capacity"."""
    if order.field is None:
        return say("nearest {} to {}", noun, landmark(town, order))
    field = domain.fields[order.field]
    if order.date:
        return say("{} {} on {}", noun, literal(_HOURS[order.is_descending][0]), values.day(town, order.date))
    if field.role in _DEGREES:
        return say(f"{_DEGREES[field.role][order.is_descending][0]} {{}}", noun)
    degrees = ("earliest", "latest") if field.kind is Kind.TIME else ("lowest", "highest")
    if english.is_plural(field.label) and field.unit == "{}":
        degrees = ("fewest", "most")
    return say(f"{{}} with the {degrees[order.is_descending]} {{}}", noun, label(field))


def further(town: Town, domain: Domain, order: Order, subject: Phrase) -> Phrase:
    """As in "cheaper hotels", "hotels with a higher capacity"."""
    if order.field is None:
        return say("{} nearer to {}", subject, landmark(town, order))
    field = domain.fields[order.field]
    if field.kind is Kind.HOURS:
        degree = say("{} {}", subject, literal(_HOURS[order.is_descending][1]))
        return say("{} on {}", degree, values.day(town, order.date)) if order.date else degree
    if field.role in _DEGREES:
        degree = literal(_DEGREES[field.role][order.is_descending][1])
        return joined([degree, subject])
    degrees = ("an earlier", "a later") if field.kind is Kind.TIME else ("a lower", "a higher")
    if english.is_plural(field.label):
        degrees = ("fewer", "more") if field.unit == "{}" else ("lower", "higher")
    return say(f"{{}} with {degrees[order.is_descending]} {{}}", subject, label(field))


def landmark(town: Town, order: Order) -> Phrase:
    if order.near == STATION:
        return literal("the station")
    if area := area_of(order.near or ""):
        fields = (each.fields[key] for each in town.schema.values() for key in each.keys(Role.AREA))
        name = next((values.area(town, each, area) for each in fields), slot("area", area))
        return name if name.text.lower().endswith(("centre", "center")) else say("the middle of {}", name)
    row = town.row(order.near or "")
    return facts.name_of(town, town.schema[row.domain], row.name, 1) if row else literal("it")


def _position(field: Field) -> int:
    if field.kind is Kind.NAME:
        return -1
    return _ROLES.index(field.role) if field.role in _ROLES else len(_ROLES)


def _merged(phrases: list[Phrase], word: str = "with") -> list[Phrase]:
    """As in "with parking and wifi". What is lacking goes last, so that its "no" covers nothing else."""
    held = sorted(
        (p for p in phrases if p.text.startswith(f"{word} ")), key=lambda p: p.text.startswith(f"{word} no ")
    )
    things = [Phrase(*(spelling.removeprefix(f"{word} ") for spelling in phrase)) for phrase in held]
    return [
        *(p for p in phrases if p not in held),
        *([say(f"{word} {{}}", series(things))] if things else []),
    ]


def _in_series(phrases: list[Phrase]) -> list[Phrase]:
    """ "In the north with parking" reads on, but "leaving at 09:00" and "arriving by 10:00" need an "and"."""
    separate = [each for each in phrases if not each.text.startswith(_READING_ON)]
    if len(separate) < 2:
        return phrases
    return [*(each for each in phrases if each not in separate), series(separate)]


def _wish(town: Town, field: Field, constraint: Constraint, hedge: str = "") -> _Wish:
    verb = "are" if english.is_plural(field.label) else "is"
    whose = f"whose {{}} {verb} {hedge}"
    match constraint:
        case OneOf(wanted):
            return _one_of(town, field, wanted) or _Wish(
                say(whose + "{}", label(field), all_stated(town, field, wanted, "or"))
            )
        case AllOf(wanted):
            both = say("both {}" if len(wanted) == 2 else "{}", all_stated(town, field, wanted))
            return _Wish(_serving(both) if facts.is_eaten(field) else say(whose + "{}", label(field), both))
        case NoneOf(unwanted):
            return _none_of(town, field, unwanted) or _Wish(
                say(whose + "not {}", label(field), all_stated(town, field, unwanted, "or"))
            )
        case Between(low, high) if low == high and low is not None:
            return _wish(town, field, OneOf((low,)), hedge)
        case Between(low, high) if field.ranks:
            first, last = (None if end is None else field.ranks.index(str(end)) for end in (low, high))
            return _wish(town, field, OneOf(field.ranks[first : None if last is None else last + 1]), hedge)
        case Between(low, high) if field.kind is Kind.NUMBER:
            amount = _bounds(town, field, low, high, ("at least {}", "at most {}"))
            return _Wish(facts.amount_forms(field, amount)["with"])
        case Between(low, high) if field.role in facts.MOTIONS:
            when = _bounds(town, field, low, high, ("at or after {}", "by {}"))
            return _Wish(say(f"{facts.MOTIONS[field.role][1]} {{}}", when))
        case Between(low, high) if field.kind is Kind.DATE:
            return _Wish(_bounds(town, field, low, high, ("on or after {}", "on or before {}")))
        case Between(low, high):
            when = _bounds(town, field, low, high, ("{} or later", "{} or earlier"))
            return _Wish(say(whose + "{}", label(field), when))
        case OpenAt():
            return _Wish(say("open on {}", values.opening(town, constraint)))
    return _Wish(say("with any {}", label(field)))


def _bounds(
    town: Town, field: Field, low: Value | None, high: Value | None, open_ended: tuple[str, str]
) -> Phrase:
    ends = [values.stated(town, field, end) for end in (low, high) if end is not None]
    if len(ends) == 2 and isinstance(low, float | int) and field.unit.startswith("{} "):
        return say("{} to {}", values.figure(field, low), ends[1])  # "3 to 4 stars"
    return say("between {} and {}" if len(ends) == 2 else open_ended[low is None], *ends)


def _one_of(town: Town, field: Field, wanted: tuple[Value, ...]) -> _Wish | None:
    value, role = all_stated(town, field, wanted, "or"), field.role
    if field.kind is Kind.NAME:
        return _Wish(say("called {}", value))
    if field.kind is Kind.FLAG and wanted in ((YES,), (NO,)):
        return _Wish(facts.flag_forms([field], str(wanted[0]))["with"])
    if role is Role.AREA:
        return _Wish(say("in {}", series([values.area(town, field, each) for each in wanted], "or")))
    if facts.is_street(field):
        return _Wish(say("on {}", value))
    if things := facts.kinds_of(field, value):
        return _Wish(say("with {}", things))
    if role is Role.STYLE:
        return _Wish(_serving(value) if facts.is_eaten(field) else value, value)
    if role is Role.PRICE and field.kind is Kind.CHOICE:
        adjectives = series([facts.price_adjective(town, field, each) for each in wanted], "or")
        return _Wish(say("in the {} price range", value), adjectives if value.text[0].isalpha() else None)
    if role in facts.PREPOSITIONS:
        return _Wish(say(f"{facts.PREPOSITIONS[role]} {{}}", value))
    if role in facts.MOTIONS:
        return _Wish(say(f"{facts.MOTIONS[role][1]} at {{}}", value))
    if field.kind is not Kind.NUMBER:
        return None
    if role is Role.PRICE and wanted == (0,):
        free = slot(field.key, "free")
        return _Wish(free, free) if facts.is_whole_price(field) else _Wish(say("with no {}", label(field)))
    is_starred = facts.is_in_stars(field) and len(wanted) == 1 and not isinstance(wanted[0], str)
    stars = say("{}-star", values.figure(field, float(wanted[0]))) if is_starred else None
    return _Wish(say("with {}", facts.measure(field, value)), stars)


def _none_of(town: Town, field: Field, unwanted: tuple[Value, ...]) -> _Wish | None:
    if field.kind is Kind.NAME:
        return _Wish(say("other than {}", all_stated(town, field, unwanted)))
    if field.role is Role.CATEGORY:
        nouns = [facts.category(town, field, each, is_plural=True) for each in unwanted]
        return _Wish(say("other than {}", series(nouns)))
    if field.role is Role.AREA:
        return _Wish(say("outside {}", series([values.area(town, field, each) for each in unwanted])))
    value = all_stated(town, field, unwanted, "or")
    if field.role is Role.PRICE and field.kind is Kind.CHOICE:
        return _Wish(say("outside the {} price range", value))
    if facts.is_eaten(field):
        return _Wish(say("not {}", _serving(value)))
    return _Wish(say("not on {}", value)) if facts.is_street(field) else None


def _serving(food: Phrase) -> Phrase:
    return say("serving {} food" if english.is_adjective(food.text) else "serving {}", food)
