"""The plurals of nouns for venues and their parts, which are regular even where the word is Latin.

`inflect` is not used, since importing it would add a second to every start.
"""

import re
from collections.abc import Mapping

_PLURALS = {
    "person": "people",
    "child": "children",
    "man": "men",
    "woman": "women",
    "foot": "feet",
    "shelf": "shelves",
    "wharf": "wharves",
    "half": "halves",
    "loaf": "loaves",
    "knife": "knives",
    "midwife": "midwives",
    "quiz": "quizzes",
    **{noun: f"{noun}es" for noun in ("bus", "minibus", "campus", "circus", "gas", "potato", "volcano")},
    **{noun: f"{noun}s" for noun in ("movie", "cookie", "smoothie", "pie", "brasserie", "patisserie")},
    **{noun: f"{noun}s" for noun in ("creperie", "rotisserie", "creche", "quiche", "niche", "loch")},
    **{noun: noun for noun in ("series", "species", "staff", "fish", "sheep", "equipment", "information")},
}
_SINGULARS = {plural: singular for singular, plural in _PLURALS.items()}


def pluralise(noun: str) -> str:
    if irregular := _irregular(noun, _PLURALS):
        return irregular
    if re.search(r"[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if re.search(r"(?:ss|us|is|x|z|ch|sh)$", noun) else f"{noun.removesuffix('s')}s"


def singularise(noun: str) -> str:
    if irregular := _irregular(noun, _SINGULARS):
        return irregular
    if noun.endswith("ies"):
        return f"{noun[:-3]}y"
    return re.sub(r"(?:(?<=ss|ch|sh)es|(?<=x)es|(?<![su])s)$", "", noun)


def _irregular(noun: str, forms: Mapping[str, str]) -> str | None:
    head: str = re.split(r"[\W_]", noun)[-1]
    form = forms.get(head.lower())
    return f"{noun.removesuffix(head)}{head[0]}{form[1:]}" if form else None
