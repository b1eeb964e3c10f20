"""Cuts a message that is too long to be read at once."""

from tokenizers import Encoding

PASSAGE_TOKENS = 56  # leaves room for the few more that a cut within a word can make
MOST_PASSAGES = 3
QUOTED_WORDS = 6

_STOPS = frozenset(".!?;")


def passages(text: str, encoding: Encoding) -> tuple[list[str], str]:
    """The passages to read, and the first words of what is left unread, if anything is."""
    tokens, offsets = encoding.tokens[1:-1], encoding.offsets[1:-1]
    cut: list[str] = []
    start = 0
    while start < len(tokens):
        end = min(start + PASSAGE_TOKENS, len(tokens))
        if end < len(tokens):
            places = range(end, start + PASSAGE_TOKENS // 4, -1)
            sentences = (place for place in places if tokens[place - 1] in _STOPS)
            words = (place for place in places if not tokens[place].startswith("##"))
            end = next(sentences, None) or next(words, end)
        cut.append(text[offsets[start][0] : offsets[end - 1][1]])
        start = end
    if len(cut) <= MOST_PASSAGES:
        return cut, ""
    return [*cut[: MOST_PASSAGES - 1], cut[-1]], " ".join(cut[MOST_PASSAGES - 1].split()[:QUOTED_WORDS]) + "…"
