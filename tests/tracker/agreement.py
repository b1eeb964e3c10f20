"""Whether a reading is an example's own."""

from collections.abc import Iterable, Sequence

from service.dialogue import commands as c
from service.schema import NO, YES, NoneOf, OneOf
from service.understanding.probes import as_text
from training.tracker.example import Example


def agrees(example: Example, commands: Sequence[c.Command]) -> bool:
    """Whether a reading does all that the example's commands do and no more, as far as those are labelled."""
    wanted, read = gist(example.commands), gist(commands)
    extra = (each for each in read - wanted if each is not c.Signal.UNSURE)
    return all(_is_unlabelled(example, each, by_kind=False) for each in wanted - read) and all(
        _is_unlabelled(example, each, by_kind=True) for each in extra
    )


def gist(commands: Iterable[c.Command]) -> set[c.Command]:
    """Less what makes no difference: order, case, the ends of a quotation, and a needless `Seek`."""
    plain = {_plain(each) for each in commands}
    raised = {
        each.domain for each in plain if isinstance(each, c.DomainCommand) and not isinstance(each, c.Seek)
    }
    return plain - {c.Seek(domain) for domain in raised}


def _plain(command: c.Command) -> c.Command:
    match command:
        case c.Constrain(domain, key, OneOf(values) | NoneOf(values) as constraint):
            return c.Constrain(
                domain, key, type(constraint)(tuple(sorted(as_text(each).lower() for each in values)))
            )
        case c.Give(domain, key, value):
            return c.Give(domain, key, value.lower())
        case c.Ask(domain, key, OneOf((value,))) if value in (YES, NO):
            return c.Ask(domain, key)
        case c.Unheld(is_question=is_question):
            return c.Unheld(None, "", is_question)
        case c.Ambiguous(domain, key, options):
            return c.Ambiguous(domain, key, tuple(sorted(options)))
    return command


def _is_unlabelled(example: Example, command: c.Command, *, by_kind: bool) -> bool:
    unlabelled = example.unlabelled
    match command:
        case c.Constrain(domain, key) | c.Give(domain, key) | c.Refer(domain, key) if (
            domain,
            key,
        ) in unlabelled:
            return True
        case c.Signal.UNCLEAR | c.Signal.REMARK if not example.commands:
            return True
    return by_kind and (command in unlabelled or type(command) in unlabelled)
