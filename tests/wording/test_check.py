"""Whatever a model writes, what the check lets through is true to the plan."""

import random
import re

import pytest

from service.dialogue.acts import Act, Move, Plan
from service.schema.constraints import exactly
from service.wording.check import check, start
from service.wording.fill import acts_made, fill
from service.wording.script import scripts_of
from service.wording.templates import compose, plain
from service.wording.usages import USAGES
from tests.dialogue.talk import sample_town
from tests.wording.town import ETERRE, REQUEST, town_in

OFFER = Act(Move.OFFER, "studio", (ETERRE,), ("ward", "ramp"), ("parking", "tel"))
BOOK, MORE = Act(Move.ASK_BOOK, "studio"), Act(Move.ASK_MORE)
NO_MATCH = Act(Move.NO_MATCH, "studio", wanted={"ward": exactly("south")})
READ_BACK = Act(Move.READ_BACK, "studio", request=REQUEST)


def checked(reply, *owed, endings=((),)):
    [script] = scripts_of(town_in(), [Plan(owed, endings)])
    return check(
        script, [token.replace("_", " ") if token[0].isalpha() else token for token in reply.split()]
    )


def test_the_model_chooses_the_ending_and_the_extras():
    reply = "<offer> how about [name] ? <offer> it is [area:with] , [lacks:verb] and [has:verb] ."
    progress = checked(f"{reply} <ask_book> shall i book it ?", endings=((OFFER, MORE), (OFFER, BOOK)))
    offer, question = acts_made(progress.steps)
    assert (offer.fields, offer.extras, question) == (("ward", "ramp", "parking"), (), BOOK)


@pytest.mark.parametrize(
    ("act", "true", "false"),
    [
        (OFFER, "[name] is [area:with] and [lacks:verb] .", "[name] is not [area:with] and [lacks:verb] ."),
        (OFFER, "[name] is [area:with] and [lacks:verb] .", "[name] is [area:with] ."),
        (
            OFFER,
            "[name] is [area:with] and [lacks:verb] .",
            "[name] is a great one [area:with] [lacks:with] .",
        ),
        (
            OFFER,
            "[name] [lacks:verb] [area:with] .",
            "[name] [lacks:verb] [area:with] that meets your criteria .",
        ),
        (OFFER, "[name] [lacks:verb] [area:with] .", "[name] [lacks:verb] [area:with] [amount:with] ."),
        (
            OFFER,
            "[name] is [area:with] . <offer> it [lacks:verb] .",
            "it [lacks:verb] . <offer> [name] is [area:with] .",
        ),
        (NO_MATCH, "there_are_no [matches:short] .", "there are [matches:short] ."),
        (NO_MATCH, "there_are_no [matches:short] .", "there_are_no . <no_match> [matches:short] ."),
        (READ_BACK, "i'm_ready_to [request] .", "i have [done:verb] ."),
        (READ_BACK, "i'm_ready_to [request] .", "i'm_ready_to [request] , booked ."),
        (READ_BACK, "i'm_ready_to [request] .", "i'm_ready_to ."),
    ],
)
def test_a_false_or_incomplete_reply_fails(act, true, false):
    assert checked(f"<{act.move}> {true}", act)
    assert not checked(f"<{act.move}> {false}", act)


@pytest.mark.parametrize(
    ("reply", "is_fluent"),
    [
        ("[name] is located [area:with] and [lacks:verb] .", True),
        ("[name] is located [lacks:with] [area:with] .", False),
        ("i recommend [name] ? <offer> it is [area:with] and [lacks:verb] .", False),
        ("it is [name] [area:with] and [lacks:verb] .", False),
        ("[name] is [area:with] , [lacks:verb] .", False),
        ("[name] is [area:with] and [lacks:verb] and [has:verb] .", False),
    ],
)
def test_a_description_keeps_to_a_little_grammar(reply, is_fluent):
    assert bool(checked(f"<offer> {reply}", OFFER)) == is_fluent


def test_an_adjective_that_is_owed_goes_before_the_noun_and_not_in_a_sentence_of_its_own():
    offer = Act(Move.OFFER, "studio", (ETERRE,), ("school", "band"))
    assert checked("<offer> [name] is a [band:adj] [style:adj] [category:noun] .", offer)
    assert not checked("<offer> [name] is a [style:adj] [category:noun] . <offer> it is [band:with] .", offer)


def test_no_act_is_skipped_or_added():
    question = "<ask_more> do you need anything_else ?"
    assert checked(question, endings=((MORE,),))
    assert not checked(question, NO_MATCH, endings=((MORE,),))
    assert not checked(question, endings=((BOOK,),))


def test_a_question_may_stop_at_a_shorter_ending_but_at_no_other_point():
    endings = tuple((Act(Move.ASK_DETAIL, "studio", details=keys),) for keys in (("date", "time"), ("date",)))
    [asked] = acts_made(checked("<ask_detail> what day ?", endings=endings).steps)
    assert asked.details == ("date",)
    assert checked("<ask_detail> what day ? <ask_detail> and for what time ?", endings=endings)


def test_no_free_word_can_deny_count_praise_or_report_a_booking():
    claiming = re.compile(
        r"no|not|never|none|\w+n't|yes|without|free|only|both|every|best|cheap\w*|\d+|available|criteria"
        r"|meets?|match\w*|booked|reserved|confirmed|cancelled|changed|made|closed?|open"
    )
    assert [word for usage in USAGES.values() for word in usage.free_words if claiming.fullmatch(word)] == []


def test_every_plan_has_a_template_and_varied_wordings_that_pass(planned):
    rng = random.Random(0)
    for script in (script for plans in planned for script in scripts_of(sample_town(), plans)):
        assert check(script, plain(script)), script.plan
        varied = [token for part in rng.choice(script.routes) for token in compose(part, choose=rng.choice)]
        assert check(script, varied), varied


def test_a_reply_written_at_random_says_all_that_is_owed_and_nothing_else(planned):
    rng, town, finished = random.Random(0), sample_town(), 0
    for script in (script for plans in planned for script in scripts_of(town, plans)):
        tokens = [token for part in script.parts for token in (part.tag, *part.options, ".", "?", "and")]
        progress = start(script)
        for token in rng.choices(tokens, k=600):
            progress = progress if progress.can_end else progress.after(token) or progress
        if not progress.can_end:
            continue
        finished += 1
        text, acts = fill(progress.steps).text.lower(), acts_made(progress.steps)
        assert [act.move for act in acts] in [[part.act.move for part in route] for route in script.routes]
        assert ("booked" in text) <= any(act.move is Move.DONE for act in acts)
        for act in acts:
            rows = act.rows if act.move in (Move.OFFER, Move.INFORM, Move.LIST) else ()
            assert all(town.row(key).name.lower() in text for key in rows)
    assert finished > 300
