"""Slots for what a domain or a field is called, and for the values of a field."""

from functools import partial

from service.schema import YES, Kind, OneOf, Role
from training.tracker.grammar import dates
from training.tracker.grammar.scope import Scope, Slots, Words, required
from training.tracker.grammar.towns import plural

_FORMS = ("adj", "at", "has", "does", "can", "wish", "names", "least", "most", "less", "more")
_MONEY = {"£": "£{}|£{}|{} pounds|{} quid", "$": "${}|${}|{} dollars|{} bucks", "€": "€{}|{} euros|{}€"}


def noun(scope: Scope) -> str:
    """Never one that is a category of venue in this town, unless it is the domain's own."""
    nouns = scope.entry.nouns.split("|")
    if scope.entry is not scope.setting.domains[scope.domain.key]:
        return scope.one_of(nouns)
    slang = [word for word in scope.domain.words if word not in nouns]
    if scope.rng.random() < 0.6:
        return scope.one_of([scope.domain.noun, *slang])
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


def _term(scope: Scope) -> str:
    """The town's own word for the field, which is all that is known of one that the catalogue lacks."""
    field = required(scope.field)
    required(required(scope.topic).wanted == YES)
    return f"`{scope.one_of([field.label, *field.words])}`"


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


SLOTS: Slots = {
    "noun": noun,
    "nouns": lambda scope: plural(noun(scope)),
    "kind": lambda scope: Words(noun(scope), "kind", scope.domain.key),
    "unit": lambda scope: scope.entry.booked,
    "booked": lambda scope: Words(scope.entry.booked, "booked", scope.domain.key),
    "to": lambda scope: required(scope.entry.to),
    "need": lambda scope: required(scope.entry.wish),
    "town": lambda scope: scope.town.name,
    **{name: partial(_form, name) for name in _FORMS},
    "ask": lambda scope: required(required(scope.topic).ask),
    "label": lambda scope: required(scope.field).label,
    "term": _term,
    "doing": lambda scope: "^{does}",
    "value": lambda scope: "{one}" if scope.rng.random() < 0.87 else "<several_values>",
    "one": _one_value,
    "known": partial(_one_value, may_lack=False),
    "old": _old_value,
    "categories": _categories,
    "own_category": _own_category,
    "n": _number,
    "amount": _amount,
}
