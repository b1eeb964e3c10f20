"""Whether a yes is one to what was read back. The network takes most that opens with "okay" for a yes.

The patterns are over words in lower case with a space between them, so "can't" is "can t".
"""

import re

from service.booking.record import Action


def _any_of(*lists: str) -> re.Pattern[str]:
    """Each list has patterns with commas or line breaks between them. The first that fits is taken."""
    patterns = (each.strip() for words in lists for each in re.split(r",\s|\n", words))
    return re.compile(rf"\b(?:{'|'.join(filter(None, patterns))})\b")


# A yes holds one of these. Without, it is only the network's feeling.
_ASSENT = r"""
    you (?:bet|may|can|got it), y+[aeiu]*[hps]*, yea+h*, yessir, aye, ok\w*, kk?, sure\w*
    go(?: \w+)? (?:ah\w+d|on|for|with|through), proceed, carry on, crack on, send it, do (?:it|that|so|this)
    please, pls, plz, correct, confirm\w*, lock, make it, sign (?:me|us) up, (?:ll )?take it, spot on, bang on
    good, great, fine, perfect\w*, lovely, excellent, brill\w*, wonderful, splendid, super\w*, fab\w*, ace
    fantastic, grand, awesome, amazing, cool, nice, sweet, ideal, marvell?ous, smashing, deal, done, happy
    absolutely, definitely, defo, certainly, exactly, precisely, indeed, totally, of course, by all means
    agree\w*, approve\w*, accept\w*, affirmative, roger, works?, suits?, sounds, why not, uh ?huh, mhm+, 100
    (?:that )?will do, that ll do, (?:i|we) (?:do|would|am), that (?:s|is) (?:it|the one|what|better)
    (?:al+|all )?right\w*, thanks?, cheers, bingo, yse
"""
# Each orders its own action, and speaks against another.
_VERBS = {
    Action.MAKE: r"book, reserve",
    Action.CHANGE: r"change, move, switch, update, amend, alter, swap, reschedule",
    Action.CANCEL: r"canc\w+, scrap, drop, delete, remove, bin, ditch, call \w+ off, get rid of",
}
# These only sound like reservations.
_IDIOMS = r"""
    no (?:problem|worries|changes), can t wait, (?:don t see )?why not, (?:i|we) ll be there, back and forth
    after all, (?:no need|nothing(?: else)?) to (?:change|add), nothing wrong, not a problem, no other changes
    couldn t be better, (?:what|the \w+) i meant, drop(?:ped)? out, someone else, if you would
"""
# With the words above, these can make no sentence that is against going ahead.
_FILLING = r"""
    (?:give|send|get) me, see you, look(?:ing)? forward, let s, lets, a lot, ma am, sorry about
    i, we, me, us, you, u, it, its, that, thats, this, my, our, your, the, a, one, s, m, d, re, is, are, am
    and, then, so, very, much, really, quite, just, all, now, too, again, well, oh, ah, to, for, with, by, in
    would, do, looks?, seems?, like, love, want(?:ed)?, need(?:ed)?, plan, thing, stuff, here, go, get, nicely
    make, made, booked, booking, reservation, table, room, tickets?, seats?, taxi, cab, train, appointment
    place, details, reference, confirmation, number, thank\w*, thx, ty, ta, x+, appreciate\w*, help\w*
    be, on, at, said, kind\w*, sorry, trouble, mate, sir, bye, goodbye, away, sorting, million, dokey
"""
# A mere acknowledgement, such as "okay" or "right", carries no further words with it. These do.
_OUTRIGHT = _any_of(
    r"^(?:\w+ )?(?:yes+|yea+h*|ye[hp]|yup|aye|absolutely|definitely), go ahead, please do, proceed, yes$"
)
_RESERVATIONS = _any_of(r"""
    but, though, although, however, except, apart, unless, if, once, until, till, before, after, first, later
    instead, rather, prefer, other, another, else, elsewhere, different, original, back, anyway, still wants?
    wrong, mistake\w*, mis(?:understood|read|heard), muddled, meant, actually, too \w{4,}, ignore, stands
    let me, lemme, (?:i|we) (?:ll|will|might|may|should|need to|want to), check, think, ask, tomorrow
    hold, pause, skip, stop, wait, abort, undo, leave, keep, forget, moment, minute, sec, second
    no, nope, nah, not, never, t, dont, cant, wont, cannot
""")
# To cancel or to change a booking, and none to make one.
_REASONS = _any_of(r"""
    (?:\w+ t|not|cant|cannot) (?:make it|come|coming|get there|go), no longer
    (?:don t|won t be) (?:need|want|needing) it
""")
# These turn down an offer, in words that would otherwise take it.
_NO_THANKS = _any_of(
    r"(?:i m|i am|we re|we are|you re|it s) (?:all )?(?:good|fine|ok|okay|\w*right)(?! with| to| by)"
)
_TEPID = _any_of(r"thanks?, cheers, please, ok\w*, right, fine, good, done")
_EMOJI = re.compile(r"[\U0001f44d\U0001f44c\u2705]")

_SOUNDS_AGAINST = _any_of(_IDIOMS)
_AGREEING = {action: _any_of(_ASSENT, verbs) for action, verbs in _VERBS.items()}
_HARMLESS = {action: _any_of(_IDIOMS, _ASSENT, verbs, _FILLING) for action, verbs in _VERBS.items()}
_CONTRARY = {
    action: _any_of(*(_VERBS[other] for other in _VERBS if other is not action)) for action in _VERBS
}


def is_only_assent(text: str, action: Action) -> bool:
    """Whether it agrees, and holds no word that could do anything else."""
    words = _plain(text)
    is_harmless = not (_HARMLESS[action].sub("", words).strip() or _NO_THANKS.search(words))
    return is_harmless and bool(_AGREEING[action].search(words))


def is_warm_assent(text: str, action: Action) -> bool:
    """As "awesome, thanks" is, where "thanks" alone may be a polite no."""
    return is_only_assent(text, action) and bool(_AGREEING[action].search(_TEPID.sub("", _plain(text))))


def is_assent(text: str, action: Action) -> bool:
    """An outright yes may go on to a reason or a remark, but not to a reservation or another action."""
    words = _plain(text)
    rest = _SOUNDS_AGAINST.sub("", words if action is Action.MAKE else _REASONS.sub("", words))
    is_against = _RESERVATIONS.search(rest) or _CONTRARY[action].search(rest) or _NO_THANKS.search(rest)
    return is_only_assent(text, action) or (bool(_OUTRIGHT.search(words)) and not is_against)


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", _EMOJI.sub(" yes ", text.lower())))
