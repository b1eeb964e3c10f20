"""With the real models: a site embeds the widget, visitors book, and the owner mends a miss."""

import shutil
import signal
from importlib.resources import files

import pytest
from playwright.sync_api import expect

from tests.api.calls import A_MONDAY
from tests.page.steps import (
    KEYS,
    SECRET_KEY,
    bookings,
    choose,
    enter_key,
    open_widget,
    press,
    said,
    say,
    site_with_widget,
)
from tests.processes import wait_until

QUESTION = "How do I get a fishing permit?"
ANSWER = "Permits are sold at the lock-keeper's cottage."


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    return shutil.copytree(files("service.database") / "sample", tmp_path_factory.mktemp("towns") / "fenby")


@pytest.fixture(scope="module")
def server(browser, start_shared_server, town):
    return start_shared_server("--db", str(town), env=KEYS | A_MONDAY)


@pytest.fixture
def arrive(visit, publish, server):
    """Each call brings a new visitor, who has opened the widget."""
    site = publish(site_with_widget(server, name="Fenby", colour="#005ea5"))
    return lambda: open_widget(visit(site))


def book(page, venue):
    turn = say(page, f"Please book a table at {venue} for 2 people on Friday at 7pm")
    return (choose(page, "Yes, book it") if turn["pending"] else turn)["booking"]["reference"]


def test_two_visitors_each_book_without_seeing_the_other(arrive):
    ann, bob = arrive(), arrive()
    hers, his = book(ann, "Jade Lantern"), book(bob, "Forno Rosso")
    intrusion = say(bob, f"Cancel booking {hers}")
    assert (intrusion["pending"], intrusion["bookings"]) == (None, [])

    for page, own, other_venue in (ann, hers, "Forno Rosso"), (bob, his, "Jade Lantern"):
        page.reload()
        cards = bookings(open_widget(page))
        expect(cards.locator(".reference")).to_have_text([f"Reference {own}"])
        expect(cards.locator(".status")).to_have_text("Confirmed")
        expect(page.get_by_role("dialog")).not_to_contain_text(other_venue, ignore_case=True)


def test_a_misunderstood_message_is_found_mended_and_then_answered(arrive, visit, server, town):
    visitor = arrive()
    missed = say(visitor, QUESTION)
    assert not missed["understood"] or missed["ignored"]

    owner = visit(f"{server.url}/review.html")
    enter_key(owner, SECRET_KEY)
    group = owner.locator(".group", has_text="fishing")
    group.locator("summary").click()
    press(group, "Whole conversation")
    expect(group).to_contain_text("turn 1 of 1")
    expect(group.locator(".marked .said")).to_have_text([QUESTION, missed["text"]])

    with (town / "faq.csv").open("a", encoding="utf-8") as faq:
        faq.write(f",Where can I get a fishing permit?,{ANSWER}\n")
    server.process.send_signal(signal.SIGHUP)
    wait_until(lambda: "Reloaded the town" in server.log)

    say(visitor, QUESTION)
    expect(visitor.locator(".answer").last).to_contain_text(ANSWER)


def test_the_agent_understands_the_buttons(arrive):
    page = arrive()
    assert choose(page, "Find restaurants")["domain"] == "restaurant"
    first, second, *_ = (card["name"] for card in say(page, "List some restaurants in the centre")["cards"])
    listed = page.locator(".log > .cards").nth(page.locator(".log > .cards").count() - 1)
    for name in second, first:  # while the list is the last word, and later
        assert [card["name"] for card in choose(page, f"Choose {name}", listed)["cards"]] == [name]
    choose(page, f"Book {first}", page.locator(".log > .cards").last)
    assert say(page, "2 people on Friday at 7pm")["pending"]["name"].lower() == first.lower()
    reference = choose(page, "Yes, book it")["booking"]["reference"]

    press(page, "New chat")
    choose(page, f"Change {reference}", bookings(page))
    assert say(page, "4 people")["pending"]["action"] == "change"
    assert choose(page, "No", page.locator(".read-back"))["booking"] is None
    choose(page, f"Cancel {reference}", bookings(page))
    assert choose(page, "Yes, cancel it")["booking"]["status"] == "cancelled"
    expect(said(page)).to_have_count(5)
