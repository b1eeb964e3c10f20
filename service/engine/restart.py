"""The commands with which Rasa's widgets open or restart a chat."""

import re
from dataclasses import replace

from service.agent.turn import Message
from service.dialogue.commands import Signal

_RESTART = re.compile(r"/(?:restart|start|session_start)\s*(?:\{.*\})?", re.IGNORECASE | re.DOTALL)


def obeying_restart(message: Message) -> Message:
    """Such a command is a greeting that starts over. A widget may add entities as JSON, which are ignored."""
    if not _RESTART.fullmatch(message.text.strip()):
        return message
    commands = [Signal.START_OVER, Signal.GREET] if message.state.turn else [Signal.GREET]
    return replace(message, text="Hello", commands=commands)
