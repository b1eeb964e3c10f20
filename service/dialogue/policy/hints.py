"""What kind of answer a question needs."""

from service.dialogue.acts import Act, Move
from service.dialogue.situation import Situation
from service.schema import Kind

MAX_EXAMPLES = 3


def hint(question: Act, situation: Situation) -> Act | None:
    domain = situation.town.schema.get(question.domain or "")
    if domain is None or question.move not in (Move.ASK_DETAIL, Move.ASK_FIELD, Move.ASK_RELAX):
        return None
    if question.details:
        return Act(Move.HINT, domain.key, details=question.details[:1])
    field = domain.fields.get(next(iter(question.fields), ""))
    if field is None:
        return None
    has_examples = field.kind in (Kind.CHOICE, Kind.PLACE, Kind.NAME)
    examples = situation.town.values(domain.key, field.key)[:MAX_EXAMPLES] if has_examples else ()
    return Act(Move.HINT, domain.key, fields=(field.key,), texts=tuple(map(str, examples)))
