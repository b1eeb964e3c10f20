from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from service.booking.record import Booking
from service.database import Row, Town
from service.schema import Domain, Field, Kind, Role
from service.understanding.context import Context
from service.understanding.marks import MAX_MARKS, Fit, Marker, Meaning, Term

NOW = datetime(2027, 5, 5, 10, 0)
FIELDS = (
    Field("title", Kind.NAME, "name"),
    Field("food", Kind.CHOICE, "cuisine", Role.STYLE),
    Field("ward", Kind.CHOICE, "district", Role.AREA, aliases={"Vieux-Québec": ("historic quarter",)}),
    Field("cost", Kind.CHOICE, "price range", Role.PRICE, ranks=("£", "££", "£££")),
    Field("terrace", Kind.FLAG, "outdoor seating", words=("patio",)),
)
DINER = Domain("diner", "restaurant", "restaurants", fields={field.key: field for field in FIELDS})
VENUES = (
    ("Marlowe's Café", "Italian", "Vieux-Québec", "£"),
    ("Pellworth Hotel", "modern european", "centre", "££"),
    ("Pellworth Tandoori", "Indian", "north", "£££"),
    ("The Golden Ladle", "Chinese", "north", "£"),
    ("Acorn Kitchen", "Chinese", "north", "£"),
    ("The Place", "Chinese", "north", "£"),
    ("Fish & Fiddle", "Chinese", "north", "£"),
    ("Table", "Chinese", "north", "£"),
    ("Studio54", "Chinese", "north", "£"),
)


def row(number, *values):
    facts = {field.key: (value,) for field, value in zip(FIELDS, values, strict=False)}
    return Row("diner", str(number), values[0], {}, facts)


ROWS = [row(number, *venue) for number, venue in enumerate(VENUES)]
MARKER = Marker(Town.of([DINER], ROWS))


def terms(text, marker=MARKER, **context):
    return [mark for mark in marker.mark(text, Context(NOW, **context)) if isinstance(mark, Term)]


def values(text, **context):
    found = terms(text, **context)
    return [(text[t.start : t.end], m.value, t.fit) for t in found for m in t.meanings if m.value is not None]


@pytest.mark.parametrize(
    ("text", "words", "value", "fit"),
    [
        ("try MARLOWES CAFE.", "MARLOWES CAFE", "Marlowe's Café", Fit.EXACT),
        ("Marlowe\u2019s Cafe\u0301!", "Marlowe\u2019s Cafe\u0301", "Marlowe's Café", Fit.EXACT),
        ("golden ladle's phone", "golden ladle's", "The Golden Ladle", Fit.EXACT),
        ("fish and fiddle", "fish and fiddle", "Fish & Fiddle", Fit.EXACT),
        ("at studio 54", "studio 54", "Studio54", Fit.EXACT),
        ("book a table", "table", "Table", Fit.EXACT),
        ("in vieux quebec", "vieux quebec", "Vieux-Québec", Fit.EXACT),
        ("the center", "center", "centre", Fit.EXACT),
        ("the historic quarter", "historic quarter", "Vieux-Québec", Fit.ALIAS),
        ("downtown", "downtown", "centre", Fit.ALIAS),
        ("a curry", "curry", "Indian", Fit.ALIAS),
        ("something inexpensive", "inexpensive", "£", Fit.ALIAS),
        ("itallian", "itallian", "Italian", Fit.MISSPELT),
        ("pelworth hotel", "pelworth hotel", "Pellworth Hotel", Fit.MISSPELT),
        ("is marlowe open", "marlowe", "Marlowe's Café", Fit.PARTIAL),
        ("book the acorn", "acorn", "Acorn Kitchen", Fit.PARTIAL),
        ("european food", "european", "modern european", Fit.PARTIAL),
    ],
)
def test_values_and_names(text, words, value, fit):
    assert values(text) == [(words, value, fit)]


@pytest.mark.parametrize(
    "text", ["a place to eat", "is it worth it", "a stable kitchen", "my ladle broke", "a hotel"]
)
def test_ordinary_words_are_no_names(text):
    assert values(text) == []


def test_a_shared_part_could_be_any_of_its_rows():
    (term,) = terms("pellworth please")
    assert {meaning.row for meaning in term.meanings} == {"1", "2"}


def test_any_word_of_a_listed_name_may_pick_it():
    assert values("ladle sounds good") == []
    assert values("ladle sounds good", listed=ROWS[2:5]) == [("ladle", "The Golden Ladle", Fit.PARTIAL)]


def test_a_booked_name_is_known_after_the_town_has_lost_it():
    booking = Booking("7GAWK763", "diner", "Quillon Grill", {}, row="gone")
    (term,) = terms("cancel quillon", bookings=[booking])
    assert term.meanings == (Meaning("diner", "title", "Quillon Grill", "gone"),)


def test_fields_and_domains_have_no_value():
    found = terms("restaurants with a patio")
    assert [term.meanings for term in found] == [(Meaning("diner"),), (Meaning("diner", "terrace"),)]


def test_a_chain_gives_a_few_rows_and_first_the_one_in_focus():
    branches = [row(number, "Bap Stop") for number in range(200)]
    (term,) = terms("bap stop", Marker(Town.of([DINER], branches)), focus={"diner": branches[150]})
    assert (term.meanings[0].row, len(term.meanings)) == ("150", 8)


PIECES = """
    0 1 7 12 31 99 1930 2027 0000 999999999 2nd 31st one twenty hundred thousand dozen first last a an and the
    of to in at on for from ago after before next : . / - , £ @ + half quarter past pm noon hour day week year
    night may feb friday tomorrow easter weekend month me my wife people more pellworth
    golden ² ½ \u0663 \u0301 İ
"""


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(PIECES.split()) | st.text(max_size=3), max_size=40), st.sampled_from(("", " "))
)
def test_any_text_gives_ordered_marks_within_it(pieces, gap):
    text = gap.join(pieces)
    marks = MARKER.mark(text, Context(NOW, listed=ROWS[:3]))
    assert all(0 <= mark.start < mark.end <= len(text) for mark in marks)
    assert [mark.start for mark in marks] == sorted(mark.start for mark in marks)


def test_a_flood_of_values_is_cut_short():
    assert len(MARKER.mark("7 " * 1000, Context(NOW))) == MAX_MARKS


def named(text, *venues, **context):
    marker = Marker(Town.of([DINER], [row(number, *venue) for number, venue in enumerate(venues)]))
    return [value for _, value, _ in values(text, marker=marker, **context)]


def test_the_place_that_a_venue_is_at_is_not_the_venue():
    venue = ("Hostaria Brunetti al Pantheum",)
    assert named("far from the Pantheum?", venue) == named("far from the Pantheom?", venue) == []
    assert named("far from Brunetti?", venue) == [*venue]


def test_a_name_that_is_a_common_noun_must_be_used_as_a_name():
    venues = (("Pizzeria", "Italian"), ("Da Ugo", "pizza"))
    assert named("find me a pizzeria", *venues) == ["pizza"]
    assert "Pizzeria" in named("is Pizzeria open?", *venues)


def test_the_domains_own_noun_is_no_value():
    assert named("a restaurant", ("Da Ugo", "restaurant")) == []


def test_the_station_is_the_towns_own(sample_town):
    marker = Marker(sample_town)
    assert ("the station", "cambridge", Fit.ALIAS) in values("from the station at 9", marker=marker)
    assert "cambridge" not in [value for _, value, _ in values("from the station in Ely", marker=marker)]


def test_a_region_before_a_style_is_part_of_it():
    marker = Marker(Town.of([DINER], ROWS))

    def values(text):
        terms = (mark for mark in marker.mark(text, Context(NOW)) if isinstance(mark, Term))
        return {each.value for term in terms for each in term.meanings if each.value and not each.row}

    assert values("northern Italian food") == set()
    assert values("in the north Italian food") == {"north", "Italian"}


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("how much are highlights", {"Full head highlights"}),
        ("i'd like a trim", {"Beard trim", "Fringe trim"}),
        ("an entire apartment", {"Entire home/apt"}),
        ("somewhere in paris", {"Paris, France"}),
        ("a place in france", {"Paris, France", "Lyon, France"}),
    ],
)
def test_a_service_or_a_value_is_found_by_part_of_it(text, meant):
    name, kind = FIELDS[0], Field("kind", Kind.CHOICE, "kind")
    names = ("Full head highlights", "Beard trim", "Fringe trim")
    kinds = ("Entire home/apt", "Paris, France", "Lyon, France")
    rows = [Row("cut", a, a, {}, {"title": (a,), "kind": (b,)}) for a, b in zip(names, kinds, strict=True)]
    marker = Marker(Town.of([Domain("cut", "cut", "cuts", fields={"title": name, "kind": kind})], rows))
    assert {each.value for term in terms(text, marker) for each in term.meanings} == meant
