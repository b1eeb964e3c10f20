"""Commands at random, sensible or not, weighted toward bookings."""

from service.dialogue import commands as c
from service.schema import Anything, Between, Kind, NoneOf, OneOf, OpenAt, Shape
from tests.dialogue.talk import FRIDAY, SATURDAY

DATES = (FRIDAY, FRIDAY, SATURDAY, "2027-05-03", "2027-01-01")
TIMES = ("12:30", "18:00", "18:00", "19:00", "04:00", "23:45")
_BY_KIND = {
    Kind.DATE: DATES,
    Kind.TIME: TIMES,
    Kind.NUMBER: ("2", "2", "3", "0", "99"),
    Kind.PLACE: ("a", "b", "c"),
}


def random_message(rng, talk):
    message = _request(rng, talk)
    while rng.random() < 0.2:
        message += [c.Then(rng.random() < 0.15), *_request(rng, talk)]
    return message


def _request(rng, talk):
    schema = talk.situation.town.schema
    is_same = talk.state.domain in schema and rng.random() < 0.7
    domain = schema[talk.state.domain] if is_same else rng.choice(list(schema.values()))
    if rng.random() < (0.7 if talk.state.pending else 0.15):
        message = [c.Signal.YES]
    elif talk.bookings and domain.details and rng.random() < 0.3:
        detail = rng.choice(list(domain.details.values()))
        message = [
            rng.choice((c.Change, c.Change, c.Cancel))(_which(rng, domain, talk)),
            _give(rng, domain, detail),
        ]
    elif rng.random() < 0.25:
        message = _order(rng, domain, talk)
    else:
        message = [_command(rng, domain, talk)]
    while rng.random() < 0.35:
        message.append(
            _command(rng, domain if rng.random() < 0.8 else rng.choice(list(schema.values())), talk)
        )
    return message


def _order(rng, domain, talk):
    named = [domain.name] if domain.shape is Shape.VENUES else []
    route = [field for field in domain.fields.values() if field.kind in (Kind.PLACE, Kind.DATE)]
    return [
        c.Book(domain.key),
        *(c.Constrain(domain.key, f.key, OneOf((_value(rng, domain, f, talk),))) for f in (*named, *route)),
        *(_give(rng, domain, field) for field in domain.details.values() if rng.random() < 0.9),
    ]


def _give(rng, domain, field):
    return c.Give(domain.key, field.key, rng.choice(_BY_KIND.get(field.kind, ("text",))))


def _value(rng, domain, field, talk):
    if field.kind in (Kind.DATE, Kind.TIME):
        return rng.choice(_BY_KIND[field.kind])
    return rng.choice([*talk.situation.town.values(domain.key, field.key)[:3]] * 4 or ["nowhere"])


def _constraint(rng, domain, field, talk):
    value = _value(rng, domain, field, talk)
    if field.kind is Kind.HOURS:
        return OpenAt(rng.choice(DATES), rng.choice((None, *TIMES)))
    if field.kind in (Kind.NUMBER, Kind.TIME):
        return rng.choice((Between(low=value), Between(high=value), OneOf((value,)), Anything()))
    return rng.choice((OneOf((value,)), OneOf((value,)), NoneOf((value,)), OneOf(("nowhere",)), Anything()))


def _which(rng, domain, talk):
    booking = rng.choice(list(talk.bookings.values())) if talk.bookings else None
    ways = [{}, {}, {"domain": domain.key}, {"is_all": True}, {"position": rng.randint(-2, 2)}]
    ways += [{"date": rng.choice(DATES)}, {"time": rng.choice(TIMES)}, {"reference": "AAAA2222"}]
    ways += [{"name": booking.name}, {"reference": booking.reference}] if booking else []
    return c.Which(**rng.choice(ways))


def _command(rng, domain, talk):
    key, which = domain.key, _which(rng, domain, talk)
    field = rng.choice(list(domain.fields.values()))
    options = [
        *rng.sample(list(c.Signal), 3),
        *(c.Signal.NO, c.Seek(key), c.Ask(key, field.key), c.Unheld(key, "a sea view", rng.random() < 0.5)),
        *(c.Book(key, *(rng.random() < 0.2 for _ in range(3))), c.WrongWeekday(key, FRIDAY)),
        *(c.Change(which), c.Change(which), c.Cancel(which), c.Cancel(which), c.Show(which)),
        c.Total(rng.choice((None, key)), rng.choice((None, 90))),
        rng.choice((c.Ambiguous(None, None, (key,)), c.Refer(key, field.key), c.Ask(key))),
    ]
    if domain.details:
        detail = rng.choice(list(domain.details.values()))
        amount = rng.choice((-60, -1, 1, 60))
        options += [_give(rng, domain, detail)] * 4 + [
            c.Shift(key, detail.key, amount),
            c.Refer(key, detail.key, rng.choice((None, *talk.situation.town.schema))),
            c.Retract(key, rng.choice((detail.key, field.key))),
            c.Note(rng.choice(("a pram", "no nuts", ""))),
        ]
    if domain.shape is not Shape.SERVICE:
        listed = [row for row in talk.state.listed if row.startswith(f"{key}/")]
        options += [
            c.Browse(key, rng.choice(list(c.Browsing))),
            c.Compare(key),
            c.Near(key, None, None, rng.random() < 0.5),
        ]
        options += [c.Sort(key, field.key, rng.random() < 0.5, rng.random() < 0.5)]
        options += [c.Pick(key, rng.choice(listed))] if listed else []
        if field.is_searchable and field.kind is not Kind.DATE:
            constraint = _constraint(rng, domain, field, talk)
            options += [c.Constrain(key, field.key, constraint)] * 3 + [c.Ask(key, field.key, constraint)]
    return rng.choice(options)
