"""Why an owner should review a turn. The command line's help lists them, so this imports nothing."""

from enum import StrEnum, auto


class Reason(StrEnum):
    NOT_UNDERSTOOD = auto()
    IGNORED = auto()
    NO_MATCH = auto()
    HANDOVER = auto()
    THUMBS_DOWN = auto()
