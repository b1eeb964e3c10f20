from service.inference.vocabulary import SPECIAL_TOKENS, Vocabulary

TEXTS = [["b", "a", "c", "c"], ["a", "b", "c", "d"]]


def test_the_commonest_come_first_and_ties_are_alphabetical():
    assert Vocabulary.build(TEXTS, min_count=2).tokens == (*SPECIAL_TOKENS, "c", "a", "b")


def test_kept_tokens_come_before_the_limit_on_size():
    assert Vocabulary.build(TEXTS, size=7, keep=["d", "[name]"]).tokens[4:] == ("d", "[name]", "c")
