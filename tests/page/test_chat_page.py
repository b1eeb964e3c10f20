"""The chat in Chromium, against a real server: what it shows, and that it loses and doubles nothing."""

import json
import re
from pathlib import Path

import httpx
import pytest
from icalendar import Calendar
from playwright.sync_api import expect

from tests.page.steps import (
    PHONE,
    TURN_ROUTE,
    answer_to,
    bookings,
    broken_words,
    choose,
    fail,
    least_contrast,
    lose_the_next_answer,
    press,
    said,
    say,
    type_in,
)


@pytest.fixture(scope="module")
def url(browser, start_scripted):
    return start_scripted().url


@pytest.fixture
def page(visit, url):
    return visit(url)


def count_bookings(url):
    return len(httpx.get(f"{url}/bookings?limit=500").json()["bookings"])


def test_a_reply_comes_with_its_card_and_what_was_understood(page):
    expect(page.get_by_text("Sample data")).to_be_visible()
    page.get_by_label("Model").select_option("other")
    turn = say(page, "chinese")
    (card,) = turn["cards"]
    expect(page.locator(".card h3")).to_have_text(card["name"])
    expect(page.locator(".card li")).to_have_text(card["tags"])
    expect(page.locator(".card a")).to_have_attribute("href", f"tel:{turn['entities'][0]['phone']}")
    expect(page.locator(".domain dd")).to_have_text(["chinese"])
    expect(page.locator(".template")).to_have_text(turn["template"])
    expect(page.locator(".figures dd").last).to_have_text(re.compile(r"^\d+\.\d ms$"))

    page.reload()
    assert say(page, "list")["model"] == "other"
    page.get_by_role("button", name="Inspect").first.click()
    expect(page.locator(".insight")).to_contain_text("State after turn 1")


def test_a_venue_is_chosen_booked_and_put_in_a_calendar_with_buttons(page):
    listed = say(page, "list")["cards"]
    name = listed[1]["name"]
    assert [card["name"] for card in choose(page, f"Choose {name}")["cards"]] == [name]
    asking = choose(page, f"Book {name}")
    expect(page.get_by_label("Suggestions").get_by_role("button")).to_have_text(asking["suggestions"])

    say(page, "for two on friday")
    read_back = page.get_by_role("article", name="Book this?")
    expect(read_back.locator("dd")).to_have_text(["2", re.compile("Friday,? 7 May 2027"), "19:00"])
    expect(read_back).to_contain_text("no venue hears")
    reference = choose(page, "Yes, book it")["booking"]["reference"]
    expect(read_back).to_have_count(0)
    expect(page.get_by_label("Your message")).to_be_focused()

    with page.expect_download() as download:
        press(bookings(page), "Add to calendar")
    (event,) = Calendar.from_ical(Path(download.value.path()).read_bytes()).events
    assert (download.value.suggested_filename, name in event["summary"]) == (f"{reference}.ics", True)


def test_a_journey_can_be_chosen_only_while_its_list_is_the_last_word(page):
    first = say(page, "trains")["cards"][0]
    expect(page.locator(".journey strong").first).to_have_text(first["journey"][0]["time"])
    expect(page.get_by_role("button", name="Choose").first).to_be_visible()
    say(page, "hello")
    expect(page.get_by_role("button", name="Choose")).to_have_count(0)


def test_every_card_shows_a_booking_as_it_now_stands(page):
    cards = page.locator(".log .booking")
    say(page, "book")
    say(page, "change")
    expect(page.locator('.read-back [data-role="party"] dd')).to_have_text("3 instead of 2")
    choose(page, "Yes, change it")
    expect(cards.locator('[data-role="party"] dd')).to_have_text(["3", "3"])

    choose(page, "Cancel", cards.first)
    choose(page, "No, keep it")
    expect(cards.locator(".status")).to_have_text(["Confirmed"] * 3)
    choose(page, "Cancel", bookings(page))
    page.reload()
    choose(page, "Yes, cancel it")
    expect(cards.locator(".status")).to_have_text(["Cancelled"] * 4)
    page.reload()
    expect(cards.locator(".status")).to_have_text(["Cancelled"] * 4)
    expect(cards.get_by_role("button")).to_have_count(0)


def test_the_conversation_comes_back_in_a_new_tab_and_tabs_keep_in_step(page, url):
    reference = say(page, "book")["booking"]["reference"]
    context = page.context
    page.close()
    one, other = context.new_page(), context.new_page()
    for tab in one, other:
        tab.goto(url)
        expect(tab.locator(".log .reference")).to_contain_text(reference)
    say(one, "cancel")
    choose(other, "Yes, cancel it")
    expect(one.locator(".read-back")).to_have_count(0)
    expect(said(one)).to_have_text(["book", "cancel", "Yes"])


def test_a_new_chat_keeps_bookings_in_sight_and_can_be_undone(page, url):
    old = say(page, "book")
    reference = old["booking"]["reference"]
    press(page, "New chat")
    expect(said(page)).to_have_count(0)
    httpx.post(f"{url}/bookings/{reference}/cancel")
    expect(bookings(page)).to_contain_text(re.compile(f"Cancelled.*{reference}"))

    page.get_by_text("Your bookings (").click()
    press(page, "Back to the last chat")
    assert say(page, "hello")["session"] == old["session"]


def test_erasing_leaves_nothing_on_the_server_or_in_the_browser(page, url):
    sessions = [say(page, "book")["session"]]
    for _ in range(21):
        press(page, "New chat")
        sessions.append(say(page, "hello")["session"])
    limited = {"status": 429, "headers": {"Retry-After": "1"}}
    page.route(f"**/dialog/{sessions[6]}", lambda route: route.fulfill(**limited), times=1)
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Erase my chats")
    expect(said(page)).to_have_count(0)
    assert {httpx.get(f"{url}/dialog/{session}").status_code for session in sessions} == {404}
    assert not page.evaluate("Object.keys(localStorage).some((name) => name.includes('conversation'))")


def test_a_first_message_whose_answer_was_lost_books_once(page, url):
    before = count_bookings(url)
    lose_the_next_answer(page)
    fail(page, "book")
    page.reload()
    expect(page.locator(".log .booking")).to_have_count(1)
    expect(page.locator(".unsent")).to_have_count(0)
    say(page, "book")
    expect(bookings(page)).to_have_count(1)
    assert count_bookings(url) == before + 1


@pytest.mark.parametrize("again", [lambda page: press(page, "Retry"), lambda page: type_in(page, "chinese")])
def test_a_message_that_is_sent_again_counts_once(page, again):
    lose_the_next_answer(page)
    fail(page, "chinese")
    expect(page.get_by_role("alert")).to_contain_text("did not answer")
    assert answer_to(page, lambda: again(page))["turn"] == 1
    expect(page.locator(".card")).to_have_count(1)
    expect(page.locator(".notice")).to_be_empty()


def test_messages_that_failed_and_one_half_typed_all_outlast_a_reload(page):
    held = []
    page.route(TURN_ROUTE, lambda route: held.append(route), times=1)
    with page.expect_request(TURN_ROUTE):
        type_in(page, "chinese")
    type_in(page, "book it")
    page.keyboard.type("for tw")
    held[0].fulfill(status=502, body="<h1>Bad gateway</h1>")
    expect(page.get_by_role("alert")).to_contain_text("could not answer (HTTP 502)")
    for _ in range(2):
        expect(page.locator(".unsent .said")).to_have_text(["chinese", "book it"])
        expect(page.get_by_label("Your message")).to_have_value("for tw")
        page.reload()
    for number in 1, 2:
        assert choose(page, "Retry", page.locator(".unsent").first)["turn"] == number
    expect(said(page)).to_have_text(["chinese", "book it"])


def test_a_message_that_is_refused_can_be_edited(page):
    fail(page, "a" * 2001)
    expect(page.get_by_role("alert")).to_contain_text(re.compile("2,?000"))
    press(page, "Edit")
    expect(page.get_by_label("Your message")).to_have_value("a" * 2001)
    expect(said(page)).to_have_count(0)


def test_the_page_catches_up_with_an_answer_that_was_lost(page):
    say(page, "hello")
    lose_the_next_answer(page)
    fail(page, "list")
    type_in(page, "chinese")
    expect(said(page)).to_have_text(["hello", "list", "chinese"])
    expect(page.locator(".answer")).to_have_count(3)


def test_no_message_answers_a_read_back_that_was_never_shown(page):
    say(page, "book")
    lose_the_next_answer(page)
    fail(page, "cancel")
    fail(page, "yes")
    expect(page.get_by_role("alert")).to_contain_text("An earlier answer has just arrived")
    expect(page.locator(".log .status")).to_have_text(["Confirmed", "Cancel this booking?"])


def test_the_second_half_of_a_double_click_agrees_to_nothing(page):
    say(page, "book")
    say(page, "cancel")
    page.get_by_role("button", name="Yes, cancel it").dispatch_event("click", {"detail": 2})
    assert choose(page, "No, keep it")["turn"] == 3


def test_an_expired_conversation_is_explained(page, url):
    httpx.delete(f"{url}/dialog/{say(page, 'book')['session']}")
    turn = say(page, "hello")
    expect(page.get_by_role("alert")).to_contain_text("expired")
    expect(said(page)).to_have_text(["hello"])

    httpx.delete(f"{url}/dialog/{turn['session']}")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("expired")
    expect(said(page)).to_have_count(0)
    expect(bookings(page)).to_have_count(1)


def test_it_works_with_storage_switched_off(page):
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('off'); }")
    page.reload()
    assert [say(page, text)["turn"] for text in ("book", "hello")] == [1, 2]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_large_text_on_a_narrow_phone_is_readable(visit, url, scheme):
    page = visit(url, text_px=32, color_scheme=scheme, **PHONE)
    for text in "chinese", "trains", "book a room", "book a taxi", "book", "change":
        say(page, text)
    assert page.locator(".said").last.evaluate("node => getComputedStyle(node).fontSize") == "32px"
    assert broken_words(page.locator(".chat")) == []
    assert least_contrast(page.locator("main")) >= 4.5
    for part in page.get_by_text("Sample data (invented)"), page.get_by_role("button", name="Send"):
        expect(part).to_be_in_viewport(ratio=1)
    for part in "html", ".scroller", ".sample":
        assert page.locator(part).evaluate("node => node.scrollWidth <= node.clientWidth")


def test_what_release_0_2_0_kept_in_the_browser_opens(page, url):
    session = say(page, "book")["session"]
    say(page, "cancel")
    kept = json.loads(page.evaluate("localStorage['concierge.conversation.key-0']"))
    chat = {
        "session": session,
        "turns": kept["chat"]["turns"],
        "pending": kept["chat"]["pending"][0],
        "unsent": [{"text": "Yes", "key": "k", "after": 2}, {"text": "hello", "key": "l"}],
        "awaited": "k",
    }
    old = {"chat": chat, "previous": None, "sessions": [session], "bookings": kept["bookings"]}
    page.evaluate("(old) => (localStorage['concierge.conversation.key-0'] = old)", json.dumps(old))
    page.reload()
    expect(page.locator(".read-back")).to_have_count(1)
    assert choose(page, "Retry", page.locator(".unsent").first)["booking"]["status"] == "cancelled"
    assert choose(page, "Retry")["turn"] == 4
