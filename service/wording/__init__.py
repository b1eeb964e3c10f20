"""From plans to words: the models' side of a turn, the check, and the templates."""

from service.wording.values import spoken
from service.wording.writer import TEMPLATES, Brief, Wording, Writer

__all__ = ["TEMPLATES", "Brief", "Wording", "Writer", "spoken"]
