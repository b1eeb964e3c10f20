"""What a reply owes about a few rows that it lists or compares."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from service.database import Row
from service.dialogue.acts import Ending, Move, Plan
from service.dialogue.commands import Ask, Book, Browsing, Compare, Give, Near, Sort
from service.dialogue.policy.rows import MAX_DESCRIBING, count, known, order_to_say
from service.dialogue.policy.topic import Topic
from service.schema import Kind, Order, Role
from service.schema.slots import TIMES

FEW = 3


def not_yet_offered(topic: Topic) -> Iterator[Row]:
    seen = {*topic.frame.offered, topic.frame.focus}
    return (row for row in islice(topic.search.matches, len(seen) + FEW) if row.key not in seen)


def rows_to_list(topic: Topic) -> list[Row]:
    search, says = topic.search, topic.says
    rows: Iterable[Row | None] = ()
    if Browsing.MORE in says.browsing:
        was_listing = any(act.move is Move.LIST for act in topic.update.before.said)
        rows = not_yet_offered(topic) if was_listing or Browsing.LIST in says.browsing else ()
    elif Browsing.LIST in says.browsing or says.has(Compare):
        rows = search.matches
    elif not (search.focus or says.browsing or says.reorders):
        # Namesakes, or venues that were named together; or a list from which the user has yet to choose.
        # "Book one for two on Friday" leaves the choice to the agent, whose read-back will name it.
        is_settled = says.searches or (says.has(Book) and says.has(Give))
        earlier = () if is_settled else map(topic.situation.row, topic.update.state.listed)
        rows = search.matches if search.is_by_name else earlier
    few = [row for row in islice(rows, FEW) if row and row in search.matches]
    return few if len(few) > 1 else []


def plan_list(rows: Sequence[Row], topic: Topic) -> list[Plan]:
    is_first = rows[0] == topic.search.matches[0] and not topic.says.has(Ask)
    order = order_to_say(rows[0], topic) if is_first else None
    fields = [*topic.frame.questions, *([order.field] if order and order.field else [])]
    if topic.is_journey:
        fields = [*topic.domain.keys(*TIMES), *fields]
    elif len({row.name for row in rows}) < len(rows):
        fields += _differing(rows, topic, topic.domain.keys(Role.ADDRESS, Role.AREA))[:1]
    is_new = is_first and (topic.says.searches or not topic.frame_before.offered)
    return _plans((count(topic),) if is_new else (), rows, fields, order, topic)


def plan_comparison(topic: Topic) -> list[Plan]:
    """By what was asked, or else by what tells them apart. A lone row is held against the last offered."""
    says, listed = topic.says, topic.update.state.listed
    if not says.has(Compare):
        return []
    named = says.of(Compare)[0].rows
    earlier = (*(key for key in topic.frame.offered if key not in named), *named)[-2:]
    keys = named if len(named) > 1 else listed if len(listed) > 1 and not named else earlier
    rows = [row for key in keys[:FEW] if (row := topic.situation.row(key)) and row.domain == topic.key]
    if len(rows) < 2:
        return []
    anchor = topic.situation.row(next((near.row for near in says.of(Near)), None))
    if anchor and anchor.position and all(row.position for row in rows):
        rows.sort(key=lambda row: topic.situation.town.distance(row, anchor) or 0)
        return [Plan((topic.act(Move.DISTANCE, row, anchor),)) for row in rows if row != anchor]
    telling = [key for key, field in topic.domain.fields.items() if field.kind not in (Kind.TEXT, Kind.HOURS)]
    asked = [*topic.frame.questions, *(sort.field for sort in says.of(Sort))]
    return _plans((), rows, asked or _differing(rows, topic, telling)[:MAX_DESCRIBING], None, topic)


def _plans(
    opening: Ending, rows: Sequence[Row], keys: list[str], order: Order | None, topic: Topic
) -> list[Plan]:
    """A field that some rows lack is stated, or admitted to be unknown, row by row."""
    fields = [key for key in dict.fromkeys(keys) if key in topic.domain.fields]
    patchy = [key for key in fields if any(key not in row.facts for row in rows)]
    common = known(rows[0], topic, (key for key in fields if key not in patchy))
    parts = [(*opening, topic.act(Move.LIST, *rows, fields=common, order=order))]
    for row in rows if patchy else ():
        said = {
            Move.INFORM: known(row, topic, patchy),
            Move.UNKNOWN: tuple(k for k in patchy if k not in row.facts),
        }
        parts.append(tuple(topic.act(move, row, fields=each) for move, each in said.items() if each))
    return [*map(Plan, parts[:-1]), Plan.asking(*parts[-1], topic.act(Move.ASK_PICK))]


def _differing(rows: Sequence[Row], topic: Topic, first: Iterable[str]) -> list[str]:
    keys = known(rows[0], topic, [*first, *topic.domain.fields])
    shown = [key for key in keys if all(key in row.facts for row in rows)]
    return [key for key in shown if len({row.facts[key] for row in rows}) > 1]
