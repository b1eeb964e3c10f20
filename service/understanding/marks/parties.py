"""People who are counted in words: "me, my wife and our three kids"."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

from service.understanding.marks.mark import Party
from service.understanding.marks.patterns import Hit, Names, Scan, compile_pattern
from service.understanding.marks.words import EVERYDAY, stem

_REGULAR = """
    adult kid infant toddler teen teenager senior pensioner student boy girl guy gent lad youngster friend
    mate pal colleague coworker worker associate client partner boyfriend girlfriend husband spouse fiance
    fiancee date mother father mum mom mommy mummy dad daddy son daughter brother sister sibling cousin aunt
    uncle niece nephew grandmother grandfather grandma grandpa gran nan granny grandad grandson granddaughter
    grandkid neighbour neighbor roommate flatmate housemate classmate companion relative carer assistant
    manager parent grandparent twin other guest passenger traveller traveler diner visitor member
"""
_IRREGULAR = {
    **{
        "person": "people",
        "child": "children",
        "grandchild": "grandchildren",
        "man": "men",
        "woman": "women",
    },
    **{"baby": "babies", "lady": "ladies", "buddy": "buddies", "wife": "wives", "boss": "bosses"},
    "gentleman": "gentlemen",
}
_SINGULAR = {*_REGULAR.split(), *_IRREGULAR, "hubby", "sis", "bro", "bf", "gf", "wifey", "missus", "couple"}
_PLURAL = {f"{noun}s" for noun in _REGULAR.split()} | {
    *_IRREGULAR.values(),
    "persons",
    "pax",
    "couples",
    "triplets",
}
_SIZES = {"parents": 2, "grandparents": 2, "twins": 2, "triplets": 3}  # where no number is given
_SELF = {"me", "myself", "i"}
_TOTALS = {"people", "person", "persons", "pax", "guests", "passengers"}
_COUNTS = {*_TOTALS, "adult", "adults"}

_NAMES: Names = {
    "NOUN": _SINGULAR | _PLURAL,
    "OWNER": "[my our his her their the]",
    "KIND": "[other little young small older younger elderly best good close work business lady co grown]",
}
_MEMBER = compile_pattern(
    "[me myself i] | OWNER [other better] half"
    "| (?<![dot colon]) (OWNER | [a an another])? (COUNT (of OWNER)?)? KIND{0,2} NOUN (in law)?"
    "(?!(?<=couple) (of | COUNTED | hour)) | (?<![dot colon]) the? COUNT (?!COUNTED | [dot colon hour of])",
    _NAMES,
)
_WHOLE = compile_pattern(
    "([party group family] of COUNT (?!NOUN) | the? (COUNT | both) of us"
    '| [just only] (me | myself) | by myself | on my own | [alone solo] | with no "=1")',
    _NAMES,
)
_BY_NAME = compile_pattern(
    "[me myself] OTHERS and UNKNOWN | (^ | (?<=for)) UNKNOWN{1,2} OTHERS and"
    "([me myself] | i (?=STOP | [at on in for to are would]))",
    {"OTHERS": '("," UNKNOWN{1,2}){0,8} ","?'},
)


class _Member(NamedTuple):
    hit: Hit
    keys: list[str]
    size: int | None  # None for "my friends"

    @property
    def is_self(self) -> bool:
        return self.keys[0] in _SELF

    @property
    def is_bare(self) -> bool:
        return self.hit.tokens()[-1].value is not None


def find_parties(message: Scan) -> list[Party]:
    wholes = (Hit(message, match) for match in _WHOLE.finditer(message.symbols))
    parties = [Party(*hit.span, 2 if "both" in hit.words() else hit.value(default=1)) for hit in wholes]
    members = [_member(Hit(message, match)) for match in _MEMBER.finditer(message.symbols)]
    listed = [party for group in _groups(members, message) if (party := _party(group, message))]
    named = (_by_name(Hit(message, match)) for match in _BY_NAME.finditer(message.symbols))
    return list(_outermost([*listed, *parties, *filter(None, named)]))


def _by_name(hit: Hit) -> Party | None:
    """ "Me, Priya and Tom". A name has a capital or is no ordinary word."""
    tokens, links = hit.tokens(), (",", "and")
    firsts = [
        tokens[0],
        *(token for last, token in pairwise(tokens) if last.key in links and token.key != "and"),
    ]
    names = (token for token in firsts if token.key not in _SELF)
    text = hit.message.text
    if all(
        name.text.isalpha() and (text[name.start].isupper() or stem(name.text) not in EVERYDAY)
        for name in names
    ):
        return Party(*hit.span, len(firsts))
    return None


def _outermost(parties: Sequence[Party]) -> Iterator[Party]:
    """In "just me and my wife" the list is the party, and not "just me"."""
    ordered = sorted(parties, key=lambda party: (party.start, -party.end))
    reached = 0
    for party, following in zip_longest(ordered, ordered[1:]):
        is_overtaken = following is not None and following.start < party.end < following.end
        if party.end > reached and not is_overtaken:
            reached = party.end
            yield party


def _member(hit: Hit) -> _Member:
    keys = hit.words()
    count = hit.value(default=-1)
    if count < 0:
        return _Member(hit, keys, _SIZES.get(keys[-1]) if keys[-1] in _PLURAL else 1 + (keys[-1] == "couple"))
    return _Member(hit, keys, count * (2 if keys[-1] in ("couple", "couples") else 1))


def _groups(members: Sequence[_Member], message: Scan) -> Iterator[list[_Member]]:
    group: list[_Member] = []
    for member in members:
        if group and not _are_joined(group, member, message):
            yield group
            group = []
        group.append(member)
    if group:
        yield group


def _are_joined(group: Sequence[_Member], right: _Member, message: Scan) -> bool:
    left, (start, end) = group[-1], right.hit.match.span()
    link = [token.key for token in message.tokens[left.hit.match.end() : start]]
    if " ".join(link) in ("plus", "together with", "along with", "as well as"):
        return True
    is_and = link in (["and"], [",", "and"], ["with"], [",", "plus"])
    is_total = len(group) == 1 and left.keys[-1] in _TOTALS
    if right.keys == ["i"]:  # "for two people and I need parking" starts a new clause
        is_last = end == len(message.tokens) or message.tokens[end].key in (".", ",", "please")
        has_self = any(member.is_self for member in group)
        return is_and and not has_self and (is_last or not (left.is_bare or left.keys[-1] in _COUNTS))
    if right.is_bare:
        return link == ["and"] and left.is_self
    if left.is_bare:  # "at 7 and my wife is late" is no party
        return (
            is_and and len(group) == 1 and message.key_before(left.hit.span[0]) not in ("at", "by", "around")
        )
    if link == [","]:  # "four people, two adults and two children" says one thing twice
        return not is_total
    is_object = left.keys in (["me"], ["i"]) and message.key_before(left.hit.span[0]) != "for"  # "get me two"
    return is_and or (not link and not is_total and not is_object)


def _party(group: Sequence[_Member], message: Scan) -> Party | None:
    first, start, end = group[0], group[0].hit.span[0], group[-1].hit.span[1]
    before, sizes = message.key_before(start), [member.size for member in group if member.size is not None]
    if len(sizes) < len(group):
        return None
    has_self = any(member.is_self for member in group)
    if before == "with" and not has_self and not first.is_bare and first.keys[-1] not in _TOTALS:
        return Party(start, end, sum(sizes) + 1)
    if len(group) == 1:
        is_counted = first.hit.value(default=-1) >= 0 or first.keys[-1] == "couple"
        is_all_said = len(message.tokens) <= len(first.keys) + 1
        goes_on = first.is_self and message.keys_in(end, end + len(" and")) == ["and"]
        if (
            first.is_bare
            or goes_on
            or first.keys == ["i"]
            or not (is_counted or is_all_said or before in ("for", "be"))
        ):
            return None
    return Party(start, end, sum(sizes))
