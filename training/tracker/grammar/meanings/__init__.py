"""What a rule `means`: each makes commands of the values that its phrasing mentioned."""

from service.dialogue.commands import Signal
from training.tracker.grammar.meanings import bookings, fields, rows
from training.tracker.grammar.meanings.mentions import Meaning
from training.tracker.grammar.scope import Meant


def _signal(signal: Signal) -> Meaning:
    return lambda scope, mentions: [Meant(signal)]


MEANINGS: dict[str, Meaning] = {
    "nothing": lambda scope, mentions: [],
    **{signal.name: _signal(signal) for signal in Signal},
    **fields.MEANINGS,
    **rows.MEANINGS,
    **bookings.MEANINGS,
}
