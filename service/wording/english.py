"""The little English that is put right by rule: articles and plurals."""

import re
import unicodedata
from functools import lru_cache

from service.schema.nouns import pluralise, singularise

_VOWEL_SOUND = re.compile(
    r"(?i:(?!eu|uni|uk|ur[ua]|us[beu]|ut|ug|one\b)[aeiou]|hour|hono|heir|x[ -])"
    r"|[FHLMNRSX][A-Z]{0,2}\b|[£$€]?(?:8|1[18](?!\d))"
)
_ADJECTIVE = re.compile(
    r"\w{2,}(?:an|ese|ish|al|ern|ic|ive|ani|ali|eli)|thai|greek|french|dutch|swiss|welsh|czech"
)

_PURSUIT = re.compile(
    r"(?!.*(?:building|crossing|landing|lodging|spring))\w{3,}ing|yoga|pilates|golf|tennis|fitness|crossfit"
    r"|karate|judo|martial arts|dance|(?:\w+ )?(?:art|history)|science|nature|music|transport|maritime"
    r"|military|technology|heritage|archa?eology|aviation|railway|(?:in|out)door|family|general|unisex|private|public",
    re.IGNORECASE,
)
_UNCOUNTED = re.compile(
    r".*(?:ing|ion|ity|(?<!require)ment|ance|ware|less|free|-in)|(?:wi-?)?fi|internet|access|food|service|breakfast|lunch"
    r"|dinner|hire|rental|delivery|take-?(?:away|out)|entry|space|status|staff|music|sport|water|coffee|tea"
    r"|beer|wine|ale|alcohol|cash|power|storage|support|help|advice|care|repair|tuition|transport|laundry"
    r"|room|luggage|insurance|television|tv|air|bread|meat|fish|fuel|ice|shade|karaoke|golf|tennis|yoga|cream"
    r"|cctv|lpg|anpr|gas|electric|hygiene|dentistry|\w+therapy|firewood|wood|childcare|assistance|waste|disposal|included"
)
_EATERY = re.compile(
    r"(?:gastro|brew)?pub|caf[eé]|bistro|brasserie|pizzeria|trattoria|diner|bakery|.+ ?(?:house|shop|room)"
)


def article(noun: str) -> str:
    return "an" if _VOWEL_SOUND.match(unicodedata.normalize("NFD", noun)) else "a"


@lru_cache(4096)
def is_plural(noun: str) -> bool:
    head = re.split(" of | for | per ", noun.lower())[0]
    return head.endswith(("people", "children")) or (
        head.endswith("s") and not head.endswith(("ss", "us", "is"))
    )


@lru_cache(4096)
def is_countable(noun: str) -> bool:
    """Whether it needs its article: a hotel has "a pool", but "parking" and "towels"."""
    head = re.split(" (?:of|for|on|in|to|with|at) | outside", noun.lower())[0].rpartition(" ")[2]
    return not (is_plural(head) or is_adjective(head) or _UNCOUNTED.fullmatch(head))


@lru_cache(4096)
def plural(noun: str) -> str:
    head, of, rest = noun.partition(" of ")
    return noun if is_plural(head) else f"{pluralise(head)}{of}{rest}"


@lru_cache(4096)
def singular(noun: str) -> str:
    head, of, rest = noun.partition(" of ")
    return f"{singularise(head)}{of}{rest}" if is_plural(head) and len(head) > 2 else noun


def is_pursuit(noun: str) -> bool:
    """Whether it is something that people do or study, and so no noun for the place where they do."""
    return bool(_PURSUIT.fullmatch(noun))


def is_eatery(style: str) -> bool:
    """Whether a kind of food is a noun for the place: "a gastropub", and not "a gastropub restaurant"."""
    return bool(_EATERY.fullmatch(style.lower()))


def counted(label: str) -> str | None:
    """What a bare number counts: the "courts" of "courts" and of "number of courts"."""
    noun = label.removeprefix("number of ")
    return noun if is_plural(noun) else None


def is_adjective(text: str) -> bool:
    """Whether a style reads well before "food": "Thai" does, and "coffee shop" does not."""
    return bool(_ADJECTIVE.fullmatch(text.lower().rpartition(" ")[2]))
