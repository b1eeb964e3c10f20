import msgspec

from service.inference.idiom import Idiom, learn_idiom, run_of


def test_two_sentences_cannot_be_spliced_but_one_topic_stands_for_another():
    replies = ["<offer> i have [name] .", "<offer> [name] is a [food:adj] [category:noun] ."] * 2
    idiom = msgspec.json.decode(learn_idiom(reply.split() for reply in replies), type=Idiom)
    assert run_of("is", "a", "[band:adj]") in idiom
    assert run_of(".", "<offer>", "i") in idiom
    assert run_of("have", "[name]", "is") not in idiom
    assert run_of("<offer>", "have") not in idiom
