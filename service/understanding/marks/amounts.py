"""Numbers, prices, and places in a list."""

from service.dialogue.acts import Move
from service.understanding.marks.mark import Mark, Money, Number, Position
from service.understanding.marks.patterns import Family, Grip, Hit, Names
from service.understanding.marks.tokens import figures, ordinals, spelt

_CURRENCIES = {
    **dict.fromkeys(("£", "gbp", "pound", "pounds", "quid", "pence"), "GBP"),
    **dict.fromkeys(("€", "eur", "euro", "euros"), "EUR"),
    **dict.fromkeys(("$", "dollar", "dollars", "buck", "bucks", "cents"), "$"),
    **dict.fromkeys(("¥", "yen"), "JPY"),
    **dict.fromkeys(("₹", "rupees"), "INR"),
    **dict.fromkeys(("chf", "francs"), "CHF"),
    **{code.lower(): code for code in ("USD", "CAD", "AUD", "NZD")},
}
_DOLLARS = {"CA": "CAD", "AU": "AUD", "NZ": "NZD", "SG": "SGD", "HK": "HKD"}
_IDIOMS = {"couple": 2, "pair": 2, "single": 1, "dozen": 12, "hundred": 100, "fiver": 5, "tenner": 10}


def _amount(hit: Hit) -> float:
    keys, tokens = hit.words("amount"), hit.tokens("amount")
    amount = float(hit.value("amount", _IDIOMS.get(keys[-1], 0)))
    if "dot" in keys or "point" in keys:
        digits = len(tokens[-1].text) if tokens[-1].text.isdecimal() else 1
        amount += (tokens[-1].value or 0) / 10**digits
    return round(amount + 0.5 * ("half" in keys), 6)


def _number(hit: Hit) -> Mark:
    return Number(*hit.span, _amount(hit))


def _negative(hit: Hit) -> Mark | None:
    """The sign must touch the digits and nothing before it: "-2", but not "Friday - 2"."""
    (sign, first, *_), text = hit.tokens(), hit.message.text
    is_sign = sign.key != "-" or (sign.end == first.start and not text[: sign.start][-1:].strip())
    return Number(*hit.span, -_amount(hit)) if is_sign else None


def _money(hit: Hit) -> Mark:
    unit = hit.key("unit") or "£"
    currency = _CURRENCIES[unit].replace("$", _DOLLARS.get(hit.message.territory, "USD"))
    return Money(*hit.span, _amount(hit) / (100 if unit in ("pence", "cents") else 1), currency)


def _nth(hit: Hit) -> Mark:
    return Position(*hit.span, (hit.value() - 1,))


def _from_end(hit: Hit) -> Mark:
    return Position(*hit.span, (-hit.value(default=2 if "penultimate" in hit.words() else 1),))


def _run(hit: Hit) -> Mark:
    count = hit.value("count")
    return Position(*hit.span, tuple(range(-count, 0) if hit.words("last") else range(count)))


def _listed(hit: Hit) -> Mark | None:
    """A bare number, unless it answers a booking's question."""
    context = hit.message.context
    is_answer = any(act.move is Move.ASK_DETAIL for act in context.said)
    return _nth(hit) if hit.value() <= len(context.listed) and not is_answer else None


def _middle(hit: Hit) -> Mark:
    return Position(*hit.span, (len(hit.message.context.listed) // 2 or 1,))


def _other(hit: Hit) -> Mark | None:
    context = hit.message.context
    others = tuple(index for index, row in enumerate(context.listed) if row != context.focus.get(row.domain))
    return Position(*hit.span, others) if 0 < len(others) < len(context.listed) else None


_NAMES: Names = {
    "SIGN": {"£", "€", "$", "¥", "₹", "gbp", "usd", "eur", "chf"},
    "CURRENCY": set(_CURRENCIES),
    "IDIOM": set(_IDIOMS),
    "NTH": ordinals(1, 10) | ordinals(1, 10, "="),
    "FEW": figures(1, 10) | spelt(1, 10),
    "ONE": '["=1" ones option choice]?',
}
MONEY = Family(
    _NAMES,
    (Grip.ALL, "(unit: SIGN) (amount: AMOUNT)", _money),
    (Grip.ALL, "(amount: AMOUNT | hundred) (?!SIGN FIGURES) (unit: CURRENCY)", _money),
    (Grip.ALL, "a (amount: [fiver tenner])", _money),
)
NUMBERS = Family(
    _NAMES,
    (Grip.SPAN, '["-" minus negative] (amount: AMOUNT)', _negative),
    (Grip.SPAN, "(amount: AMOUNT | IDIOM)", _number),
    (Grip.SPAN, "(amount: COUNT (and a half | point COUNT))", _number),
)
POSITIONS = Family(
    _NAMES,
    (Grip.SPAN, 'the? (["=1th" "1th" top] | (last: [last final bottom])) (count: FEW) (?<!"=1")', _run),
    (Grip.SPAN, "the? (NTH [to from]? last | [last final latter bottom penultimate]) ONE", _from_end),
    (Grip.SPAN, "the? NTH ONE", _nth),
    (Grip.SPAN, "the? [former top] ONE", lambda hit: Position(*hit.span, (0,))),
    (Grip.SPAN, '([number option choice "#"] | no "." ) FEW', _nth),
    (Grip.SPAN, "the? middle ONE", _middle),
    (Grip.SPAN, "the other ONE", _other),
    (
        Grip.SPAN,
        "both | all (of [them those these] | FEW) | [each either] of them",
        lambda hit: Position(*hit.span, ()),
    ),
    (Grip.SPAN, '(?<![dot colon]) (^ | (?!"=1")) FEW (?!COUNTED | [dot colon])', _listed),
)
