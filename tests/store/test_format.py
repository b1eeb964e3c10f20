"""What a release stored must open, whole, in every later one."""

from service.dialogue.booking import Booking
from service.dialogue.conversation import Conversation

from service.store.records import decode

FORMAT_1 = bytes.fromhex(
    "018ea47475726e03a5737461746581a5686f74656c81a461726561a56e6f727468a6646f6d61696ea5686f74656ca5666f63"
    "757381a5686f74656ca16ba66c697374656491a16ba76f66666572656492a16aa16ba97175657374696f6e7381a574726169"
    "6e91a57072696365a677697368657381a5747261696ea4626f6f6ba86465636c696e656491a5686f74656ca8626f6f6b696e"
    "67739185a97265666572656e6365a8374b51324d395844a6646f6d61696ea5686f74656ca46e616d65aa6665726e20686f75"
    "7365a764657461696c7381a670656f706c65a132a6737461747573a963616e63656c6c6564ab626f6f6b65645f726f777381"
    "a8374b51324d395844a16ba6726563656e7492a26869a768656c6c6f2021a9726563757272656e74c40101af726563757272"
    "656e745f6d6f64656ca16d"
)


def test_a_conversation_of_format_1_opens_whole():
    assert decode(FORMAT_1, Conversation) == Conversation(
        turn=3,
        state={"hotel": {"area": "north"}},
        domain="hotel",
        focus={"hotel": "k"},
        listed=["k"],
        offered=["j", "k"],
        questions={"train": ["price"]},
        wishes={"train": "book"},
        declined=["hotel"],
        bookings=[Booking("7KQ2M9XD", "hotel", "fern house", {"people": "2"}, "cancelled")],
        booked_rows={"7KQ2M9XD": "k"},
        recent=["hi", "hello !"],
        recurrent=b"\x01",
        recurrent_model="m",
    )
