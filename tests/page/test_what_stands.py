"""Whatever is lost, late or done elsewhere, the page shows the bookings as the server has them."""

import json
import random
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from playwright.sync_api import expect

from tests.api.calls import bearer
from tests.page.steps import (
    KEYS,
    SECRET_KEY,
    TURN_ROUTE,
    choose,
    fail,
    lose_the_next_answer,
    lose_the_next_message,
    open_widget,
    press,
    said,
    say,
    site_with_widget,
    type_in,
)
from tests.processes import BOOKING_SECRET


@pytest.fixture(scope="module")
def url(browser, start_scripted):
    return start_scripted().url


@pytest.fixture
def page(visit, url):
    """On a server where no booking stands."""
    for booking in standing(url):
        httpx.post(f"{url}/bookings/{booking['reference']}/cancel")
    return visit(url)


def standing(url):
    return httpx.get(f"{url}/bookings?status=confirmed").json()["bookings"]


def test_an_order_that_arrived_cannot_be_edited_into_a_second(page, url):
    lose_the_next_answer(page)
    fail(page, "book")
    press(page, "Edit")
    expect(page.get_by_role("alert")).to_contain_text("did arrive")
    expect(page.locator(".log .booking")).to_have_count(1)
    expect(page.get_by_label("Your message")).to_be_empty()


def test_an_order_that_is_slow_to_arrive_cannot_follow_its_edited_self(page, url):
    slow = []
    page.route(TURN_ROUTE, lambda route: (slow.append(route.request), route.abort()), times=1)
    fail(page, "book")
    press(page, "Edit")
    expect(page.get_by_label("Your message")).to_have_value("book")
    say(page, "book later")
    assert httpx.post(slow[0].url, json=slow[0].post_data_json).status_code == 412
    assert len(standing(url)) == 1


def test_a_new_chat_tells_what_a_lost_order_did_and_knows_the_booking(page, url):
    lose_the_next_answer(page)
    fail(page, "book")
    press(page, "New chat")
    expect(page.locator(".news")).to_contain_text("(Jade Lantern) is confirmed")
    assert "already have" in say(page, "book")["text"]
    assert say(page, "cancel")["pending"]["reference"] == standing(url)[0]["reference"]
    assert len(standing(url)) == 1


def test_a_no_under_a_lost_yes_is_held_and_the_outcome_shown(page):
    say(page, "book")
    say(page, "cancel")
    lose_the_next_answer(page)
    press(page, "Yes, cancel it")
    expect(page.locator(".unsent")).to_be_visible()
    press(page, "No, keep it")
    expect(page.get_by_role("alert")).to_contain_text("was not sent")
    expect(page.locator(".log .status")).to_have_text(["Cancelled"] * 2)
    expect(page.locator(".unsent")).to_have_text(re.compile("NoNot sentEditDiscard$"))


def test_a_failed_yes_stays_with_its_turn(page):
    say(page, "book")
    say(page, "change")
    lose_the_next_message(page)
    fail(page, "Yes")
    say(page, "yes please")
    say(page, "cancel")
    expect(said(page)).to_have_text(["book", "change", "Yes", "yes please", "cancel"])
    expect(page.get_by_role("button", name="Retry")).to_have_count(0)
    press(page, "Discard")
    expect(page.locator(".unsent")).to_have_count(0)


def test_one_card_shows_all_that_its_yes_does_and_only_what_stands_is_counted(page):
    references = [say(page, text)["booking"]["reference"] for text in ("book", "book elsewhere")]
    expect(page.get_by_text("Your bookings (2)")).to_be_visible()
    say(page, "cancel everything")
    for _ in range(2):
        expect(page.locator(".read-back .reference")).to_contain_text(references)
        page.reload()
    choose(page, "Yes to all")
    expect(page.get_by_text("Your bookings (0)")).to_be_visible()


def test_bookings_are_shown_as_bookings_and_as_the_reply_has_them(page, url):
    reference = say(page, "book")["booking"]["reference"]
    httpx.post(f"{url}/bookings/{reference}/cancel")
    assert "cancelled" in say(page, f"show {reference}")["text"]
    expect(page.locator(".log .card .status")).to_have_text(["Cancelled"] * 2)
    expect(page.locator(".log .card")).to_have_count(2)


def test_a_button_on_an_older_card_acts_on_that_card(page):
    (chinese,) = say(page, "chinese")["cards"]
    listed = next(card for card in say(page, "list")["cards"] if card["name"] != chinese["name"])
    say(page, "book a room")
    assert [card["name"] for card in choose(page, f"Choose {listed['name']}")["cards"]] == [listed["name"]]
    choose(page, f"Book {chinese['name']}")
    assert say(page, "for two on friday")["pending"]["name"] == chinese["name"].lower()


def test_a_lost_answer_has_its_cards_after_a_reload(page):
    lose_the_next_answer(page)
    fail(page, "list")
    page.reload()
    expect(page.get_by_role("button", name="Choose")).to_have_count(3)


def test_a_late_refusal_is_told_and_announced_in_a_new_chat(visit, start_scripted):
    class System(BaseHTTPRequestHandler):
        status = 200

        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(self.status)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), System) as system:
        threading.Thread(target=system.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{system.server_port}"
        page = visit(
            start_scripted(CONCIERGE_BOOKING_URL=address, CONCIERGE_BOOKING_SECRET=BOOKING_SECRET).url
        )
        say(page, "book")
        say(page, "change")
        System.status = 503
        choose(page, "Yes, change it")
        expect(page.locator(".log .status").last).to_have_text("Not yet confirmed")
        press(page, "New chat")
        System.status = 409
        for part in page.locator(".news"), page.get_by_role("status"):
            expect(part).to_contain_text("was refused. The booking stays as it was")
        expect(page.locator(".log .booking")).to_contain_text("A change was refused")
        system.shutdown()


class Mishaps:
    """A visitor on a bad connection, who has a second device, and an owner who cancels."""

    ORDERS = ("book", "book later", "book elsewhere")
    MESSAGES = (*ORDERS, "cancel", "change", "cancel everything", "yes", "no", "show", "chinese")

    def __init__(self, page, api, seed):
        self.page, self.api, self.rng = page, api, random.Random(seed)

    def write(self):
        type_in(self.page, self.rng.choice(self.MESSAGES))

    def press(self):
        buttons = self.page.locator(".read-back button, .unsent button, .log .booking button:not(:has(svg))")
        buttons.evaluate_all(
            "(all, share) => all[Math.floor(share * all.length)]?.click()", self.rng.random()
        )

    def lose(self):
        self.rng.choice((lose_the_next_answer, lose_the_next_answer, lose_the_next_message))(self.page)
        self.rng.choice((self.write, self.press))()

    def start_again(self):
        press(self.page, "New chat")

    def reload(self):
        self.page.reload()
        open_widget(self.page)

    def use_another_device(self):
        for text in self.rng.choice((("cancel everything", "yes"), ("change", "yes"), self.ORDERS[:1])):
            self.api.post("/dialog/other/turn", json={"text": text}).raise_for_status()

    def cancel_as_owner(self):
        for booking in self.api.get("/bookings?status=confirmed&limit=1").json()["bookings"]:
            self.api.post(f"/bookings/{booking['reference']}/cancel", headers=bearer(SECRET_KEY))

    def happen(self):
        usual = (self.write, self.press, self.lose)
        rare = (self.start_again, self.reload, self.use_another_device, self.cancel_as_owner)
        self.rng.choice((*usual * 3, *rare))()
        expect(self.page.locator(".sending")).to_have_count(0)


@pytest.fixture(scope="module")
def site(browser, start_scripted, publish):
    server = start_scripted(**KEYS, CONCIERGE_VISITOR_REQUESTS_PER_MINUTE="10000")
    return server.url, publish(site_with_widget(server))


@pytest.mark.parametrize("seed", range(3))
def test_after_any_mishaps_the_screen_agrees_with_the_api(visit, site, seed):
    url, address = site
    page = open_widget(visit(address))
    say(page, "hello")

    def kept(part):
        entries = page.evaluate("Object.entries(localStorage)")
        return next(json.loads(value) for name, value in entries if part in name)

    with httpx.Client(base_url=url, headers=bearer(kept("token"))) as api:
        mishaps = Mishaps(page, api, seed)
        for _ in range(40):
            mishaps.happen()
        page.unroute(TURN_ROUTE)
        press(page, "Close the chat")
        open_widget(page)
        held = {each["reference"]: each for each in api.get("/bookings").json()["bookings"]}
        stored = api.get(f"/dialog/{kept('conversation')['chat']['session']}").json()

    stand = [each for each in held.values() if each["status"] == "confirmed"]
    assert held
    assert len({str(each["details"]) for each in stand}) == len(stand)
    expect(page.locator(".bookings summary strong")).to_have_text(f"Your bookings ({len(stand)})")
    expect(page.locator(".answer .said")).to_have_text([turn["text"] for turn in stored.get("turns", [])])
    expect(page.locator(".read-back h3")).to_have_count(len(stored.get("pending_actions", [])))
    expect(page.locator(".bookings .card")).to_have_count(len(held))
    for reference, booking in held.items():
        cards = page.locator(".booking", has_text=reference)
        shown = cards.locator('.status, [data-role="party"] dd')
        expect(shown).to_have_text([booking["status"].title(), booking["details"]["people"]] * cards.count())
