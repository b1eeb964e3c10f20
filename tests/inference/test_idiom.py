import msgspec

from service.inference.idiom import Idiom, is_idiomatic, learn_idiom


def test_two_sentences_cannot_be_spliced_but_one_topic_stands_for_another():
    replies = ["<offer> i have [name] .", "<offer> [name] is a [food:adj] [category:noun] ."] * 2
    idiom = msgspec.json.decode(learn_idiom(reply.split() for reply in replies), type=Idiom)
    assert is_idiomatic(idiom, ["is", "a", "[band:adj]"])
    assert is_idiomatic(idiom, ["<offer>", "anything"])
    assert not is_idiomatic(idiom, ["have", "[name]", "is"])
