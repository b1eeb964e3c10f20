"""What each act must and may speak of."""

import re
from collections.abc import Iterator

from service.booking.record import Action, Request
from service.database import Row, Town
from service.database.locales import emergency_number
from service.dialogue.acts import Act, Move
from service.schema import Domain, Kind, OpenAt, Order, Role, Shape
from service.schema.calendar import weekday
from service.schema.details import NOTE
from service.wording import availability, bookings, business, costs, facts, questions, searches, values
from service.wording.phrase import Phrase, indefinite, joined, literal, quoted, say, series, slot
from service.wording.topic import Need, Topic, in_forms, in_words, single

NAME = "name"
_TWO_NUMBERS = re.compile(r"\S*\d \d")
_LISTED_FORMS = {"noun": "{}", "adj": "{}", "with": "{}", "verb": "which {}", "is": "whose {}"}
_UNCONFIRMED = in_words("unconfirmed", ("it is not yet confirmed", "it isn't confirmed yet"), Need.OWED)
_UNCHANGED = in_words("unchanged", ("your booking stays as it was", "your booking is unchanged"), Need.OWED)


def usage_of(town: Town, act: Act) -> str:
    """Where an act's words are in `usages.toml`: under its move, but for a few that read in several ways."""
    match act.move:
        case Move.OFFER | Move.INFORM if _is_of_business(town, act):
            return "business"
        case Move.ASK_BOOK if _is_of_business(town, act):
            return "ask_book_here"
        case Move.COUNT if act.count == 1:
            return "count_one"
        case Move.ASK_FIELD if act.request:
            return "ask_of_journey"
        case Move.LIST if act.count:
            return "shortlist"
        case Move.READ_BACK if act.count:
            return "read_back_next"
        case Move.QUEUED if act.count:
            return "queued_next"
        case Move.ASK_ALTERNATIVE if act.texts:
            return "ask_that_time"
        case Move.PASSED_ON if act.texts:
            return "contact_passed_on"
        case Move.HANDOVER if not act.texts:
            return "no_handover"
        case Move.STATUS | Move.ALREADY_BOOKED if act.is_untold:
            return Move.DONE
        case Move.STATUS:
            return f"status_{act.status}"
        case Move.OUT_OF_RANGE if (
            town.schema[act.domain or ""].details[act.details[0]].kind is not Kind.NUMBER
        ):
            return "invalid"
    return act.move


def topics_of(town: Town, act: Act, *, is_named: bool = False) -> list[Topic]:
    """If its row `is_named` by the sentence before, it can be "it"."""
    domain = bookings.domain_of(town, act.request.domain if act.request else act.domain)
    rows = [row for key in act.rows if (row := town.row(key))]
    if act.move.is_question:
        return list(_question(town, domain, act))
    if act.move in availability.MOVES:
        return list(availability.room_topics(town, domain, act, rows))
    if act.request:
        return list(_booking(town, act, act.request))
    if act.move in (Move.OFFER, Move.INFORM) and _is_of_business(town, act):
        return [single("ours", business.ours(town, domain, rows[0], act.fields))]
    if act.move in (Move.OFFER, Move.INFORM):
        return list(_description(town, domain, act, rows[0]))
    if act.move is Move.SHARED:
        return [_shared(town, domain, rows[0], act.fields)]
    if act.move in (Move.COUNT, Move.NO_MATCH, Move.NO_MORE):
        return [_matches(town, domain, act)]
    return list(_about_rows(town, domain, act, rows, is_named) if rows else _remark(town, domain, act))


def _is_of_business(town: Town, act: Act) -> bool:
    return town.business is not None and act.domain == town.business.domain


def _description(town: Town, domain: Domain, act: Act, row: Row) -> Iterator[Topic]:
    name = facts.name_of(town, domain, row.name)
    owed = list(facts.fact_topics(town, domain, row, act.fields, Need.OWED, None if act.order else name))
    if act.order:
        yield single("best", _best(town, domain, act, act.order, name))
    else:
        forms = {"[name]": name}
        if domain.shape is Shape.TIMETABLE and domain.name:
            forms["[name:is]"] = say(
                "{} is {}", values.label(domain.name), values.stated(town, domain.name, row.name)
            )
        yield Topic(NAME, forms, Need.OPENING)
    extras = [key for key in act.extras if key not in act.fields]
    topics = facts.free_once(
        [*owed, *facts.fact_topics(town, domain, row, extras, Need.OPTIONAL, None if act.order else name)]
    )
    yield from topics
    if not any(topic.name == Role.CATEGORY for topic in topics):
        yield in_forms(Role.CATEGORY, {"noun": facts.noun_of(town, domain, row)}, Need.OPTIONAL)


def _best(town: Town, domain: Domain, act: Act, order: Order, name: Phrase) -> Phrase:
    """The name comes last, or "in the north" after it would narrow what the row is the best of."""
    if order.near:  # "one" might be taken for another of the landmark's kind
        nearest = searches.foremost(town, domain, order, literal("one"))
        return say("of the {} that I found, the {} is {}", literal(domain.plural), nearest, name)
    noun = "direct " * (domain.shape is Shape.TIMETABLE) + (domain.plural if act.count else "one")
    best = say(
        "one of the {}" if act.count else "the {}", searches.foremost(town, domain, order, literal(noun))
    )
    return say("of those that I can compare, {} is {}" if act.gaps else "{} is {}", best, name)


def _shared(town: Town, domain: Domain, row: Row, keys: tuple[str, ...]) -> Topic:
    """What can follow "each of them"."""
    is_named = domain.name and domain.name.key in keys
    predicates = [say("is called {}", facts.name_of(town, domain, row.name))] if is_named else []
    for topic in facts.fact_topics(town, domain, row, keys, Need.OWED):
        field = domain.fields[topic.fields[0]]
        if token := topic.token("verb"):
            predicates.append(topic.phrases[token])
        elif token := topic.token("with"):
            predicates.append(
                say("runs {}" if topic.name in facts.PREPOSITIONS else "is {}", topic.phrases[token])
            )
        elif token := topic.token("noun"):
            predicates.append(say("is {}", indefinite(topic.phrases[token])))
        else:
            value = values.all_stated(town, field, row.facts[field.key])
            predicates.append(say("has {} as its {}", value, values.label(field)))
    return single("shared", series(predicates))


def _matches(town: Town, domain: Domain, act: Act) -> Topic:
    def form(is_long: bool) -> Phrase:
        is_plural = act.move is not Move.COUNT or act.count != 1
        alternatives = [act.wanted | each for each in act.either] or [act.wanted]
        rows = series(
            [
                searches.sought(town, domain, each, gaps=act.gaps, is_plural=is_plural, is_long=is_long)
                for each in alternatives
            ],
            "or",
        )
        if act.move is Move.COUNT:
            return say("{} {}", slot("count", f"{act.count:,}") if is_plural else literal("one"), rows)
        if act.move is Move.NO_MATCH:
            return say("direct {}", rows) if domain.shape is Shape.TIMETABLE else rows
        rows = searches.further(town, domain, act.order, rows) if act.order else say("other {}", rows)
        return rows if act.wanted else say("{} for that search", rows)

    short, long = form(False), form(True)
    is_garbled = _TWO_NUMBERS.match(short.text)  # "5 3-star hotels"
    return in_forms("matches", {"short": long if is_garbled else short, "long": long}, Need.OPENING)


def _about_rows(town: Town, domain: Domain, act: Act, rows: list[Row], is_named: bool) -> Iterator[Topic]:
    names = [facts.name_of(town, town.schema[row.domain], row.name, n) for n, row in enumerate(rows)]
    is_ours, it = _is_of_business(town, act), literal("it") if is_named else names[0]
    match act.move:
        case Move.LIST:
            items = [_item(town, domain, act, row, names[n], n + 1) for n, row in enumerate(rows)]
            listed = joined(items, "; ") if act.fields or act.extras else series(items)
            if act.order:
                listed = say(
                    "{}, with the {} first",
                    listed,
                    searches.foremost(town, domain, act.order, literal("one")),
                )
            yield single("list", listed)
        case Move.UNKNOWN:
            yield single("unknown", _unknown(domain, act, None if is_ours else names[0]))
        case Move.BEST if act.order:
            best = searches.foremost(town, domain, act.order, literal("one"))
            tie = say("{} are level on {}", series(names), values.label(domain.fields[act.order.field or ""]))
            yield single("winner", tie if names[1:] else say("the {} is {}", best, names[0]))
        case Move.FITS:
            words = quoted("words", act.texts[0])
            source = literal("its listing") if is_named else say("the listing for {}", names[0])
            source = literal("our own description") if is_ours else source
            is_within = names[0].text.casefold() in act.texts[0].casefold()
            yield single("fit", say("{} says {}", literal("the listing") if is_within else source, words))
        case Move.OPEN | Move.CLOSED:
            when = next(each for each in act.wanted.values() if isinstance(each, OpenAt))
            state = "open" if act.move is Move.OPEN else "closed"
            subject = literal("we are") if is_ours else say("{} is", it)
            moment = values.opening(town, when)
            yield single("opening", say(f"{{}} {state} on {{}}", subject, moment))
            yield from facts.fact_topics(town, domain, rows[0], act.fields, Need.OWED)
        case Move.DISTANCE:
            anchor = town.place(act.order.near if act.order else rows[1].key)
            apart = values.distance(town, (anchor and town.distance(rows[0], anchor)) or 0)
            other = searches.landmark(town, act.order) if act.order else names[1]
            yield single("distance", say("{} is about {} from {} in a straight line", it, apart, other))
        case _:
            yield from _remark(town, domain, act)


def _item(town: Town, domain: Domain, act: Act, row: Row, name: Phrase, number: int) -> Phrase:
    parts = [say(f"({number}) {{}}", name)]
    keys, hours = (*act.fields, *act.extras), domain.hours
    opening = facts.opening(town, hours, row) if hours and hours.key in keys else None
    keys = tuple(key for key in keys if not (opening and domain.fields.get(key) is hours))
    left = list(facts.fact_topics(town, domain, row, keys, Need.OWED))
    nouns = ((topic, topic.phrases[token].text) for topic in left if (token := topic.token("noun")))
    named = [topic for topic, noun in nouns if noun.casefold() in name.text.casefold().split()]
    left = [topic for topic in left if topic not in named]  # "Fenland Life Museum, museum"
    for form, pattern in _LISTED_FORMS.items():
        parts += [say(pattern, topic.phrases[token]) for topic in left if (token := topic.token(form))]
        left = [topic for topic in left if not topic.token(form)]
    return joined([*parts, *filter(None, [opening])], ", ")


def _unknown(domain: Domain, act: Act, name: Phrase | None) -> Phrase:
    """With no name, the business speaks of itself."""
    fields = [domain.fields[key] for key in act.fields]
    if name and len(fields) == 1 and facts.is_setting(fields[0]):
        return say("whether {} is {}", name, values.label(fields[0]))
    flags = [facts.amenity(field) for field in fields if field.kind is Kind.FLAG]
    others = [values.label(field) for field in fields if field.kind is not Kind.FLAG]
    has, lies = (say("{} has", name), say("{} is", name)) if name else (literal("we have"), literal("we are"))
    if not others:
        return say("whether {} {}", has, series(flags, "or")) if flags else say("exactly where {}", lies)
    unknown = (
        say("the {} for {}", series(others, "or"), name) if name else say("our {}", series(others, "or"))
    )
    has = literal("it has") if name else has
    return say("{}, or whether {} {}", unknown, has, series(flags, "or")) if flags else unknown


def _booking(town: Town, act: Act, request: Request) -> Iterator[Topic]:
    if act.is_untold:
        yield bookings.recorded(town, request, is_news=act.move is Move.DONE)
    elif act.move is Move.DONE:
        yield bookings.done(town, request)
    elif act.move in (Move.READ_BACK, Move.REQUESTED, Move.REFUSED):
        priced = (costs.in_passing(town, each) for each in act.costs)
        yield single("request", joined([bookings.to_do(town, request), *priced], ", "))
    elif act.move is Move.NO_TOTAL:
        yield single("unpriced", bookings.in_short(town, request))
    elif act.move is Move.QUEUED:
        yield single("booking", bookings.to_come(town, request))
    elif act.move is Move.ALREADY_BOOKED:
        yield single("held", say("you already have {}", bookings.some(town, request)))
    else:
        yield single("booking", bookings.yours(town, request))
    if act.move is Move.REQUESTED or (act.move is Move.ALREADY_BOOKED and act.status == "requested"):
        yield _UNCONFIRMED
    if act.move is Move.REFUSED and request.action is not Action.MAKE:
        yield _UNCHANGED
    if act.move not in (Move.REFUSED, Move.REPLACING, Move.QUEUED, Move.CLASH, Move.NO_TOTAL):
        yield from bookings.receipts(town, request, is_live=_is_live(act, request))


def _is_live(act: Act, request: Request) -> bool:
    return act.status not in ("cancelled", "refused") if act.status else request.action is not Action.CANCEL


def _remark(town: Town, domain: Domain, act: Act) -> Iterator[Topic]:
    quotes = [quoted("words", text) for text in act.texts]
    match act.move:
        case Move.SCOPE if town.business:
            name = facts.name_of(town, town.schema[town.business.domain], town.business.name)
            can_book = any(each.details for each in town.schema.values())
            yield single(
                "domains", say("bookings, and questions about {}" if can_book else "questions about {}", name)
            )
        case Move.SCOPE:
            yield single("domains", series([literal(each.plural) for each in town.schema.values()]))
        case Move.EMERGENCY:
            call, number = literal("call the emergency services"), emergency_number(town.country)
            yield single("call", say("{} on {}", call, slot("contact", number)) if number else call)
        case Move.HANDOVER | Move.PASSED_ON if act.texts:
            yield single("contact", series([slot("contact", text) for text in act.texts], "or"))
        case Move.CANNOT_CHECK | Move.CANNOT_ANSWER:
            words = series(quotes or [literal("that")], "or")
            elsewhere = say("{} this time, as I found that only in other listings", words)
            yield single("words", elsewhere if act.gaps else words)
        case Move.TOTAL:
            yield single("total", costs.total(town, act.costs, act.count or 1))
        case Move.NO_TOTAL:
            yield single("unpriced", literal("that"))
        case Move.NO_BASIS:
            unknown = (
                "whether that is for each person or for all of you"
                if act.fields
                else "what it would all come to from that price alone"
            )
            yield single("basis", literal(unknown))
        case Move.NOTED:
            yield single("words", quoted("note", "; ".join(act.texts)))
        case Move.LONG_NOTE:
            yield single("length", say("{} characters", slot("count", str(NOTE.limit))))
        case Move.QUOTE:
            yield single("quote", joined([slot("answer", text) for text in act.texts]))
        case Move.HINT:
            yield single("hint", questions.hint(town, domain, act))
        case Move.BEYOND_TIMETABLE:
            yield single("when", values.day(town, act.texts[0]))
        case Move.PAST | Move.NO_SUCH_TIME:
            yield single("when", values.moment(town, act.texts[0], "".join(act.texts[1:2])))
        case Move.WRONG_WEEKDAY:
            on, day = values.day(town, act.texts[0], with_weekday=False), weekday(act.texts[0]).title()
            yield single("weekday", say("{} is a {}", on, slot("day", day)))
        case Move.GONE:
            yield single("noun", literal(domain.noun if act.domain else "one"))
        case Move.NOT_BOOKABLE if row := town.row(next(iter(act.rows), "")):
            yield single("nouns", facts.name_of(town, domain, row.name))
        case Move.NOT_BOOKABLE:
            yield single("nouns", literal(domain.plural if act.domain else "that"))
        case Move.MORE_BOOKINGS:
            more = "{} more, which I can find by the day, the place or the reference number"
            yield single("bookings", say(more, slot("count", str(act.count))))
        case Move.NO_BOOKING:
            clues = [quoted("words", values.day(town, text).text) for text in act.texts]
            elsewhere = literal("booking from this chat, but I can look one up by its reference number")
            yield single("bookings", say("booking that matches {}", series(clues)) if clues else elsewhere)
        case Move.OUT_OF_RANGE:
            field = domain.details[act.details[0]]
            is_number = field.kind is Kind.NUMBER
            yield (
                single("limits", questions.limits(field))
                if is_number
                else single("label", values.label(field))
            )


def _question(town: Town, domain: Domain, act: Act) -> Iterator[Topic]:
    match act.move:
        case Move.ASK_FIELD | Move.ASK_DETAIL:
            yield from questions.asked(town, domain, act)
        case Move.ASK_RELAX:
            yield single("relaxation", questions.relaxation(domain, act.fields))
        case Move.ASK_MEANT:
            yield single("readings", questions.readings(town, domain, act))
        case Move.ASK_ALTERNATIVE if not act.texts:
            yield single("alternatives", questions.alternatives(town, domain, act))
        case Move.ASK_WHICH:
            yield single("action", literal(act.texts[0] if act.texts else "choose"))
        case Move.ASK_BOOK if _is_of_business(town, act):
            verb = "make" if domain.booked == bookings.PLAIN else "book"
            yield single("to_book", say(f"{verb} {{}}", indefinite(bookings.booked(domain))))
        case Move.ASK_BOOK if domain.booked != bookings.PLAIN:
            yield single("booked", indefinite(bookings.booked(domain)), Need.OPTIONAL)
