import pytest

from service.agent.summary import listed_constraints, plain_state
from service.database import FaqEntry
from service.dialogue.commands import (
    Ambiguous,
    Ask,
    Book,
    Browse,
    Browsing,
    Compare,
    Constrain,
    Near,
    Pick,
    ProseMatch,
    Refer,
    Seek,
    Signal,
    Sort,
    Unheld,
)
from service.schema import Anything, Between, NoneOf, OneOf, OpenAt
from tests.dialogue.talk import FRIDAY, ROUTE, sample_town, table, want

ITALIAN = want("restaurant", food="italian")
FORNO_ROSSO = want("restaurant", name="forno rosso")
MORE = Browse("restaurant", Browsing.MORE)


def constraints(talk, domain="restaurant"):
    return talk.state.frame(domain).constraints


@pytest.fixture
def listed(talk):
    assert talk.say(ITALIAN, Browse("restaurant", Browsing.LIST)) == "count list ask_pick"
    return talk.rows("list")


@pytest.mark.parametrize("answer", [Signal.NO, Constrain("restaurant", "food", Anything())])
def test_an_open_search_is_narrowed_only_while_the_user_cares(talk, answer):
    assert talk.say(Seek("restaurant")) == "count list ask_field"
    assert talk.say(answer) == "offer ask_book"


def test_the_model_may_narrow_or_offer(talk):
    talk.say(ITALIAN)
    assert {"offer", "ask_field"} <= {
        act.move for ending in talk.decision.plans[-1].endings for act in ending
    }


def test_every_ending_shows_what_was_searched_for(talk):
    talk.say(ITALIAN)
    for ending in talk.decision.plans[-1].endings:
        assert any("food" in (*act.fields, *act.wanted) for act in ending)


def test_exclusions_add_up_and_are_said(talk):
    talk.say(Constrain("restaurant", "food", NoneOf(("thai",))))
    assert talk.say(
        Constrain("restaurant", "food", NoneOf(("chinese",))), Browse("restaurant", Browsing.COUNT)
    ).startswith("count")
    assert talk.act("count").wanted == {"food": NoneOf(("thai", "chinese"))}


def test_an_exclusion_narrows_the_alternatives(talk):
    talk.say(Constrain("restaurant", "food", OneOf(("thai", "chinese"))))
    talk.say(Constrain("restaurant", "food", NoneOf(("thai",))))
    assert constraints(talk) == {"food": OneOf(("chinese",))}


def test_a_bound_joins_the_opposite_one(talk):
    talk.say(Constrain("hotel", "stars", Between(low=3.0)))
    talk.say(Constrain("hotel", "stars", Between(high=4.0)))
    assert listed_constraints(talk.state, sample_town().schema) == {
        "hotel": [{"field": "stars", "min": 3, "max": 4}]
    }


def test_clients_see_plain_values_and_a_day_beside_each_date(talk):
    talk.say(
        ROUTE, Constrain("train", "leaveat", Between(low="09:00")), Constrain("train", "arriveby", Anything())
    )
    assert plain_state(talk.state, sample_town().schema)["train"] == {
        **{"departure": "ely", "destination": "cambridge", "day": "friday", "date": FRIDAY},
        **{"leaveat": "09:00", "arriveby": "dontcare"},
    }


def test_a_named_venue_is_not_recommended_and_outranks_the_search(talk):
    talk.say(want("restaurant", food="chinese"))
    assert talk.say(FORNO_ROSSO) == "inform ask_book"
    assert constraints(talk).keys() == {"name"}


def test_a_new_search_outranks_the_named_venue(talk):
    talk.say(FORNO_ROSSO)
    assert talk.say(want("restaurant", food="chinese")) == "offer ask_book"


def test_no_match_names_what_is_in_the_way_and_a_yes_gives_it_up(talk):
    assert talk.say(want("restaurant", food="martian", area="north")) == "no_match count list ask_relax"
    assert talk.act("ask_relax").fields == ("food",)
    assert talk.say(Signal.YES) == "offer ask_book"


def test_another_is_a_new_one_until_there_are_no_more(talk):
    talk.say(want("restaurant", food="italian"))
    seen = talk.rows("offer")
    while (move := talk.say(MORE).split()[0]) != "no_more":
        seen += talk.rows(move)
    assert len(set(seen)) == len(seen) == talk.decision.plans[-1].matches


def test_a_list_is_picked_from(talk, listed):
    assert talk.say(Pick("restaurant", listed[1].key)) == "inform ask_book"
    assert talk.rows("inform") == [listed[1]]
    assert talk.state.listed == tuple(row.key for row in listed)


def test_more_of_a_list_is_a_list(talk, listed):
    assert talk.say(MORE) == "list ask_pick"
    assert set(talk.rows("list")).isdisjoint(listed)


def test_a_question_about_a_list_is_answered_for_each(talk, listed):
    assert talk.say(Ask("restaurant", "area")) == "list ask_pick"
    assert (talk.rows("list"), talk.act("list").fields) == (listed, ("area",))


def test_booking_from_a_list_asks_which(talk, listed):
    assert talk.say(Book("restaurant")) == "list ask_pick"


def test_two_are_compared_by_what_tells_them_apart(talk, listed):
    talk.say(Compare("restaurant", (listed[0].key, listed[1].key)))
    assert talk.rows("list") == listed[:2]
    assert all(listed[0].facts[key] != listed[1].facts[key] for key in talk.act("list").fields)


def test_the_cheapest_and_then_no_cheaper(talk):
    talk.say(Sort("hotel", "price_per_night", False))
    assert talk.rows("offer")[0].facts["price_per_night"][0] == min(
        sample_town().values("hotel", "price_per_night")
    )
    assert talk.say(Sort("hotel", "price_per_night", False, is_relative=True)).startswith("no_more")


def test_a_later_train_keeps_the_latest_arrival(talk):
    talk.say(ROUTE, Constrain("train", "leaveat", Between(low="05:00")))
    (first,) = talk.rows("offer")
    talk.say(Sort("train", "leaveat", True, True), Constrain("train", "arriveby", Between(high="10:00")))
    (later,) = talk.rows("offer")
    assert first.facts["leaveat"] < later.facts["leaveat"] < later.facts["arriveby"] <= ("10:00",)


def test_a_train_that_has_left_is_not_offered(talk):
    talk.say(ROUTE[:2], want("train", day="2027-05-03"), Browse("train", Browsing.RECOMMEND))
    assert talk.rows("offer")[0].facts["leaveat"] >= ("09:00",)


def test_a_question_waits_for_a_row_to_answer_from(talk):
    assert talk.say(ROUTE[:1], Ask("train", "arriveby")) == "ask_field"
    talk.say(ROUTE[1:], Constrain("train", "leaveat", Between(low="09:00")), Ask("train", "price"))
    assert {"arriveby", "price"} <= set(talk.act("offer").fields)
    assert talk.state.frame("train").questions == ()


def test_a_field_is_taken_from_another_domain(talk):
    talk.say(FORNO_ROSSO)
    talk.say(Refer("hotel", "pricerange", "restaurant"))
    assert constraints(talk, "hotel") == {"pricerange": OneOf(("cheap",))}


def test_the_nearest_comes_with_its_distance(talk):
    talk.say(FORNO_ROSSO)
    assert talk.say(Near("hotel")) == "offer distance ask_book"
    hotel, restaurant = talk.rows("distance")
    town = sample_town()
    assert town.distance(hotel, restaurant) == min(
        town.distance(each, restaurant) for each in town.rows("hotel")
    )


def test_how_far_is_from_what_it_was_near(talk):
    talk.say(FORNO_ROSSO)
    talk.say(Near("restaurant"))
    assert talk.say(Near("restaurant", is_question=True)).startswith("distance")
    assert talk.rows("distance")[1].name == "forno rosso"


def test_a_station_that_the_town_lacks_is_the_whole_reason(talk):
    assert talk.say(ROUTE, want("train", destination="atlantis")) == "no_match hint ask_relax"
    assert talk.act("no_match").wanted.keys() == {"destination"}


def test_unknown_is_not_no(talk):
    assert talk.say(want("restaurant", name="amber palace"), Ask("restaurant", "vegan")).startswith("unknown")
    talk.say(Signal.START_OVER)
    talk.say(want("restaurant", vegan="yes"), Browse("restaurant", Browsing.COUNT))
    assert talk.act("count").gaps


@pytest.mark.parametrize(("time", "move"), [("13:00", "open"), ("04:00", "closed")])
def test_whether_it_is_open(talk, time, move):
    asking = Ask("restaurant", "openhours", OpenAt(FRIDAY, time))
    assert talk.say(want("restaurant", name="jade lantern"), asking).startswith(move)


def test_a_wish_that_no_field_holds_is_admitted(talk):
    assert talk.say(ITALIAN, Unheld("restaurant", "a sea view", False)) == "cannot_check offer ask_book"


@pytest.mark.parametrize(
    ("name", "moves"),
    [
        ("forno rosso", "inform quote ask_book"),
        ("", "inform quote ask_book"),
        ("jade lantern", "cannot_answer inform ask_more"),
    ],
)
def test_only_the_venues_or_the_towns_own_answer_is_quoted(talk, name, moves):
    question = Unheld("restaurant", "high chairs?", True, (FaqEntry(name, "High chairs?", "Four."),))
    assert talk.say(FORNO_ROSSO, question) == moves


def test_only_the_last_part_asks(talk):
    assert talk.say(ROUTE[:1], ITALIAN) == "offer ask_field"


def test_close_readings_are_asked_about(talk):
    assert talk.say(Ambiguous(None, None, ("hotel", "restaurant"))) == "ask_meant"


def test_a_message_that_is_not_understood_leaves_the_search_alone_and_says_what_would_help(talk):
    talk.say(table(time=None))
    frames = talk.state.frames
    assert talk.say(Signal.UNCLEAR) == "not_understood hint ask_detail"
    assert talk.state.frames == frames


def test_the_third_miss_running_gives_the_contact(talk):
    assert [("handover" in talk.say(Signal.UNCLEAR)) for _ in range(3)] == [False, False, True]


def test_the_same_question_a_third_time_says_what_it_needs(talk):
    talk.say(table(time=None))
    assert [talk.say(Signal.REMARK) for _ in range(2)] == ["ask_detail", "hint ask_detail"]


def test_an_emergency_comes_before_all_else(talk):
    assert talk.say(table(), Signal.EMERGENCY) == "emergency"
    assert talk.standing == []


def test_a_value_that_the_town_lacks_does_not_stick(talk):
    talk.say(want("restaurant", food="martian"))
    assert talk.say(want("restaurant", area="north")) == "offer ask_book"


def test_the_cheapest_goes_by_amounts_where_there_are_any(talk):
    talk.say(Sort("hotel", "pricerange", False))
    assert talk.act("offer").order.field == "price_per_night"


def test_the_cheaper_of_two_that_were_compared_is_one_of_them(talk, listed):
    talk.say(Compare("restaurant", (listed[0].key, listed[1].key)))
    talk.say(Sort("restaurant", "pricerange", False))
    cheaper = min(listed[:2], key=lambda row: row.facts["main_course_price"])
    assert talk.rows("best") == [cheaper]
    assert talk.state.frame("restaurant").focus == cheaper.key


def test_the_best_is_said_to_be_so_only_if_no_other_is_as_good(talk):
    talk.say(Sort("hotel", "stars", True))
    assert talk.act("offer").count
    talk.say(want("hotel", area="east"), Sort("hotel", "price_per_night", True))
    best, second = (
        each.facts["price_per_night"]
        for each in talk.situation.town.find(
            "hotel", talk.state.frame("hotel").constraints, talk.act("offer").order
        )[:2]
    )
    assert best != second
    assert not talk.act("offer").count


def test_an_offer_does_not_repeat_the_kind_that_was_counted(talk):
    talk.say(want("attraction", type="museum"), choose=lambda endings: max(endings, key=len))
    assert talk.act("count").wanted.keys() == {"type"}
    assert "type" not in talk.act("offer").fields


def test_a_later_departure_drops_an_arrival_before_it(talk):
    talk.say(ROUTE, Constrain("train", "arriveby", Between(high="10:00")))
    talk.say(Constrain("train", "leaveat", Between(low="18:00")))
    assert "arriveby" not in talk.act("count").wanted


def test_what_cannot_be_answered_after_an_emergency_gets_the_advice_again(talk):
    talk.say(Signal.EMERGENCY)
    assert talk.say(Signal.OFF_TOPIC) == "emergency"
    assert "emergency" not in talk.say(want("hotel", area="east"))


@pytest.mark.parametrize("commands", [[Seek("hotel")], [Book("hotel")], ITALIAN, ROUTE])
def test_every_ending_shows_some_rows(talk, commands):
    talk.say(commands)
    plan = talk.decision.plans[-1]
    assert all(any(act.rows for act in (*plan.owed, *ending)) for ending in plan.endings)


def test_a_list_says_what_sets_each_apart(talk, listed):
    assert talk.act("list").fields
    assert all(len({row.facts[key] for row in listed}) > 1 for key in talk.act("list").fields)


def test_half_a_route_is_not_counted(talk):
    talk.say(ROUTE[1:])
    assert [[act.move for act in ending] for ending in talk.decision.plans[-1].endings] == [["ask_field"]]


def test_a_time_to_arrive_by_outranks_a_part_of_the_day(talk):
    morning = Constrain("train", "leaveat", Between("05:00", "12:00"))
    talk.say(ROUTE, morning, Constrain("train", "arriveby", Between(high="09:00")))
    assert talk.rows("offer")[0].facts["arriveby"] == ("08:19",)


@pytest.mark.parametrize(("time", "nearest"), [("17:15", "17:03"), ("17:50", "18:03")])
def test_the_nearest_train_stands_in_for_one_at_just_that_time(talk, time, nearest):
    talk.say(ROUTE, want("train", leaveat=time))
    assert talk.rows("offer")[0].facts["leaveat"] == (nearest,)


def test_the_one_that_is_open_latest(talk):
    town, day = sample_town(), "2027-05-03"
    talk.say(Sort("attraction", "openhours", True))
    closing = {row: spans[-1][1] for row in town.rows("attraction") if (spans := town.hours(row, day))}
    assert closing[talk.rows("offer")[0]] == max(closing.values())


def test_cheaper_than_a_named_venue(talk):
    (jade,) = sample_town().find("restaurant", {"name": OneOf(("jade lantern",))})
    talk.say(Sort("restaurant", "pricerange", False, True, jade.key))
    assert talk.decision.plans[-1].matches == sum(
        row.facts.get("main_course_price", (99,)) < jade.facts["main_course_price"]
        for row in sample_town().rows("restaurant")
    )


def test_a_comparison_names_the_winner(talk):
    keys = [row.key for row in sample_town().rows("hotel")[:3]]
    talk.say(Compare("hotel", tuple(keys)), Sort("hotel", "price_per_night", False))
    assert "The cheapest one is Milestone Inn." in talk.text


def test_what_cannot_be_booked_gets_the_venues_number_once(talk):
    theatre = [Book("attraction"), *want("attraction", name="the candlelight playhouse")]
    assert talk.say(theatre) == "not_bookable inform ask_more"
    assert talk.act("inform").fields == ("phone",)
    assert "01632" not in (talk.say(theatre), talk.text)[1]


def test_a_flag_does_not_repeat_the_food(talk):
    talk.say(want("restaurant", food="vegetarian", vegetarian="yes", area="centre"))
    assert "vegetarian" not in talk.act("offer").fields


class TestByMeaning:
    @pytest.fixture
    def wish(self):
        rows = sample_town().find("restaurant", {"food": OneOf(("italian",))})
        return Unheld(
            "restaurant",
            "romantic",
            False,
            fits=(ProseMatch(rows[5].key, "Candles."), ProseMatch(rows[3].key, "Roses.")),
        )

    def test_the_rows_that_fit_come_first_and_are_quoted(self, talk, wish):
        for fit, message in zip(wish.fits, (wish, MORE), strict=True):
            assert talk.say(message) == "offer fits ask_book"
            assert (talk.act("offer").rows, talk.act("fits").texts) == ((fit.row,), (fit.words,))
        assert talk.say(MORE) == "offer cannot_check ask_book"

    def test_the_other_constraints_still_hold(self, talk, wish):
        assert talk.say(wish, want("restaurant", food="thai")) == "offer cannot_check ask_book"

    def test_a_question_about_one_venue_is_answered_from_its_own_words_alone(self, talk, wish):
        question = Unheld("restaurant", "romantic", True, fits=wish.fits)
        assert "fits" in talk.say(Pick("restaurant", wish.fits[1].row), question)
        assert talk.act("fits").texts == ("Roses.",)
        assert "cannot_answer" in talk.say(want("restaurant", name="jade lantern"), question)
