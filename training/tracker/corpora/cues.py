"""Weak labels, from words, for what a corpus does not annotate.

These patterns only label training data. Where one can only suggest a command, that command is left
unlabelled, and where none matches it is taken to be absent.
"""

import re
from collections.abc import Mapping

from service.dialogue.commands import (
    Ambiguous,
    Browse,
    Cancel,
    Change,
    Compare,
    Near,
    Pick,
    Shift,
    Show,
    Signal,
    Sort,
    Unheld,
)
from training.tracker.corpora.labels import Doubt, Labels

CLAUSE = r"[^.?!]*"

INDIFFERENT = re.compile(
    r"matter|(?:n'?t|not) (?:\w+ )?(?:care|mind|important|picky|particular|concern|worr|sure"
    r"|have a)|prefer[ea]nce"
    r"|\bany(?:where|thing|time)?\b|whatever|whichever|either|no (?:particular|specific)|open to|not really"
    r"|surprise me|flexible|up to you|no (?:object|issue)"
)
NEGATED = re.compile(
    r"(?:\bnot|n'?t (?:want|like|need)|other than|except|besides|instead of|rather than|anything but)"
    r"(?: (?:in|on|a|an|the|be|to|too|at|any))* $"
)
NOT_NOW = re.compile(
    r"(?:n't|\bnot|\bno|dont)\b(?: (?!but|just|please|can|could|thank)[\w']+){0,5} (?:book|reserv|tickets?\b)"
    r"|not (?:\w+ )?(?:yet|now|at th\w+ (?:time|moment)|today)|hold off|think about it"
    rf"|(?:book|reserve){CLAUSE} (?:later|myself)\b(?<!for myself)"
    r"|just (?:looking|gathering|(?:need|want)\w* (?:some |the )?info)"
)
BOOKS = re.compile(
    r"(?<!before i )(?<!before we )(?<!before you )(?<!did you )(?<!after you )(?<!when you )(?<!once you )"
    r"(?<!if you )\b(?:book|reserve)\b(?! and print)"
    r"|\b(?:make|need|like|want|get|buy|purchase) (?:me |us )?(?:an? |the |that |some |\d "
    r"|\w+ (?=tick|seat))?"
    r"(?:reservations?|booking|table|(?:train )?tickets?|seats?)\b(?! (?:num|ref|price|cost|conf))"
    r"|(?:like|need|want) (?:it|that) (?:booked|reserved)"
)
MAY_BOOK = re.compile(r"book|reserv|ticket|\bseat|\btable|\brooms?\b")
ANOTHER = re.compile(
    r"(?:another|different|other) (?:one|hotel|restaurant|place|guest|train|option|attraction|museum)"
    r"|(?:something|somewhere) (?:else|different)|what else"
)
COURTESIES: Mapping[Signal, re.Pattern[str]] = {
    Signal.GREET: re.compile(r"^(?:hi|hello|hey|howdy|greetings|good (?:morning|afternoon|evening))\b"),
    Signal.THANK: re.compile(r"thank|\bthx|appreciate|cheers"),
}
BYE = re.compile(
    r"bye\b|(?:that|this)(?:'s|s| is| was| will be|'ll be| should be| would be| about)(?: \w+)? "
    rf"(?:all|it|everything)\b(?! right)(?!{CLAUSE}\?)"
    r"|all (?:that )?(?:i|we)(?:'ll| will)? need(?:ed)?\b(?! is)|all set|nothing (?:else|more)"
    r"|(?:have|got) everything|(?:good|great|nice|wonderful) (?:day|night)"
    rf"|(?:do|does|covers) it\b(?! have)(?!{CLAUSE}\?)|(?:n't|not) (?:\w+ )?need anything"
    r"|taken care of|you too|all for (?:now|today)|(?:i'm|am) (?:done|good)"
)
YES = re.compile(
    r"^(?:\w+ ?, )?(?:yes|yeah|yea|yep|yup|sure|absolutely|definitely|please do|go ahead|certainly)\b"
    r"|(?<!if )(?<!will )(?<!does )(?<!would )\b(?:that|it|this)(?: one| train)?(?:'s|'ll| is"
    r"| will| would| should)?"
    r"(?: be)? (?:sounds? (?:good|great|perfect|fine|lovely|nice|wonderful)|works?|fine|perfect|great|good)\b"
    r"|^sounds? (?:good|great|perfect|fine)"
)
NO = re.compile(r"^(?:\w+ ?, )?(?:no|nope|nah|not really)\b(?! problem| pref| partic| need| spec)")

_DOUBTS: Mapping[Doubt, str] = {
    Signal.YES: r"\b(?:ok|okay|alright|all right|great|perfect|good|fine|excellent|wonderful|awesome|sounds?"
    r"|yes|yeah|sure|works?|will do|take (?:it|that))\b|^please",
    Signal.NO: r"\b(?:no|nope|nah)\b|^(?:\w+ )?not\b",
    Signal.THANK: r"helpful|(?:great|your|the) help|grateful",
    Signal.NEVER_MIND: r"never ?mind|forget|changed my mind|second thought|scratch",
    Signal.START_OVER: r"start (?:over|again)",
    Signal.REPEAT: r"repeat|again",
    Signal.REMARK: r"[.!] +\w.*[.!?] +\w",
    Change: r"change|instead|actually|mistake|sorry|switch",
    Cancel: r"cancel",
    Show: r"(?:did|have|were) you (?:\w+ ){0,2}(?:book|reserv)|confirm|(?:is|was) (?:it|that|the \w+) booked",
    Browse: r"another|other|different|\belse|alternat|options|choices|recom+end|suggest|\blist"
    r"|how many|choose"
    r"|\bpick\b(?! \w* ?up)|favou?rite|what (?:are|do you have)|available|whichever|any of",
    Sort: r"\w{3}est\b(?<!interest)(?<!suggest)(?<!guest)(?<!request)|\bbest|\bmost|least|earlier"
    r"|later|sooner|cheaper"
    r"|better|higher|lower|\b(?:first|last|next) (?:train|one|bus|flight)",
    Near: r"\bnear|\bclose|how far|walking|next to",
    Pick: r"\b(?:first|second|third|last|latter|former|earlier|later|earliest|latest)\b",
    Compare: r"compare|differen|which (?:one|of|is)",
    Shift: r"(?:hour|minutes|day|night) (?:earlier|later|before|after|less|more)|one (?:more|less)|shorter",
    Ambiguous: r"\blondon\b(?! [kl])",
    Unheld: r"\bpool\b|gym|\bpets?\b|\bdogs?\b|\bkids?\b|child|wheelchair|\bview|romantic|quiet"
    r"|breakfast|smok"
    r"|\bmenu|\bbar\b|outdoor|vegan|gluten|credit|luggage|direction|friendly|\bbeds?\b|suite|review",
}
_DOUBT_CUES = {doubt: re.compile(cue) for doubt, cue in _DOUBTS.items()}


def lowered(text: str) -> str:
    """Character for character, so that spans hold."""
    return "".join(letter.lower()[0] for letter in text).replace("\u2019", "'")


def add_courtesies(labels: Labels) -> None:
    """Greetings and thanks, and doubt of whatever else the words suggest."""
    text = lowered(labels.text)
    for signal, cue in COURTESIES.items():
        if found := cue.search(text):
            labels.add(signal, at=found.start())
    labels.doubt(*(doubt for doubt, cue in _DOUBT_CUES.items() if cue.search(text)))


def sentence_around(text: str, position: int) -> tuple[int, int]:
    """Without its closing mark."""
    spans = (found.span() for found in re.finditer(r"[^.?!\s](?:[^.?!]|\.(?=\d))*", text))
    return next((span for span in spans if position <= span[1]), (0, len(text)))
