import pytest

from service.contract.cards import cards, labels
from service.database import load_town
from tests.dialogue.talk import sample_town


def card_of(town, row):
    (card,) = cards(town, [row], [row.key])
    return card


def test_a_card_has_the_labels_and_spellings_of_any_schema(tmp_path):
    (tmp_path / "salons.csv").write_text(
        "name,Ward,chairs,wheelchair,parking,website,phone,owner\n"
        "cut above,Old Town,4,yes,no,https://cut.example,01632 960001,Jo\n"
        "shear joy,Docks,2,no,yes,,,Al\n"
    )
    (tmp_path / "town.toml").write_text(
        '[domains.salon.fields]\ndistrict = { column = "Ward", kind = "choice" }\nowner.kind = "private"\n'
    )
    town = load_town(tmp_path)
    full, sparse = (card_of(town, row) for row in town.rows("salon"))
    assert (full.name, full.tags, full.journey) == ("Cut Above", ["Old Town", "wheelchair access"], None)
    assert [(fact.label, fact.role, fact.value) for fact in full.facts] == [
        ("chairs", "other", "4"),
        ("phone", "phone", "01632 960001"),
        ("website", "website", "https://cut.example"),
    ]
    assert (sparse.tags, [fact.label for fact in sparse.facts]) == (["Docks", "parking"], ["chairs"])


def test_a_journey_s_card_has_its_two_ends():
    card = card_of(sample_town(), sample_town().rows("train")[0])
    assert [(stop.place, stop.time) for stop in card.journey] == [("Ely", "05:03"), ("Cambridge", "05:19")]
    assert [fact.value for fact in card.facts] == ["Monday", "16 minutes", "£5.50"]


@pytest.mark.parametrize(("domain", "choice"), [("restaurant", "Book it"), ("attraction", None)])
def test_a_lone_row_is_chosen_by_booking_it(domain, choice):
    assert card_of(sample_town(), sample_town().rows(domain)[0]).choice == choice


def test_one_of_several_is_chosen_by_its_place_in_the_list():
    first, second, unlisted = sample_town().rows("restaurant")[:3]
    shown = cards(sample_town(), [second, first, unlisted], [first.key, second.key])
    assert [card.choice for card in shown] == ["Number 2", "Number 1", None]


@pytest.mark.parametrize(
    ("domain", "expected"),
    [
        ("hotel", ["people", "date", "nights", "rooms"]),
        ("train", ["date", "from", "to", "leaves", "arrives", "people"]),
        ("taxi", ["from", "to", "leaves", "arrives", "date", "car", "phone"]),
    ],
)
def test_all_that_a_booking_holds_has_a_label(domain, expected):
    assert [each.label for each in labels(sample_town().schema[domain]).details.values()] == [
        *expected,
        "note",
    ]
