"""The operator's own answers."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from service.database.formats import cells
from service.database.formats.sheet import Sheet
from service.database.text import fold, quote


class FaqEntry(NamedTuple):
    name: str  # as in `Row.name`; empty for the whole town
    question: str
    answer: str

    def nameless(self, noun: str = "") -> tuple[str, str]:
        """Its question and its answer. A name says much to an embedding, and nothing of what is asked.

        So does the noun of a domain, to one who is known to be asking about that.
        """
        if not (subject := noun or self.name):
            return self.question, self.answer
        name = re.escape(subject.lower().removeprefix("the "))
        pattern = re.compile(rf"(?<!\w)(?:(?:the|an?) )?{name}(?!\w)", re.IGNORECASE)
        return pattern.sub("it", self.question), pattern.sub("it", self.answer)


def read_faq(sheet: Sheet, names: Iterable[str]) -> tuple[list[FaqEntry], list[str]]:
    """The entries, and a note for each venue that the town lacks. Its answers hold for no other."""
    question, answer = sheet.column("question"), sheet.column("answer")
    # A heading such as "Venue" must not turn each venue's answers into the whole town's.
    name = sheet.column("name") if len(sheet.columns) > 2 else ""
    spelt: dict[str, set[str]] = {"": {""}}
    for each in names:
        spelt.setdefault(fold(each), set()).add(each)
    entries: list[FaqEntry] = []
    notes: dict[str, str] = {}
    for index, (_, record, _) in enumerate(sheet.entries):
        for column in (question, answer):
            if not cells.as_text(record.get(column)):
                raise sheet.fault(index, column, "a value is required")
        venue = cells.as_text(record.get(name))
        venues = spelt.get(fold(venue) if cells.is_name(venue) else "", ())
        text = str(record[answer]).strip().replace("\r\n", "\n")
        entries += [FaqEntry(each, cells.as_text(record[question]), text) for each in sorted(venues)]
        if not venues:
            notes.setdefault(
                venue, f"{sheet.place(index, name)}: skipped, as nothing is called {quote(venue)}"
            )
    return entries, list(notes.values())
