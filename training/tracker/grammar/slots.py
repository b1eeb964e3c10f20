"""What each `{slot}` says: the words for a value, or a phrasing to expand in its place."""

from collections.abc import Callable
from datetime import date, timedelta
from functools import partial

from service.database.row import Row
from service.schema import Kind, OneOf, Role, Shape
from service.schema.calendar import clock, minutes
from training.tracker.grammar import dates, names
from training.tracker.grammar.scope import Scope, Words, required
from training.tracker.grammar.towns import plural

_FORMS = ("adj", "at", "has", "does", "can", "wish", "names", "least", "most", "less", "more")
_MONEY = {"£": "£{}|£{}|{} pounds|{} quid", "$": "${}|${}|{} dollars|{} bucks", "€": "€{}|{} euros|{}€"}


# Domains and fields


def _noun(scope: Scope) -> str:
    """Never one that is a category of venue in this town, unless it is the domain's own."""
    nouns = scope.entry.nouns.split("|")
    if scope.entry is not scope.setting.domains[scope.domain.key]:
        return scope.one_of(nouns)
    if scope.rng.random() < 0.6:
        return scope.domain.noun
    noun = scope.one_of(nouns)
    categories = [
        each
        for fields in scope.setting.fields.values()
        for each in fields.values()
        if each.role is Role.CATEGORY
    ]
    is_taken = any(noun in each.values.lower() for each in categories)
    is_taken |= any(noun == each.noun for each in scope.town.schema.values())
    return scope.domain.noun if is_taken else noun


def _form(name: str, scope: Scope) -> str:
    return f"`{required(getattr(required(scope.topic), name))}`"


def _one_value(scope: Scope, may_lack: bool = True) -> Words:
    topic = required(scope.topic)
    required(topic.kind is Kind.CHOICE)
    known = (
        [str(each) for each in scope.town.values(scope.domain.key, scope.field.key)] if scope.field else []
    )
    if not known or (may_lack and not topic.is_ranked and scope.rng.random() < 0.1):
        nouns = {each.noun for each in scope.town.schema.values()}
        lacking = [each.replace("_", " ") for each in topic.aliases if each not in known]
        return Words(
            scope.one_of([each for each in lacking if each not in nouns and each[0].isalnum()]), "value", None
        )
    value = scope.one_of([each for each in known if each != scope.domain.noun])
    aliases = required(scope.field).aliases.get(value)
    is_aliased = aliases and scope.rng.random() < (0.5 if value[0].isalpha() else 0.95)
    return Words(scope.one_of(aliases or ()) if is_aliased else value.replace("_", " "), "value", value)


def _old_value(scope: Scope) -> Words:
    constraint = scope.context.constraints[scope.domain.key][required(scope.field).key]
    value = required(constraint.values[0] if isinstance(constraint, OneOf) else None)
    required(required(scope.topic).kind is Kind.CHOICE)
    return Words(str(value).replace("_", " "), "old", value)


def _categories(scope: Scope) -> Words:
    words = _one_value(scope, may_lack=False)
    return words._replace(text=plural(words.text))


def _own_category(scope: Scope) -> Words:
    """The "hotel" that is a type of hotel."""
    required(scope.domain.noun in scope.town.values(scope.domain.key, required(scope.field).key))
    return Words(scope.domain.noun, "value", scope.domain.noun)


def _number(scope: Scope) -> Words:
    topic = required(scope.topic)
    required(topic.kind is Kind.NUMBER)
    value = float(scope.one_of(list(topic.aliases)))
    return Words(dates.number(scope.rng, value), "value", value)


def _amount(scope: Scope) -> Words:
    words = _number(scope)
    form = scope.one_of(required(scope.topic).amount.split("|"))
    money = scope.one_of(_MONEY[scope.setting.currency].split("|")).format(f"{words.value:g}")
    return words._replace(text=form.format(n=words.text, money=money))


# Rows and places


def _typed(scope: Scope, name: str) -> str:
    """As people type names: with no article or apostrophe, or with a letter left out."""
    chance = scope.rng.random()
    if chance < 0.25 and len(name.split()) > 2:
        return name.removeprefix("The ")
    if chance < 0.4:
        return name.replace("'", "").replace("&", "and")
    if chance < 0.43 and len(name) > 11 and name[-4:].isalpha():
        return name[:-3] + name[-2:]
    return name


def _any_row(scope: Scope) -> Row:
    keys = [key for key, each in scope.town.schema.items() if each.shape is Shape.VENUES]
    return scope.one_of(scope.town.rows(scope.one_of(keys)))


def _name(scope: Scope) -> Words:
    required(scope.domain.shape is Shape.VENUES)
    name = scope.one_of(scope.town.rows(scope.domain.key)).name
    return Words(_typed(scope, name), "name", name)


def _unknown_name(scope: Scope) -> Words:
    name = names.venue(scope.rng, scope.setting.catalogue, scope.entry)
    known = " ".join(row.name for key in scope.town.schema for row in scope.town.rows(key))
    required(name not in scope.setting.catalogue.words["awkward"] and max(name.split(), key=len) not in known)
    return Words(name, "name", None)


def _row(scope: Scope, row: Row) -> Words:
    return Words(_typed(scope, row.name), "row", row.key)


def _listed_time(scope: Scope) -> Words:
    row = scope.one_of(scope.context.listed)
    time = str(required(row.value(scope.domain.field_for(Role.DEPARTS))))
    return Words(dates.say_time(scope.rng, time, may_be_bare=False), "row", row.key)


def _source(scope: Scope) -> Words:
    """Another domain that has a venue in focus."""
    keys = [
        key
        for key in scope.context.focus
        if key != scope.domain.key and scope.town.schema[key].shape is Shape.VENUES
    ]
    key = scope.one_of(keys)
    return Words(_noun(scope.within(key)), "source", key)


def _place(scope: Scope) -> Words:
    catalogue, chance = scope.setting.catalogue, scope.rng.random()
    if scope.domain.shape is Shape.SERVICE:
        if chance < 0.3:
            return Words(names.invented(scope.rng, catalogue, "address"), "place", None)
        name = _any_row(scope).name
        return Words(_typed(scope, name), "place", name)
    stations = scope.town.values(scope.domain.key, required(scope.domain.field_for(Role.ORIGIN)).key)
    if chance < 0.07:
        name = scope.one_of(catalogue.words["place"])
        required(not any(name in str(each) for each in stations))
        return Words(name, "place", None)
    name = str(scope.one_of(stations))
    return Words(_typed(scope, name), "place", name)


# Dates, times and other details


def _say_date(scope: Scope, day: date, part: str = "date") -> Words:
    text, before = dates.say_date(scope.rng, day, scope.context.now.date(), scope.town.locale)
    return Words(text, part, day.isoformat(), before)


def _on_date(scope: Scope) -> Words:
    today = scope.context.now.date()
    if scope.rng.random() < 0.04:
        days = scope.rng.randint(2, 14)
        return Words(f"in {dates.number(scope.rng, days)} days", "date", str(today + timedelta(days)))
    return _say_date(scope, dates.random_date(scope.rng, today))


def _date(scope: Scope) -> Words:
    return _say_date(scope, dates.random_date(scope.rng, scope.context.now.date()))._replace(before="")


def _weekday(scope: Scope) -> Words:
    day = scope.context.now.date() + timedelta(scope.rng.randint(1, 6))
    return Words(f"{day:%A}", "date", day.isoformat())


def _wrong_weekday(scope: Scope) -> Words:
    day = scope.context.now.date() + timedelta(scope.rng.randint(3, 90))
    other = day + timedelta(scope.rng.randint(1, 6))
    form = scope.one_of((f"{day.day} {day:%B}", f"{day:%B} {dates.ordinal(day.day)}"))
    return Words(f"{other:%A} {form}", "date", day.isoformat())


def _stay(scope: Scope) -> str:
    today, nights = scope.context.now.date(), scope.rng.randint(1, 5)
    first = today + timedelta(scope.one_of((1, 2, 3, 4, 5, 6, scope.rng.randint(7, 90))))
    last = first + timedelta(nights)
    forms = [
        (f"{first.day} {first:%B}", f"{last.day} {last:%B}"),
        (f"{first:%B} {first.day}", f"{last:%B} {last.day}"),
    ]
    if (first - today).days < 7:
        forms = [(f"{first:%A}", f"{last:%A}")]
    start, end = scope.one_of(forms)
    return f"`date={first} {start}` (to|to|until|till|through) `nights={nights} {end}`"


def _time(scope: Scope) -> Words:
    time = dates.random_time(scope.rng, scope.entry.hours)
    hour = minutes(time) // 60
    is_plain = not scope.entry.hours[0] <= (hour + 12) % 24 <= scope.entry.hours[1]
    # A timetable's "5:15" is in the morning.
    may_be_bare = is_plain and (scope.domain.shape is Shape.VENUES or 8 <= hour <= 12)
    return Words(dates.say_time(scope.rng, time, may_be_bare), "time", time)


def _bare_time(hours: tuple[int, int], scope: Scope) -> Words:
    time = dates.random_time(scope.rng, hours)
    return Words(dates.say_bare_time(scope.rng, time), "time", time)


def _period(scope: Scope) -> str:
    low = scope.one_of((7, 8, 9, 9, 10, 13, 14, 15, 16, 17, 18, 19))
    high = low + scope.rng.randint(1, 2)
    half = "am" if high < 12 else "pm"
    ends = [
        (f"{low:02}:00", f"{high:02}:00"),
        (f"{low % 12}{'am' if low < 12 else 'pm'}", f"{high % 12 or 12}{half}"),
    ]
    ends += [(str(low), str(high))] if low < 12 else [(str(low % 12), f"{high % 12}{half}")]
    start, end = scope.one_of(ends)
    return f"between `low={low:02}:00 {start}` and `high={high:02}:00 {end}`"


def _soon(scope: Scope) -> Words:
    text, wait = scope.one_of(
        (
            ("an hour", 60),
            ("half an hour", 30),
            ("two hours", 120),
            ("20 minutes", 20),
            ("15 mins", 15),
            ("3 hours", 180),
        )
    )
    return Words(f"in {text}", "time", clock(minutes(f"{scope.context.now:%H:%M}") + wait))


def _count(part: str, counts: tuple[int, ...], scope: Scope) -> Words:
    count = scope.one_of(counts)
    return Words(dates.number(scope.rng, count), part, str(count))


def _invented(kind: str, scope: Scope) -> Words:
    text = names.invented(scope.rng, scope.setting.catalogue, kind)
    return Words(text.lower() if kind == "email" else text, kind, None)


def _details(is_all: bool, scope: Scope) -> str:
    """Each in its own rule, with the party, date and time in any order."""
    roles = [
        each.role for each in required(scope.domain.details).values() if is_all or scope.rng.random() < 0.5
    ]
    early = [each for each in required(roles) if each not in (Role.PERSON, Role.PHONE, Role.EMAIL)]
    rules = scope.rng.sample(early, len(early)) + [each for each in roles if each not in early]
    return scope.one_of((" ", " ", " ", ", ")).join(f"<give_{each}>" for each in rules)


def _answers(is_all: bool, scope: Scope) -> str:
    question, domain = scope.context.said[-1], scope.domain
    asked = [domain.details[key].role for key in question.details] + [
        domain.fields[key].role for key in question.fields
    ]
    if len(asked) == 1:
        return f"<answer_{asked[0]}>"
    chosen = scope.rng.sample(asked, len(asked) if is_all else 1)
    return scope.one_of((" ", ", ", ", ", " and ")).join(f"<tell_{each}>" for each in chosen)


# Bookings, and the options in the last reply


def _booked_name(scope: Scope) -> Words:
    required(scope.domain.shape is Shape.VENUES)
    name = required(scope.booking.name) if scope.booking else str(_name(scope).value)
    return Words(_typed(scope, name), "name", name)


def _booked_date(scope: Scope) -> Words:
    if not scope.booking:
        return _weekday(scope)
    day = date.fromisoformat(required(scope.booking.details.get("date")))
    return _say_date(scope, day)


def _booked_time(scope: Scope) -> Words:
    keys = [
        each.key
        for each in (
            scope.domain.detail_for(Role.TIME),
            scope.domain.detail_for(Role.DEPARTS),
            scope.domain.field_for(Role.DEPARTS),
        )
        if each
    ]
    key = required(keys)[0]
    if not scope.booking:
        return _time(scope)
    time = required(scope.booking.details.get(key))
    return Words(dates.say_time(scope.rng, time, may_be_bare=False), "time", time)


def _reference(scope: Scope) -> Words:
    reference = scope.booking.reference if scope.booking else names.reference(scope.rng)
    return Words(reference, "reference", reference)


def _alternative(scope: Scope) -> Words:
    [(key, value)] = scope.one_of(scope.context.said[-1].alternatives).items()
    if scope.domain.details[key].kind is Kind.DATE:
        return _say_date(scope, date.fromisoformat(value))._replace(before="")
    return Words(dates.say_time(scope.rng, value, may_be_bare=True), "time", value)


def _reading(scope: Scope) -> Words:
    text = scope.one_of(scope.context.said[-1].texts)
    return Words(text.replace("_", " "), "position", str(scope.context.said[-1].texts.index(text)))


SLOTS: dict[str, Callable[[Scope], str | Words]] = {
    "noun": _noun,
    "nouns": lambda scope: plural(_noun(scope)),
    "kind": lambda scope: Words(_noun(scope), "kind", scope.domain.key),
    "unit": lambda scope: scope.entry.booked,
    "booked": lambda scope: Words(scope.entry.booked, "booked", scope.domain.key),
    "to": lambda scope: required(scope.entry.to),
    "need": lambda scope: required(scope.entry.wish),
    "town": lambda scope: scope.town.name,
    **{name: partial(_form, name) for name in _FORMS},
    "ask": lambda scope: required(required(scope.topic).ask),
    "label": lambda scope: required(scope.field).label,
    "doing": lambda scope: "^{does}",
    "value": lambda scope: "{one}" if scope.rng.random() < 0.87 else "<several_values>",
    "one": _one_value,
    "known": partial(_one_value, may_lack=False),
    "old": _old_value,
    "categories": _categories,
    "own_category": _own_category,
    "n": _number,
    "amount": _amount,
    "name": _name,
    "unknown_name": _unknown_name,
    "focus": lambda scope: _row(scope, required(scope.context.focus.get(scope.domain.key))),
    "row": lambda scope: _row(scope, scope.one_of(scope.town.rows(scope.domain.key))),
    "landmark": lambda scope: _row(scope, _any_row(scope)),
    "listed": lambda scope: _row(scope, scope.one_of(scope.context.listed)),
    "listed_time": _listed_time,
    "source": _source,
    "place": _place,
    "date": _date,
    "on_date": _on_date,
    "weekday": _weekday,
    "wrong_weekday": _wrong_weekday,
    "stay": _stay,
    "time": _time,
    "evening": partial(_bare_time, (18, 21)),
    "afternoon": partial(_bare_time, (13, 16)),
    "morning": partial(_bare_time, (8, 11)),
    "period": _period,
    "soon": _soon,
    "party": partial(_count, "party", (2, 2, 2, 2, 3, 3, 4, 4, 4, 5, 5, 6, 6, 7, 8, 9, 10, 11, 12, 15, 25)),
    "nights": partial(_count, "nights", (2, 2, 2, 3, 3, 4, 4, 5, 6, 7, 10, 14)),
    "few": partial(_count, "few", (2, 2, 3, 4)),
    **{kind: partial(_invented, kind) for kind in ("person", "phone", "email")},
    "all_details": partial(_details, True),
    "some_details": partial(_details, False),
    "all_answers": partial(_answers, True),
    "one_answer": partial(_answers, False),
    "booked_name": _booked_name,
    "booked_on": _booked_date,
    "booked_date": lambda scope: _booked_date(scope)._replace(before=""),
    "booked_time": _booked_time,
    "reference": _reference,
    "alternative": _alternative,
    "reading": _reading,
}
