"""A booking in words. Each phrase holds its venue and every one of its details."""

from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta

from msgspec.structs import replace

from service.booking.clock import OFFSET_KEY
from service.booking.record import Action, Request
from service.database import Town
from service.schema import Domain, Field, Kind, Role, Shape
from service.schema.calendar import DATE_KEY, WEEKDAY_KEY, days_after
from service.schema.details import DATE, DETAILS, NOTE, RIDE
from service.wording import english, facts, values
from service.wording.phrase import Phrase, indefinite, joined, literal, quoted, say, slot
from service.wording.topic import Need, Topic, in_forms

REFERENCE = "reference"
PLAIN = "booking"  # what one books where the schema does not say
_SERVICES = ("service", "treatment", "package", "class", "lesson", "workshop", "consultation")
_PATTERNS = {
    Role.ORIGIN: "from {}",
    Role.DESTINATION: "to {}",
    Role.STAFF: "with {}",
    Role.PARTY: "for {}",
    Role.ROOMS: "in {}",
    Role.DATE: "on {}",
    Role.TIME: "at {}",
    Role.DEPARTS: "leaving at {}",
    Role.ARRIVES: "arriving at {}",
    Role.NIGHTS: "for {}",
    Role.PERSON: "in the name of {}",
}
_ORDER = {role: position for position, role in enumerate(_PATTERNS)}


def domain_of(town: Town, key: str | None) -> Domain:
    """A booking outlives its domain's file."""
    noun = (key or PLAIN).replace("_", " ")
    return town.schema.get(key or "") or Domain(key or "", noun, english.plural(noun))


def booked(domain: Domain) -> Phrase:
    """What one books: "table"."""
    return literal(domain.noun if domain.shape is Shape.SERVICE and domain.booked == PLAIN else domain.booked)


def some(town: Town, request: Request) -> Phrase:
    """As in "a table at Nandos for 2 people on Friday 8 January 2027", or "tickets on TR1234 ..."."""
    domain = domain_of(town, request.domain)
    party = domain.detail_for(Role.PARTY)
    if domain.timing and party and request.details.get(party.key, "1") != "1":
        return _particulars(town, request, literal(english.plural(domain.booked)))
    return _particulars(town, request, _several(domain, request) or indefinite(booked(domain)))


def yours(town: Town, request: Request) -> Phrase:
    """Always in the singular."""
    domain = domain_of(town, request.domain)
    noun = literal("journey") if domain.shape is Shape.TIMETABLE else booked(domain)
    if several := _several(domain, request):
        noun = say("booking of {}", several)
    elif domain.is_one_each:
        noun = say("{} hire", noun)
    return _particulars(town, request, say("your {}", noun))


def in_short(town: Town, request: Request) -> Phrase:
    """As in "your table at Nandos"."""
    return yours(town, replace(request, details={}))


def _counted(domain: Domain, request: Request) -> Field | None:
    """The detail that says how many are booked."""
    field = domain.detail_for(Role.PARTY if domain.is_one_each else Role.ROOMS)
    return field if field and request.details.get(field.key, "").isdecimal() else None


def _several(domain: Domain, request: Request) -> Phrase | None:
    """As in "2 rooms" or "3 bikes"."""
    if not (field := _counted(domain, request)):
        return None
    number = int(request.details[field.key])
    if field.role is Role.ROOMS:
        return values.quantity(field, number)
    noun = domain.booked if number == 1 else english.plural(domain.booked)
    return say("{} {}", slot(field.key, str(number)), literal(noun))


def to_come(town: Town, request: Request) -> Phrase:
    """What the agent has yet to see to: "the change to your table at Nandos ..."."""
    return say("the change to {}" if request.action is Action.CHANGE else "{}", yours(town, request))


def preposition(domain: Domain) -> str:
    """Between what one books and its row: a seat on a train, a ticket to a show, a booking for a haircut."""
    if domain.shape is Shape.TIMETABLE:
        return "on"
    is_service = domain.detail_for(Role.STAFF) or domain.noun.rpartition(" ")[2] in _SERVICES
    return "to" if domain.dates else "for" if is_service else "at"


def _particulars(town: Town, request: Request, noun: Phrase) -> Phrase:
    domain, parts = domain_of(town, request.domain), [noun]
    if request.name:
        pattern = f"{preposition(domain)} {{}}"
        parts.append(say(pattern, facts.name_of(town, domain, request.name)))
    given = {key: value for key, value in request.details.items() if not _is_assigned(domain, key)}
    if counted := _counted(domain, request):
        del given[counted.key]
    return joined([*parts, *details(town, domain, given)])


def details(town: Town, domain: Domain, given: Mapping[str, str]) -> list[Phrase]:
    fields = {key: _field(domain, key) for key in given if key != WEEKDAY_KEY or DATE_KEY not in given}
    phrases, others = [], []
    for key, field in sorted(fields.items(), key=lambda item: _ORDER.get(item[1].role, len(_ORDER))):
        value = values.stated(town, field, given[key])
        if field.role is Role.ARRIVES:
            link = "and " * any(each.role is Role.DEPARTS for each in fields.values())
            by = "by" if domain.shape is Shape.SERVICE else "at"
            phrases.append(say(f"{link}arriving {by} {{}}", value))
        elif field.role is Role.NIGHTS and given.get(DATE_KEY, "")[:1].isdecimal() and given[key].isdecimal():
            last = values.day(town, days_after(given[DATE_KEY], int(given[key])))
            phrases.append(say("for {} until {}", value, last))
        elif field.role in _PATTERNS:
            phrases.append(say(_PATTERNS[field.role], value))
        elif key == OFFSET_KEY and DATE_KEY in given:
            eve = datetime.fromisoformat(given[DATE_KEY]) - timedelta(1)
            is_first = eve.replace(tzinfo=town.timezone).isoformat().endswith(given[key])
            others.append(literal(f"{'before' if is_first else 'after'} the clocks go back"))
        elif field is NOTE:
            others.append(say("note: {}", quoted(key, given[key])))
        else:
            others.append(say("{}: {}", values.label(field), value))
    return [*phrases, say("({})", joined(others, "; "))] if others else phrases


def to_do(town: Town, request: Request) -> Phrase:
    """What follows "to". It is all that an act can say of a request which is not yet done."""
    return _action(town, request, {"book": "book", "make": "make", "change": "change", "cancel": "cancel"})


def done(town: Town, request: Request) -> Topic:
    past = {"book": "booked", "make": "made", "change": "changed", "cancel": "cancelled"}
    if request.action is Action.CHANGE:
        state = say("you now have {}", some(town, request))
    else:
        is_booking = _is_plain(town, request) or _counted(domain_of(town, request.domain), request)
        made = "confirmed" if is_booking else "booked"
        state = say(f"{{}} is {made if request.action is Action.MAKE else 'cancelled'}", yours(town, request))
    return in_forms("done", {"verb": _action(town, request, past), "is": state}, Need.OPENING)


def recorded(town: Town, request: Request, *, is_news: bool) -> Topic:
    """In place of `done`, where the venue has not been told. The admission is inside each form."""
    states = {Action.MAKE: "recorded", Action.CHANGE: "recorded", Action.CANCEL: "recorded as cancelled"}
    forms = {"is": say(f"{{}} is {states[request.action]}", yours(town, request))}
    if is_news:
        what = "the cancellation of {}" if request.action is Action.CANCEL else "{}"
        forms["verb"] = say(f"recorded {what}", yours(town, request))
    untold = _untold(town, request)
    return in_forms("done", {form: say("{}, {}", each, untold) for form, each in forms.items()}, Need.OPENING)


def _untold(town: Town, request: Request) -> Phrase:
    domain, row = domain_of(town, request.domain), town.row(request.row or "")
    who = "venue" if domain.shape is Shape.VENUES else "company"
    field = domain.field_for(Role.PHONE)
    if row and field and (phone := row.value(field)):
        return say(f"but the {who} has not been told, so please call {{}}", values.stated(town, field, phone))
    return literal(f"but the {who} has not been told")


def receipts(town: Town, request: Request, *, is_live: bool) -> Iterator[Topic]:
    """What the user is given with a booking: a service's car and number, and the reference."""
    domain = domain_of(town, request.domain)
    for key, value in request.details.items():
        if is_live and _is_assigned(domain, key):
            yield facts.fact_topic(town, domain, domain.fields[key], (value,), Need.OWED)
    if request.reference:
        reference = say("reference number is {}", slot(REFERENCE, request.reference))
        yield in_forms(REFERENCE, {"is": reference}, Need.OWED)


def _action(town: Town, request: Request, verbs: Mapping[str, str]) -> Phrase:
    if request.action is Action.CANCEL:
        return say(f"{verbs['cancel']} {{}}", yours(town, request))
    if request.action is Action.CHANGE:
        return say(f"{verbs['change']} your booking so that you have {{}}", some(town, request))
    return say(f"{verbs['make' if _is_plain(town, request) else 'book']} {{}}", some(town, request))


def _is_plain(town: Town, request: Request) -> bool:
    """One makes a booking, and does not book it."""
    return booked(domain_of(town, request.domain)).text == PLAIN


def _is_assigned(domain: Domain, key: str) -> bool:
    return domain.shape is Shape.SERVICE and key in domain.fields and key not in domain.details


def _field(domain: Domain, key: str) -> Field:
    """The operator's system may add details of its own."""
    if key in (DATE_KEY, WEEKDAY_KEY):
        return DATE
    if key == NOTE.key:
        return NOTE
    known = domain.details.get(key) or domain.fields.get(key) or DETAILS.get(key) or RIDE.get(key)
    return known or Field(key, Kind.TEXT, key.replace("_", " "))
