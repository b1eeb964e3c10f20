"""What a row says in a field, in each form that a sentence can take it in.

adj   a _ restaurant          cheap
with  a restaurant _          in the north; with no parking; leaving at 09:15
verb  it _                    serves Thai food; has 4 stars
is    the _                   phone number is 01223 000000
of    the _                   phone number for Nandos is 01223 000000
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from service.database import Row, Town
from service.schema import NO, YES, Domain, Field, Kind, Role, Shape, Value
from service.wording import english, values
from service.wording.phrase import Phrase, indefinite, joined, literal, quoted, say, series, slot
from service.wording.topic import Need, Topic, in_forms
from service.wording.values import all_stated, label

Forms = dict[str, Phrase]

PREPOSITIONS = {Role.ORIGIN: "from", Role.DESTINATION: "to", Role.DATE: "on", Role.TIME: "at"}
MOTIONS = {Role.DEPARTS: ("leaves", "leaving"), Role.ARRIVES: ("arrives", "arriving")}
CONTACTS = (Role.ADDRESS, Role.POSTCODE, Role.PHONE, Role.EMAIL, Role.WEBSITE)
# Labels that go without saying.
_STARS = ("star rating", "stars", "rating")
_WHOLE_PRICE = re.compile(r"(?:price|cost|fare)(?: per (?:ticket|hour|day|night))?|ticket price")
_RATE = re.compile(r"(?:price|cost|rate)(?: per (.+))?|(?:hour|dai|night|week|month)ly (?:price|cost|rate)")
_ITEM_PRICE = re.compile(r"(main course|meal|dish|pint|adult|child|ticket|lesson|class|session) price")
_SETTINGS = ("indoors", "outdoors")
_PERIODIC = {"hourly": "hour", "daily": "day", "nightly": "night", "weekly": "week", "monthly": "month"}
_EATEN = ("food", "cuisine")
_STREETS = ("street", "road")
_PRICE_ADJECTIVES = {"moderate": "{}ly priced"}
_CODE = re.compile(r"[^\W\d]+ ?\d+")  # names one journey, as in "TR1234", and not a line
_KINDS = re.compile(r"(?:kinds|types|sorts) of (.+)")
_FEE = re.compile(r"(.+) (?:fee|charge)")
_FREE_TOPICS = ("free", "no_fee")
_FREE = re.compile(r"is free|has no (?:entrance|entry|admission) \w+")
_HOURS = re.compile(r"from |\d|\w+day\b")  # that read on from "the opening hours are"
_ONE = re.compile(r"(at \w+ )?1")
_MOST_UNASKED_FLAGS = 2
_BARE_WORDS = 3  # a longer text is put in quotation marks


def name_of(town: Town, domain: Domain, name: str, position: int = 0) -> Phrase:
    """Templates tell a reply's second and third rows by a digit."""
    text = values.stated(town, domain.name, name).text if domain.name else name
    named = slot(f"{domain.name.key if domain.name else 'name'}{position + 1 if position else ''}", text)
    is_line = (
        domain.shape is Shape.TIMETABLE and not _CODE.fullmatch(text) and domain.noun not in text.lower()
    )
    return say("the {} {}", named, literal(domain.noun)) if is_line else named


def noun_of(town: Town, domain: Domain, row: Row) -> Phrase:
    """A guesthouse is not called a hotel."""
    styles = (
        each for each in domain.fields.values() if are_nouns(town, domain, each, row.facts.get(each.key, ()))
    )
    field = next(styles, None)
    if field is None or field.key not in row.facts:
        return literal(domain.noun)
    return series([category(town, field, value) for value in row.facts[field.key]])


def are_nouns(town: Town, domain: Domain, field: Field, held: Sequence[Value]) -> bool:
    """Whether a row is called by these values: "a guesthouse", "a gastropub"."""
    if not is_eaten(field) or domain.field_for(Role.CATEGORY):
        return field.role is Role.CATEGORY
    return bool(held) and all(english.is_eatery(values.stated(town, field, each).text) for each in held)


def kinds_of(field: Field, value: Phrase) -> Phrase | None:
    """Under "kinds of bike", "electric" is "electric bikes"."""
    found = _KINDS.fullmatch(field.label) if field.kind is Kind.CHOICE and field.role is Role.OTHER else None
    return say("{} {}", value, literal(english.plural(found[1]))) if found else None


def category(town: Town, field: Field, value: Value, *, is_plural: bool = False) -> Phrase:
    noun = values.stated(town, field, value)
    if english.is_pursuit(noun.text) or english.is_plural(noun.text):  # "a yoga gym", and not "a yoga"
        owners = (each for each in town.schema.values() if field in each.fields.values())
        noun = joined([noun, *(literal(each.noun) for each in islice(owners, 1))])
    return Phrase(english.plural(noun.text), f"{noun.template} -s") if is_plural else noun


def fact_topics(
    town: Town, domain: Domain, row: Row, keys: Sequence[str], need: Need, name: Phrase | None = None
) -> Iterator[Topic]:
    """Flags that agree are one topic, so that "no" can never seem to cover one that is there."""
    fields = [domain.fields[key] for key in keys if key in domain.fields and key in row.facts]
    for answer, topic in ((YES, "has"), (NO, "lacks")):
        agreed = (each for each in fields if each.kind is Kind.FLAG and row.facts[each.key] == (answer,))
        if flags := [each for each in agreed if not is_setting(each)]:
            fields = [field for field in fields if field not in flags]
            flags = flags[:_MOST_UNASKED_FLAGS] if need is Need.OPTIONAL else flags
            yield in_forms(topic, flag_forms(flags, answer), need, tuple(flag.key for flag in flags))
    others = (field for field in fields if field.kind is not Kind.NAME)
    yield from free_once([fact_topic(town, domain, each, row.facts[each.key], need, name) for each in others])


def fact_topic(
    town: Town, domain: Domain, field: Field, held: Sequence[Value], need: Need, name: Phrase | None = None
) -> Topic:
    value = all_stated(town, field, held, "to" if field.has_ranges else "and")
    topic, forms = _forms(town, domain, field, held, value)
    if topic not in ("area", "free", "no_fee", "partly", *PREPOSITIONS):
        subject, verb = label(field), "are" if english.is_plural(field.label) else "is"
        if topic == "number" and verb == "are" and field.unit == "{}":
            subject, verb = say("number of {}", subject), "is"
        elif topic == "text" and _is_prose(field, value.text):
            value = quoted(field.key, value.text)
        elif is_eaten(field):
            subject = say("type of {}", subject) if field.label == _EATEN[0] else subject
        elif topic == "vehicle":
            value = indefinite(value)
        forms["is"] = say(f"{{}} {verb} {{}}", subject, value)
        if name:
            forms["of"] = say(f"{{}} for {{}} {verb} {{}}", subject, name, value)
    return in_forms(topic, forms, need, (field.key,))


def opening(town: Town, hours: Field, row: Row) -> Phrase | None:
    """As in "open from 09:00 to 17:00", if the hours read on from that word."""
    value = all_stated(town, hours, row.facts[hours.key]) if hours.key in row.facts else None
    return say("open {}", value) if value and value.text.startswith("from ") else None


def free_once(topics: Sequence[Topic]) -> list[Topic]:
    """ "It is free" and "it has no entrance fee" are one fact, which is told as the first of them."""
    alike = [
        e for e in topics if e.name in _FREE_TOPICS and _FREE.fullmatch(e.phrases[f"[{e.name}:verb]"].text)
    ]
    if len(alike) != 2:
        return list(topics)
    first, second = alike
    both = first._replace(fields=first.fields + second.fields) if first.need is second.need else first
    return [both if topic is first else topic for topic in topics if topic is not second]


def amenity(flag: Field) -> Phrase:
    return indefinite(label(flag)) if english.is_countable(flag.label) else label(flag)


def is_setting(flag: Field) -> bool:
    """Whether a row is that, and does not have it."""
    return flag.kind is Kind.FLAG and flag.label in _SETTINGS


def flag_forms(flags: Sequence[Field], answer: str) -> Forms:
    if is_setting(flags[0]):
        setting = say("{}" if answer == YES else "not {}", label(flags[0]))
        return {"verb": say("is {}", setting), "with": setting}
    if answer == YES:
        things = series([amenity(flag) for flag in flags])
        return {"verb": say("has {}", things), "with": say("with {}", things)}
    things = series([label(flag) for flag in flags], "or")
    verb = "does not have {}" if flags[0].label.endswith(" included") else "has no {}"
    return {"verb": say(verb, things), "with": say("with no {}", things)}


def amount_forms(field: Field, amount: Phrase) -> Forms:
    if cost := rate(field, amount):
        return {"verb": say("costs {}", cost), "with": say("costing {}", cost)}
    if field.role is Role.PRICE and (item := _ITEM_PRICE.fullmatch(field.label)):
        charge = say("{} for {}", amount, indefinite(literal(item[1])))
        return {"verb": say("charges {}", charge), "with": say("charging {}", charge)}
    return {"verb": say("has {}", measure(field, amount)), "with": say("with {}", measure(field, amount))}


def price_adjective(town: Town, field: Field, value: Value) -> Phrase:
    band = values.stated(town, field, value)
    if pattern := _PRICE_ADJECTIVES.get(band.text):
        return Phrase(pattern.format(band.text), f"{band.template} -ly priced")
    return band


def is_in_stars(field: Field) -> bool:
    return field.role is Role.RATING and field.unit == "{} stars" and field.label in _STARS


def is_whole_price(field: Field) -> bool:
    """Whether the row itself costs that. A deposit of nothing does not make it free."""
    return field.role is Role.PRICE and (
        field.kind is Kind.CHOICE or bool(_WHOLE_PRICE.fullmatch(field.label))
    )


def rate(field: Field, amount: Phrase) -> Phrase | None:
    """What follows "costs", if the label says no more than that: "£45 a night"."""
    found = _RATE.fullmatch(field.label) if field.role is Role.PRICE else None
    if not found:
        return None
    per = found[1] or _PERIODIC.get(field.label.split()[0])
    if per in _PERIODIC.values():
        return say("{} {}", amount, indefinite(literal(per or "")))
    return say("{} per {}", amount, literal(per)) if per else amount


def is_eaten(field: Field) -> bool:
    return field.role is Role.STYLE and field.label.lower().partition(" ")[0] in _EATEN


def is_street(field: Field) -> bool:
    return field.kind is Kind.CHOICE and field.label in _STREETS


def measure(field: Field, amount: Phrase) -> Phrase:
    """What follows "has": "4 stars", "40 seats", "an entrance fee of £5"."""
    if is_in_stars(field):
        return amount
    if field.unit == "{}" and (things := english.counted(field.label)):
        return say(
            "{} {}", amount, literal(english.singular(things) if _ONE.fullmatch(amount.text) else things)
        )
    if english.is_plural(field.label):
        return say("{} of {}", label(field), amount)
    return say("{} of {}", indefinite(label(field)), amount)


def _is_prose(field: Field, text: str) -> bool:
    if field.kind is Kind.HOURS:
        return not _HOURS.match(text)
    return text.count(" ") >= _BARE_WORDS


def _forms(
    town: Town, domain: Domain, field: Field, held: Sequence[Value], value: Phrase
) -> tuple[str, Forms]:
    role, is_number = field.role, not isinstance(held[0], str)
    if is_setting(field) and held[0] in (YES, NO):
        return "partly", flag_forms([field], str(held[0]))
    if field.kind is Kind.FLAG:
        things = say("{} listed as {}", label(field), quoted(field.key, value.text))
        return "partly", {"verb": say("has {}", things), "with": say("with {}", things)}
    if role is Role.CAVEAT:
        return "partly", {"verb": say("has {}", value), "with": say("with {}", value)}
    if role in PREPOSITIONS and domain.timing:
        return role, {"with": say(f"{PREPOSITIONS[role] if len(held) == 1 else 'from'} {{}}", value)}
    if role in MOTIONS and domain.shape is Shape.TIMETABLE:
        verb, participle = MOTIONS[role]
        return role, {"verb": say(f"{verb} at {{}}", value), "with": say(f"{participle} at {{}}", value)}
    if role in CONTACTS or role is Role.VEHICLE:
        return role, {"with": say("at {}", value)} if role is Role.ADDRESS else {}
    if is_street(field):
        return Role.ADDRESS, {"with": say("on {}", value)}
    if role is Role.AREA:
        place = say("in {}", series([values.area(town, field, each) for each in held]))
        is_compass = values.COMPASS.fullmatch(value.text)
        return role, {"with": place, "town": say("{} of town", place) if is_compass else place}
    if kinds := kinds_of(field, value):
        return "partly", {"verb": say("has {}", kinds), "with": say("with {}", kinds)}
    if are_nouns(town, domain, field, held):
        return Role.CATEGORY, {"noun": series([category(town, field, each) for each in held])}
    if role is Role.STYLE:
        if is_eaten(field) and all(english.is_adjective(values.stated(town, field, v).text) for v in held):
            return "food", {
                "adj": value,
                "verb": say("serves {} food", value),
                "with": say("serving {} food", value),
            }
        return (role, {"adj": value}) if len(held) == 1 else ("choice", {})
    if role is Role.DURATION:
        return role, {"verb": say("takes {}", value), "with": say("taking {}", value)}
    if role is Role.PRICE:
        return _price_forms(town, domain, field, held, value)
    if not is_number:
        return "choice" if field.kind is Kind.CHOICE else "text", {}
    forms = amount_forms(field, value)
    if is_in_stars(field):
        return "stars", forms | {"adj": say("{}-star", values.figure(field, float(held[0])))}
    return "rating" if role is Role.RATING else "number", forms


def _price_forms(
    town: Town, domain: Domain, field: Field, held: Sequence[Value], value: Phrase
) -> tuple[str, Forms]:
    is_free, free = tuple(held) in ((0,), ("free",)), slot(field.key, "free")
    if is_free and is_whole_price(field):
        return "free", {"verb": say("is {}", free)}
    if is_free and (fee := _FEE.fullmatch(field.label)):
        lacking = say("has {} {}", slot(field.key, "no"), label(field))
        return "no_fee", {"verb": lacking, "is": say("{} is {}", literal(fee[1]), free)}
    if field.kind is Kind.CHOICE:
        adjective = joined([price_adjective(town, field, each) for each in held], " to ")
        forms = {"with": say("in the {} price range", value)}  # "££" is no adjective
        return "band", {"adj": adjective} | forms if value.text[0].isalpha() else forms
    if domain.shape is Shape.TIMETABLE and is_whole_price(field):
        fare = say("{} per ticket", value) if field.label.endswith(" per ticket") else value
        return "fare", {"verb": say("costs {}", fare), "with": say("costing {}", fare)}
    return "amount", amount_forms(field, value)
