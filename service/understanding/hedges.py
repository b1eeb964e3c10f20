"""Words that make an order or a yes less than plain. The network may miss them, and consent must not."""

import re
from collections.abc import Sequence
from datetime import timedelta

from service.dialogue import commands as c
from service.dialogue.commands import Command, Signal
from service.schema.calendar import WEEKDAYS
from service.understanding.assent import is_assent
from service.understanding.marks import Day, Term
from service.understanding.scene import Scene, Span, overlap

FURTHEST_UNREAD = timedelta(days=180)  # "1 May", said on the 3rd, is more likely a slip than next year's

_SECOND_THOUGHTS = re.compile(
    r"\b(?:no|nope|nah|wait|stop)(?=\s*(?:[,.!;]|$)| (?:no|wait|don'?t|not|actually|sorry|a (?:sec|min|mo)))"
    r"|\b(?:do not|don'?t|never) (?:book|cancel|change|do|go|bother)|\bnot (?:yet|now|sure|that|really|quite)"
    r"|\bsecond thought|\b(?:hold|hang) (?:on|off)|\b(?:unless|only if|provided|as long as|maybe|perhaps)\b"
    r"|\b(?:scratch|scrap|forget) (?:that|it)|\b(?:kidding|joking)\b"
    r"|\bchanged? my mind|\blet me (?:check|think)"
)
_KEEN = re.compile(r"\b(?:can'?t|cannot) wait")
# All that an order may hold besides its values, if it is to be carried out with no read-back.
_ORDERING = re.compile(
    r"""\b(?:
      (?:can|could|would|will|may)\ (?:you|i|we) | (?:would|d|ll)\ (?:like|love|need|take|have) | help\ me
    | (?:that|this|it)?\ ?(?:sounds|looks|is|s|would\ be|will\ be)\ (?:good|great|fine|perfect|lovely)
    | (?:that|this|it)\ (?:works|will\ do|will\ work) | (?:go\ (?:ahead|on))
    | let\ s | lets | check(?:ing)?\ in
    | (?:(?:give|send|get)\ me\ |provide\ )?(?:the\ |a\ |my\ )?(?:reference|confirmation)(?:\ number)?
    | (?:my|the)?\ ?(?:name|number|phone|email)(?:\ number)?(?:\ is|\ s)? | pick(?:ing)?\ (?:me|us)\ up
    | book|booked|booking|reserve|reservation|make|get|order|arrange|sort|out|call|need|want|have|take|do\ it
    | i|we|me|us|you|it|that|this|there|one|a|an|the|for|at|on|in|into|from|to|and|of|by|under|until|till
    | leave|leaving|depart|departing|arrive|arriving|starting|beginning|stay|staying|going
    | people|persons?|guests?|adults?|nights?|party|seats?|tickets?|o\ clock|sharp
    | please|pls|thanks|thank|cheers|yes|yeah|yep|sure|ok|okay|great|perfect|lovely|fine|good|right
    | hi|hello|hey|then|also|too|so|just|now|another
    )\b""",
    re.VERBOSE,
)


def is_hedged(scene: Scene, used: Sequence[Span], commands: Sequence[Command]) -> bool:
    kinds = set(map(type, commands))
    action = scene.context.awaited
    if action and (Signal.YES in commands or kinds & {c.Book, c.Cancel}):
        is_felt = not is_assent(_of_the_yes(scene, used, commands), action)
        if is_felt or _SECOND_THOUGHTS.search(_KEEN.sub("", _without(scene, used))):
            return True
    is_order = kinds >= {c.Book, c.Give} and not (action and Signal.YES in commands)
    return is_order and (_has_other_words(scene, used) or _is_far_off(scene, used) or _may_be_today(scene))


def _of_the_yes(scene: Scene, used: Sequence[Span], commands: Sequence[Command]) -> str:
    """The words that were not read as values, less the clauses that go on to another domain."""
    read_back = {request.domain for request in scene.context.pending}
    others = {each.domain for each in commands if isinstance(each, c.DomainCommand)} - read_back
    theirs = [scene.named[key, None] | scene.valued[key, None] for key in others]
    further = next(
        (span for span in scene.clauses() if any(scene.token_set(*span) & t for t in theirs)), None
    )
    onward = [(further[0], len(scene.text))] if further and further[0] else []
    return _without(scene, [*used, *onward])


def _has_other_words(scene: Scene, used: Sequence[Span]) -> bool:
    """As "remind me to", "myself", "every", "before" or "window seat"."""
    labels = [(m.start, m.end) for m in scene.marks if isinstance(m, Term) and m.meanings[0].value is None]
    labels = [span for span in labels if scene.words(span).replace(" ", "").isalpha()]  # "I'd" is no id
    words = " ".join(re.findall(r"[^\W_]+", _without(scene, [*used, *labels])))
    booked = {each.booked.removesuffix("s") for each in scene.town.schema.values()}
    return any(word.removesuffix("s") not in booked for word in _ORDERING.sub("", words).split())


def _is_far_off(scene: Scene, used: Sequence[Span]) -> bool:
    limit = f"{scene.context.now + FURTHEST_UNREAD:%Y-%m-%d}"
    days = (mark for mark in scene.marks if isinstance(mark, Day) and mark.date > limit)
    guessed = [(day.start, day.end) for day in days if day.date[:4] not in scene.text]
    return any(overlap(day, span) for day in guessed for span in used)


def _may_be_today(scene: Scene) -> bool:
    """Said on a Tuesday, "this Tuesday" is today to some, and a week away to others."""
    return f"this {WEEKDAYS[scene.context.now.weekday()]}" in scene.text.lower()


def _without(scene: Scene, spans: Sequence[Span]) -> str:
    """In lower case, with plain apostrophes."""
    letters = list(scene.text)
    for start, end in spans:
        letters[start:end] = " " * (end - start)
    return "".join(letters).lower().replace("\u2019", "'")
