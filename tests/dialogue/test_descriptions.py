from service.dialogue.commands import Browse, Browsing, Constrain
from service.schema import NoneOf
from tests.dialogue.talk import want

ITALIAN_IN_THE_NORTH = want("restaurant", food="italian", area="north")
LIST = Browse("restaurant", Browsing.LIST)


def focus(talk):
    return talk.state.frame("restaurant").focus


def test_you_choose_picks_the_first_that_was_listed(talk):
    assert talk.say(ITALIAN_IN_THE_NORTH, LIST).endswith("list ask_pick")
    first = talk.state.listed[0]
    talk.say(Browse("restaurant", Browsing.RECOMMEND))
    assert focus(talk) == first


def test_to_rule_out_all_but_one_picks_it(talk):
    talk.say(ITALIAN_IN_THE_NORTH, LIST)
    *others, last = (talk.situation.row(key) for key in talk.state.listed)
    talk.say(Constrain("restaurant", "name", NoneOf(tuple(row.name for row in others))))
    assert focus(talk) == last.key


def test_a_wrong_detail_beside_a_name_is_put_right_and_is_no_search(talk):
    talk.say(want("restaurant", name="forno rosso", area="south"))
    assert "north" in talk.text
    assert "area" not in talk.state.frame("restaurant").constraints
