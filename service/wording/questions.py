"""The fields and details that a question asks for."""

from collections.abc import Iterator, Sequence

from service.booking.record import Action, Request
from service.database import Town
from service.dialogue.acts import Act
from service.schema import Domain, Field, Kind, Role, Shape
from service.wording import bookings, english, facts, values
from service.wording.phrase import Phrase, indefinite, joined, literal, quoted, say, series, slot
from service.wording.topic import Need, Topic, in_words, single
from service.wording.values import label

# The words by which a question is known to be about a role.
_KEYWORDS = {
    Role.ORIGIN: ("departing from", "leaving from", "depart from", "leave from", "picked up"),
    Role.DESTINATION: ("destination", "going", "headed", "heading", "go"),
    Role.DEPARTS: ("leave", "depart", "departure time"),
    Role.ARRIVES: ("arrive", "arrival time"),
    Role.DATE: ("day", "date"),
    Role.TIME: ("time",),
    Role.PERSON: ("name",),
}
_EXAMPLES = {Kind.DATE: ("tomorrow", "next Friday"), Kind.TIME: ("19:30",), Kind.NUMBER: ("2",)}
_MOST_EXAMPLES = 5


def asked(town: Town, domain: Domain, act: Act) -> Iterator[Topic]:
    slots = [*(domain.fields[key] for key in act.fields), *(domain.details[key] for key in act.details)]
    times = tuple(field.key for field in slots if field.role in facts.MOTIONS)
    for field in slots:
        if len(times) < 2 or field.key not in times:
            yield _asked(domain, field, Need.OWED)._replace(fields=(field.key,))
    if len(times) > 1:
        yield in_words("either_time", ("leave or arrive",), Need.OWED)._replace(fields=times)
    for key in () if slots else act.extras:
        yield _asked(domain, domain.fields[key], Need.OPTIONAL)._replace(fields=(key,))
    if act.rows and (row := town.row(act.rows[0])):
        request = Request(Action.MAKE, domain.key, row.name, {})
        yield single("venue", say("for {}", bookings.in_short(town, request)))
    elif act.request:
        yield single("venue", say("for {}", bookings.yours(town, act.request)))
    yield from occasion(domain)


def occasion(domain: Domain) -> Iterator[Topic]:
    """Verbs that suit some domains and not others."""
    if domain.detail_for(Role.NIGHTS):
        yield in_words("staying", ("stay", "staying"), Need.OPTIONAL)
    elif domain.shape is Shape.TIMETABLE:
        yield in_words("travelling", ("travel", "travelling"), Need.OPTIONAL)


def relaxation(domain: Domain, keys: Sequence[str]) -> Phrase:
    """What follows "would you like to"."""
    fields = [domain.fields[key] for key in keys]
    others = [_subject(domain, f) for f in fields if f.kind is not Kind.FLAG]
    flags = [label(field) for field in fields if field.kind is Kind.FLAG]
    if not flags:
        return say("try a different {}", series(others or [literal("search")], "or"))
    waived = say("leave {} out of the search", series(flags, "or"))
    return say("try a different {}, or {}", series(others, "or"), waived) if others else waived


def hint(town: Town, domain: Domain, act: Act) -> Phrase:
    """The kind of answer that is needed: "the time, such as “19:30”"."""
    slots = [*(domain.fields[key] for key in act.fields), *(domain.details[key] for key in act.details)]
    hints = []
    for position, field in enumerate(slots):
        given = [values.stated(town, field, text).text for text in act.texts[:_MOST_EXAMPLES] if not position]
        examples = [
            quoted("example", values.on_the_clock(town, text))
            for text in given or _EXAMPLES.get(field.kind, ())
        ]
        if field.kind is Kind.FLAG:
            hints.append(say("a yes or a no to {}", label(field)))
        elif examples:
            hints.append(say("the {} (such as {})", label(field), series(examples, "or")))
        else:
            hints.append(say("the {}", label(field)))
    return series(hints or [literal("a few words on what you need")], "and" if act.details else "or")


def readings(town: Town, domain: Domain, act: Act) -> Phrase:
    if act.fields:
        field = domain.details.get(act.fields[0]) or domain.fields[act.fields[0]]
        return values.all_stated(town, field, act.texts, "or")
    nouns = [town.schema[text].noun if text in town.schema else text for text in act.texts]
    return series([indefinite(literal(noun)) for noun in nouns], "or")


def alternatives(town: Town, domain: Domain, act: Act) -> Phrase:
    """As in "at 20:00 or on Saturday 9 January 2027"."""
    return series([joined(bookings.details(town, domain, each)) for each in act.alternatives if each], "or")


def limits(field: Field) -> Phrase:
    if field.limit is None:
        return say("at least {}", values.quantity(field, 1))
    return say("{} to {}", slot(field.key, "1"), values.quantity(field, field.limit))


def _subject(domain: Domain, field: Field) -> Phrase:
    """What follows "which" or "a different"."""
    if field.role is Role.CATEGORY:
        return say("type of {}", literal(domain.noun))
    if facts.is_eaten(field):
        return literal("type of food")
    if field.kind is Kind.HOURS:
        return literal("time")
    if field.kind is Kind.NUMBER and english.is_plural(field.label) and field.unit == "{}":
        return say("number of {}", label(field))
    return label(field) if field.kind is Kind.FLAG else literal(english.singular(field.label))


def _asked(domain: Domain, field: Field, need: Need) -> Topic:
    role, name = field.role, _subject(domain, field)
    if role in _KEYWORDS and (domain.details.get(field.key) is field or domain.shape is Shape.TIMETABLE):
        words = tuple(w for w in _KEYWORDS[role] if w != "picked up" or domain.shape is Shape.SERVICE)
        return in_words(f"which_{role}", words, need)
    if role in (Role.PARTY, Role.NIGHTS) and domain.details.get(field.key) is field:
        many = {f"[many_{role}]": say("how many {}", literal(values.unit_of(field).format("").strip()))}
        booked = say("how many {}", literal(english.plural(domain.booked)))
        if role is Role.PARTY and domain.is_one_each:
            return single("many_seats", booked, need)
        if role is Role.PARTY and domain.shape is Shape.TIMETABLE:
            return Topic("many_seats", {"[many_seats]": booked} | many, need)
        return Topic(f"many_{role}", many, need)
    if role is Role.ROOMS:
        return single("many_seats", literal("how many rooms"), need)
    is_known = role in (Role.CATEGORY, Role.STYLE, Role.AREA, Role.PRICE, Role.RATING)
    if field.kind is Kind.FLAG:
        return single("which_flag", facts.amenity(field), need)
    if domain.details.get(field.key) is field:
        return single("which_contact" if role in facts.CONTACTS else "which_detail", name, need)
    return single(f"which_{role if is_known else 'field'}", name, need)
