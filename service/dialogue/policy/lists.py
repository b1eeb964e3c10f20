"""What a reply owes about a few rows that it lists or compares."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from service.database import Row
from service.dialogue.acts import Act, Ending, Move, Plan
from service.dialogue.commands import Ask, Book, Browse, Browsing, Compare, Constrain, Give, Near, Seek, Sort
from service.dialogue.comparison import FEW, compared, order_of, winners
from service.dialogue.policy.domain_turn import DomainTurn
from service.dialogue.policy.rows import (
    MAX_DESCRIBING,
    ask_after,
    count,
    distance,
    has_implied_bound,
    known,
    order_to_say,
)
from service.schema import Anything, Kind, Order, Role
from service.schema.prices import basis_of, main_price
from service.schema.slots import ENDS, TIMES

MAX_SETTING_APART = 3
SHORT_LIST, LONG_LIST = 6, 10  # the most that are listed whole: of a new search, and of one just counted


def not_yet_offered(turn: DomainTurn) -> Iterator[Row]:
    seen = {*turn.frame.offered, turn.frame.focus}
    return (row for row in islice(turn.search.matches, len(seen) + SHORT_LIST + 1) if row.key not in seen)


def rows_to_list(turn: DomainTurn) -> list[Row]:
    search, says = turn.search, turn.says
    rows: Iterable[Row | None] = ()
    most = FEW
    if Browsing.MORE in says.browsing:
        others = list(not_yet_offered(turn))
        is_rest = len(others) <= SHORT_LIST and not (turn.is_journey or turn.update.state.draft(turn.key))
        was_listing = any(act.move is Move.LIST for act in turn.update.before.said)
        rows = others if is_rest or was_listing or Browsing.LIST in says.browsing else ()
        most = SHORT_LIST if is_rest else FEW
    elif len(sifted := _sifted(turn)) > 1:
        rows, most = sifted, LONG_LIST
    elif Browsing.LIST in says.browsing or says.has(Compare):
        rows = search.fitting or search.matches
        is_whole = len(rows) <= (SHORT_LIST if says.has(Constrain, Compare) else LONG_LIST)
        most = LONG_LIST if is_whole else FEW
    elif not (search.focus or says.browsing or says.reorders or search.fitting):
        # Namesakes, or venues that were named together; or a list from which the user has yet to choose.
        # "Book one for two on Friday" leaves the choice to the agent, whose read-back will name it.
        is_settled = says.searches or (says.has(Book) and says.has(Give))
        is_settled |= turn.update.before.has_asked(Move.ASK_FIELD) and says.has(Ask) and not search.wanted
        earlier = () if is_settled else map(turn.situation.row, turn.update.state.listed)
        is_programme = turn.domain.dates and says.has(Constrain, Seek)
        rows = search.matches if search.is_by_name or is_programme else earlier
    few = [row for row in islice(rows, most) if row and row in search.matches]
    return few if len(few) > 1 else []


def _sifted(turn: DomainTurn) -> list[Row]:
    """ "Which of those has parking?" is about the rows that were just listed."""
    says, listed = turn.says, (act.rows for act in turn.update.before.said if act.move is Move.LIST)
    kinds = {turn.domain.fields[e.field].kind for e in says.of(Constrain) if e.constraint != Anything()}
    if kinds != {Kind.FLAG} or says.without(Constrain, Seek, Ask, Browse(turn.key, Browsing.LIST)):
        return []
    rows = (turn.situation.row(key) for keys in listed for key in keys)
    return [row for row in rows if row and row in (turn.search.fitting or turn.search.matches)]


def plan_list(rows: Sequence[Row], turn: DomainTurn) -> list[Plan]:
    is_first = rows[0] == turn.search.matches[0] and not turn.says.has(Ask)
    order = order_to_say(rows[0], turn) if is_first else None
    fields = [*turn.frame.questions, *([order.field] if order and order.field else [])]
    fields += (each.field for each in turn.says.of(Sort) if each.field not in fields)
    if timing := turn.domain.timing:
        has = any if turn.is_journey else all  # An event with no start time needs no apology.
        fields = [*(key for key in timing if has(key in row.facts for row in rows)), *fields]
    elif len({row.name for row in rows}) < len(rows):
        fields += _differing(rows, turn, turn.domain.keys(Role.ADDRESS, Role.AREA))[:1]
    elif not (turn.frame.questions or (order and order.date)):
        fields += setting_apart(rows, turn, MAX_SETTING_APART - len(fields))
    is_new = (
        is_first and (turn.says.searches or not turn.frame_before.offered) and not has_implied_bound(turn)
    )
    if list(rows) == _sifted(turn):
        fields += (each.field for each in turn.says.of(Constrain) if each.field in turn.search.wanted)
        is_new = False
    return _plans((count(turn),) if is_new else (), rows, fields, order, turn)


def plan_comparison(turn: DomainTurn) -> list[Plan]:
    """By what was asked, or else by what tells them apart. Asked which is the most, it names the winner."""
    says = turn.says
    if not (rows := compared(turn.domain, says, turn.update.before, turn.situation)):
        return []
    anchor = turn.situation.town.place(next((near.row for near in says.of(Near)), None))
    if anchor and anchor.position and all(row.position for row in rows):
        rows.sort(key=lambda row: turn.situation.town.distance(row, anchor) or 0)
        return [Plan((distance(row, anchor, turn),)) for row in rows if row != anchor]
    asked = [*turn.frame.questions, *(sort.field for sort in says.of(Sort))]
    journey = turn.domain.keys(*ENDS, *TIMES, Role.DURATION) if turn.is_journey else ()
    telling = [key for key in _differing(rows, turn, ()) if key in journey]  # their numbers tell nothing
    *plans, last = _plans(
        (), rows, [*telling, *asked] or setting_apart(rows, turn, MAX_DESCRIBING), None, turn
    )
    orders = (order_of(sort, says, turn.update.before, turn.situation) for sort in says.of(Sort))
    bests = [(best, order) for order in orders if (best := winners(rows, order, turn.situation))]
    if not bests:
        return [*plans, last]
    *others, verdict = (Plan((turn.act(Move.BEST, *best, order=order),)) for best, order in bests)
    winner, *rivals = {row for best, _ in bests for row in best}
    return [
        *plans,
        Plan(last.owed),
        *others,
        Plan(verdict.owed, last.endings if rivals else ask_after(winner, turn)),
    ]


def shortlist(turn: DomainTurn) -> Act:
    """The first few matches, to show before a question that would narrow them."""
    rows = turn.search.matches[:FEW]
    asked = [key for key in turn.frame.questions if all(key in row.facts for row in rows)]
    timing = [key for key in turn.domain.timing if all(key in row.facts for row in rows)]
    keys = timing or setting_apart(rows, turn, MAX_SETTING_APART)
    shared = {key for key in asked if turn.search.matches.shared(key)}
    fields = known(rows[0], turn, (key for key in (*keys, *asked) if key not in shared))
    return turn.act(Move.LIST, *rows, fields=fields, count=len(turn.search.matches) - len(rows) or None)


def setting_apart(rows: Sequence[Row], turn: DomainTurn, most: int) -> list[str]:
    """The most telling fields in which they differ. Where there is a price, its range adds nothing."""
    fields, price = turn.domain.fields, main_price(turn.domain)
    brief = [key for key in _differing(rows, turn, ()) if fields[key].kind not in (Kind.TEXT, Kind.HOURS)]
    if price and price.key in brief and basis_of(turn.domain, price):
        brief = [price.key if fields[key].role is Role.PRICE else key for key in brief]
    return list(dict.fromkeys(brief))[:most]


def _plans(
    opening: Ending, rows: Sequence[Row], keys: list[str], order: Order | None, turn: DomainTurn
) -> list[Plan]:
    """A field that some rows lack is listed of the others, and admitted to be unknown of each of those."""
    fields = [key for key in dict.fromkeys(keys) if key in turn.domain.fields]
    patchy = [key for key in fields if any(key not in row.facts for row in rows)]
    if fields and not patchy and not {*fields} & {*_differing(rows, turn, ())}:
        fields += setting_apart(rows, turn, MAX_SETTING_APART - 1)  # what all share helps nobody to choose
    common = known(rows[0], turn, (key for key in fields if key not in patchy))
    parts = [(*opening, turn.act(Move.LIST, *rows, fields=common, extras=tuple(patchy), order=order))]
    for row in rows:
        if unknown := tuple(key for key in patchy if key not in (*row.facts, *turn.domain.keys(Role.CAVEAT))):
            parts.append((turn.act(Move.UNKNOWN, row, fields=unknown),))
    return [*map(Plan, parts[:-1]), Plan.asking(*parts[-1], turn.act(Move.ASK_PICK))]


def _differing(rows: Sequence[Row], turn: DomainTurn, first: Iterable[str]) -> list[str]:
    keys = known(rows[0], turn, [*first, *turn.domain.fields])
    shown = [key for key in keys if all(key in row.facts for row in rows)]
    return [key for key in shown if len({row.facts[key] for row in rows}) > 1]
