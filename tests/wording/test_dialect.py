import pytest

from service.dialogue.acts import Act, Move, Plan
from service.schema.constraints import exactly
from service.wording.dialect import sentences_of, wording_of
from service.wording.fill import fill
from service.wording.script import scripts_of
from tests.wording.town import ETERRE, town_in

PHONE = Act(Move.INFORM, "studio", (ETERRE,), ("tel",), ("parking",))
COUNT = Act(Move.COUNT, "studio", wanted={"ward": exactly("north")}, count=2)


def taken(act, reply):
    [script] = scripts_of(town_in(), [Plan((act,))])
    wording = wording_of(script.parts[0], sentences_of(reply.split()))
    return fill(wording.steps).text if wording.can_end else None


@pytest.mark.parametrize(
    ("act", "reply", "text"),
    [
        (
            PHONE,
            "sure , their phone number is [phone] . anything else ?",
            "The phone number for éTerre is 555 0100.",
        ),
        (
            PHONE,
            "the [name] offers free parking . it is the best ! the number is [phone] .",
            "éTerre has parking. The phone number is 555 0100.",
        ),
        (
            COUNT,
            "i have [count] places that meet your criteria , what area ?",
            "I have 2 pottery studios in the north.",
        ),
        (PHONE, "the postcode is [postcode] .", None),
        (PHONE, "the phone number is not [phone] .", None),
        (COUNT, "there are no [type] -s in the [area] .", None),
    ],
)
def test_only_what_is_true_to_the_act_is_taken(act, reply, text):
    assert taken(act, reply) == text
