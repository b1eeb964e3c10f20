import msgspec

from service.inference.trigrams import Trigrams, learn_trigrams, trigram_of


def test_two_sentences_cannot_be_spliced_but_one_topic_stands_for_another():
    replies = ["<offer> i have [name] .", "<offer> [name] is a [food:adj] [category:noun] ."] * 2
    trigrams = msgspec.json.decode(learn_trigrams(reply.split() for reply in replies), type=Trigrams)
    assert trigram_of("is", "a", "[band:adj]") in trigrams
    assert trigram_of(".", "<offer>", "i") in trigrams
    assert trigram_of("have", "[name]", "is") not in trigrams
    assert trigram_of("<offer>", "have") not in trigrams
