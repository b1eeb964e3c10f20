"""Commands that put a value in a slot, whether it is a detail or a field, and whichever the domain."""

from collections.abc import Container

from msgspec.structs import astuple, replace

from service.dialogue.commands import Command, Constrain, Give, Note, Retract, Shift, Signal
from service.schema import Between, Domain, Field, Role, Value
from service.schema.constraints import exactly
from service.schema.slots import counterparts, plain_value, slot


def setting(domain: Domain, field: Field, value: Value) -> Give | Constrain:
    """The command that gives a detail or a field this value."""
    if domain.details.get(field.key) is field:
        return Give(domain.key, field.key, str(value))
    bounds = {Role.DEPARTS: Between(low=value), Role.ARRIVES: Between(high=value)}
    return Constrain(domain.key, field.key, bounds.get(field.role) or exactly(value))


def carried(command: Command, source: Domain, target: Domain, likely: Container[str]) -> Command:
    """The same wish in another domain. Where two of its slots would do, it takes a `likely` one."""
    if isinstance(command, Note):
        return replace(command, domain=target.key)
    if not isinstance(command, Give | Shift | Retract | Constrain):
        return command
    field = slot(source, astuple(command)[1])
    fitting = sorted(counterparts(field, target) if field else (), key=lambda each: each.key not in likely)
    if not field or not fitting:
        return command if isinstance(command, Constrain) else Signal.UNSURE
    if isinstance(command, Shift | Retract):
        return replace(command, domain=target.key, key=fitting[0].key)
    value = command.value if isinstance(command, Give) else plain_value(field, command.constraint)
    return command if value is None else setting(target, fitting[0], value)
