"""What a reply owes about wishes and questions that no field holds: a quotation, or an admission."""

from collections.abc import Iterator, Sequence

from service.database import Row
from service.dialogue.acts import Act, Move, Plan
from service.dialogue.commands import Unheld
from service.dialogue.comparison import FEW
from service.dialogue.situation import Situation
from service.dialogue.update import Update
from service.schema import Role

_NEW_ROWS = (Move.OFFER, Move.LIST)
_HELPLESS = (Move.UNKNOWN, Move.NOT_BOOKABLE, Move.NO_BASIS)


def plan_unheld(
    update: Update, acts: Sequence[Act], likely: Sequence[Act], situation: Situation
) -> Iterator[Plan]:
    """`acts` are the rest of the reply, and `likely` those that the model may choose to add.

    A wish of an earlier message is still held against each new row. The first that does not fit it says so.
    """
    heard = [(each, part) for part in update.parts for each in part.commands.of(Unheld)]
    for key in dict.fromkeys(act.domain for act in (*acts, *likely) if act.move in _NEW_ROWS and act.domain):
        earlier = [
            each for each in update.state.frame(key).wishes if all(each.words != e.words for e, _ in heard)
        ]
        heard += ((each, update) for each in earlier)

    unmet: dict[tuple[Move, bool], list[str]] = {}
    quotes: list[Act] = []
    unhelped = [
        row
        for act in acts
        if act.move in _HELPLESS
        for row in _rows(act.domain, update, [act] if act.rows else acts, situation)[:1]
    ]
    for unheld, part in heard:
        rows = _rows(unheld.domain or part.state.domain, part, acts, situation)
        found = _quotes(unheld, rows)
        is_told = unheld not in update.commands and (
            not _fitted_last(unheld, update) or any(each in update.before.said for each in found)
        )
        quotes += (each for each in found if each.move is Move.FITS or not is_told)
        if not (found or is_told):
            move = Move.CANNOT_ANSWER if unheld.is_question else Move.CANNOT_CHECK
            unmet.setdefault((move, bool(unheld.fits and rows) and not unheld.is_question), []).append(
                unheld.words
            )
            is_of_row = unheld.domain or (rows and rows[0].key in update.before.rows_said)
            unhelped += rows if unheld.is_question and is_of_row and len(rows) == 1 else []
    yield from (Plan((act,)) for position, act in enumerate(quotes) if act not in quotes[:position])
    for (move, others_fit), words in unmet.items():
        yield Plan((Act(move, texts=tuple(dict.fromkeys(words)), gaps=others_fit),))
    for row in unhelped[:1]:
        yield from _plan_phone(row, [*acts, *update.before.said], situation)


def _fitted_last(wish: Unheld, update: Update) -> bool:
    """Whether the user was last shown a row that fits, and so would take the next to fit too."""
    frame = update.before.frame(wish.domain or "")
    shown = [frame.focus] if frame.focus else frame.offered[-FEW:]
    return any(fit.row in shown for fit in wish.fits)


def _rows(domain: str | None, update: Update, acts: Sequence[Act], situation: Situation) -> list[Row]:
    """Those of a domain that the reply is about, or else the one under discussion."""
    own = [act for act in acts if act.domain == domain and act.move is not Move.SHARED]
    keys = [key for act in own for key in (act.rows if act.move is Move.LIST else act.rows[:1])]
    focus = update.state.frame(domain or "").focus
    keys = [focus] if focus and (focus in keys or not keys) else keys
    return [row for key in dict.fromkeys(keys) if (row := situation.row(key))]


def _quotes(unheld: Unheld, rows: Sequence[Row]) -> list[Act]:
    """The operator's answer for the one row or for the whole town, and the words of each row that fits."""
    names = ("", rows[0].name) if len(rows) == 1 else ("",)
    answers = [Act(Move.QUOTE, texts=(each.answer,)) for each in unheld.answers if each.name in names][:1]
    words = {fit.row: fit.words for fit in unheld.fits}
    fits = [
        Act(Move.FITS, row.domain, (row.key,), texts=(words[row.key],)) for row in rows if row.key in words
    ]
    if unheld.is_question:
        return answers or fits
    quoted = [text.casefold() for row in rows if row.key in words for text in (row.name, words[row.key])]
    # An answer that names a row whose words are quoted would only say the same again.
    return [*fits, *(each for each in answers if not any(e in each.texts[0].casefold() for e in quoted))]


def _plan_phone(row: Row, acts: Sequence[Act], situation: Situation) -> Iterator[Plan]:
    """Where the agent cannot help, the venue may. Its number is not given twice running."""
    phone = situation.town.schema[row.domain].field_for(Role.PHONE)
    if (
        phone
        and phone.key in row.facts
        and not any(row.key in e.rows and phone.key in e.fields for e in acts)
    ):
        yield Plan((Act(Move.INFORM, row.domain, (row.key,), (phone.key,)),))
