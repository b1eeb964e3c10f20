"""What the only venue of a town says of itself: "we are in the centre, and our phone number is 123"."""

from collections.abc import Sequence

from service.database import Row, Town
from service.schema import Domain
from service.wording import facts
from service.wording.phrase import Phrase, indefinite, joined, literal, say, series
from service.wording.topic import Need, Topic


def ours(town: Town, domain: Domain, row: Row, keys: Sequence[str]) -> Phrase:
    topics = list(facts.fact_topics(town, domain, row, keys, Need.OWED))
    predicates = [each for topic in topics if (each := _predicate(topic))]
    clauses = [say("we {}", series(predicates))] if predicates else []
    labelled = [
        say("our {}", each.phrases[each.token("is") or ""]) for each in topics if not _predicate(each)
    ]
    clauses += [series(labelled)] if labelled else []
    return joined(clauses, ", and ") if clauses else say("this is {}", facts.name_of(town, domain, row.name))


def _predicate(topic: Topic) -> Phrase | None:
    """What follows "we"."""
    if token := topic.token("verb"):
        verb, rest = topic.phrases[token].text.split(" ", 1)
        verb = {"is": "are", "has": "have", "does": "do", "costs": "charge"}.get(verb, verb.removesuffix("s"))
        return say("{} {}", literal(verb), Phrase(rest, topic.phrases[token].template.split(" ", 1)[1]))
    if token := topic.token("noun"):
        return say("are {}", indefinite(topic.phrases[token]))
    return say("are {}", topic.phrases[token]) if (token := topic.token("with")) else None
