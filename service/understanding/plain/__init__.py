"""What some words can only mean, added where the network has passed over them."""

from collections.abc import Sequence

from service.dialogue.commands import Command, Give, Signal
from service.understanding.plain import answers, moments, searches
from service.understanding.plain.dates import with_dates
from service.understanding.plain.help import call_for_help
from service.understanding.plain.hours import with_hours
from service.understanding.plain.journeys import with_journeys
from service.understanding.plain.orders import with_orders
from service.understanding.plain.prices import with_free, with_one_price, with_thrift
from service.understanding.plain.rows import with_rows
from service.understanding.plain.visits import with_visit
from service.understanding.scene import Scene

_MISSES = (Signal.UNCLEAR, Signal.REMARK, Signal.OFF_TOPIC, Signal.UNSURE)


def with_plain_meanings(scene: Scene, commands: Sequence[Command]) -> list[Command]:
    if call := call_for_help(scene, commands):
        return [call]
    if reading := answers.reading_chosen(scene) or searches.first_or_last(scene):
        return [reading]
    if Signal.YES not in commands and answers.is_acceptance(scene):
        return [Signal.YES]
    if answers.is_plain_yes(scene, commands):
        return [Signal.YES, *(each for each in commands if each is Signal.THANK)]
    is_missed = all(each in _MISSES for each in commands)
    added = [*moments.at_once(scene, commands, is_missed), *moments.day_of_moment(scene, commands)]
    added += [
        *moments.soonest(scene, commands),
        *searches.implied(scene, commands),
        *((*answers.row_chosen(scene), *answers.row_taken(scene)) if is_missed else ()),
    ]
    if added and is_missed:
        return added
    meant: list[Command] = []
    for each in (*commands, *added):
        if not (isinstance(each, Give) and moments.is_day_given_up(scene, each, commands)):
            meant += searches.meant(scene, each)
    commands = moments.with_whole_stay(scene, list(dict.fromkeys(meant)))
    for mend in (
        with_orders,
        with_journeys,
        with_dates,
        with_hours,
        with_visit,
        with_thrift,
        with_free,
        with_one_price,
        with_rows,
        answers.with_question,
        answers.with_second_thoughts,
    ):
        commands = mend(scene, commands)
    return list(dict.fromkeys(commands))
