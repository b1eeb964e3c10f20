"""The owner's pages on a server with keys, and a town whose files hold markup."""

import csv
import re

import httpx
import pytest
from playwright.sync_api import expect

from tests.page.steps import (
    KEYS,
    MARKUP,
    PHONE,
    SECRET_KEY,
    SITE_KEY,
    TURN_ROUTE,
    broken_words,
    enter_key,
    least_contrast,
    press,
    said,
    say,
    type_in,
)
from tests.processes import wait_until

OTHER_KEY, REVIEWER_KEY = "another-owner-s-key", "a-third-owner-s-key"
SALONS = [
    ("name", "phone", "website", "email"),
    (MARKUP, "ask at the desk", "javascript:alert(1)", "jo@cut.example?bcc=al@cut.example"),
    ("Shear Joy", "+44 (0)1632 960001", "www.shear.example/book?a=1", "al@shear.example"),
]


@pytest.fixture(scope="module")
def url(browser, start_scripted, tmp_path_factory):
    town = tmp_path_factory.mktemp("town")
    with (town / "salons.csv").open("w", newline="") as file:
        csv.writer(file).writerows(SALONS)
    (town / "town.toml").write_text('name = "Fenby"\ncontact = "01632960000"')
    keys = f"{KEYS['CONCIERGE_API_KEYS']},other:{OTHER_KEY},third:{REVIEWER_KEY}"
    return start_scripted("--db", str(town), **KEYS | {"CONCIERGE_API_KEYS": keys}).url


@pytest.fixture
def page(visit, url):
    page = visit(url)
    enter_key(page, SECRET_KEY)
    return page


def test_the_key_dialog_can_be_cancelled_and_says_what_is_wrong(visit, url):
    page = visit(url)
    expect(page.get_by_label("API key", exact=True)).to_be_focused()
    press(page, "Cancel")
    expect(page.get_by_role("dialog")).to_have_count(0)
    press(page, "Sign in")
    for key, fault in ("wrong", "not accepted"), (SITE_KEY, "site key"):
        enter_key(page, key)
        expect(page.get_by_role("alert")).to_contain_text(fault)
    enter_key(page, SECRET_KEY)
    expect(page.locator(".masthead")).to_have_text(re.compile("^Fenby"))
    expect(page.get_by_text("Sample data")).to_be_hidden()
    expect(page.get_by_text("no venue hears")).to_have_count(1)


def stored(page):
    return page.evaluate("JSON.stringify([localStorage, sessionStorage])")


def test_signing_out_ends_access_in_every_tab_and_behind_the_back_button(page, url):
    say(page, "my own words")
    other = page.context.new_page()
    other.goto(url)
    enter_key(other, SECRET_KEY)
    for tab in other, page:
        tab.get_by_label("Your message").fill("half typed")
    page.evaluate("addEventListener('pageshow', (event) => (sessionStorage.wasCached = event.persisted))")
    page.get_by_role("link", name="Review").click()
    press(page, "Sign out")
    assert "my own words" not in stored(page)

    # Playwright loses track of a page that comes out of the cache, and the browser's own protocol does not.
    browser = page.context.new_cdp_session(page)
    page.evaluate("history.back()")

    def read(expression):
        return browser.send("Runtime.evaluate", {"expression": expression})["result"].get("value")

    wait_until(lambda: read("sessionStorage.wasCached && document.querySelector('dialog').open"))
    expect(other.get_by_label("API key", exact=True)).to_be_visible()
    left = read("JSON.stringify([localStorage, sessionStorage, document.body.textContent])") + stored(other)
    assert read("sessionStorage.wasCached") == "true"
    assert [each for each in (SECRET_KEY, "my own words", "half typed") if each in left] == []


def test_an_answer_that_comes_after_signing_out_is_not_kept(page):
    held = []
    page.route(TURN_ROUTE, lambda route: held.append(route), times=1)
    with page.expect_request(TURN_ROUTE):
        type_in(page, "my own words")
    press(page, "Sign out")
    with page.expect_event("requestfinished"):
        held[0].continue_()
    press(page, "Sign in")
    assert "my own words" not in stored(page)


def test_signing_out_forgets_the_key_and_another_key_is_told_the_truth(page):
    say(page, "my own words")
    page.get_by_label("Your message").fill("half typed")
    press(page, "Sign out")
    assert [each for each in (SECRET_KEY, "my own words", "half typed") if each in stored(page)] == []

    page.reload()
    enter_key(page, OTHER_KEY)
    expect(page.locator(".dock .notice")).to_contain_text("held with another key")
    expect(said(page)).to_have_count(0)
    expect(page.get_by_label("Your message")).to_be_empty()

    press(page, "Sign out")
    press(page, "Sign in")
    enter_key(page, SECRET_KEY)
    expect(said(page)).to_have_text(["my own words"])


def test_a_key_that_stops_working_is_asked_for_again(page):
    page.route(TURN_ROUTE, lambda route: route.fulfill(status=401), times=1)
    type_in(page, "hello")
    expect(page.get_by_role("dialog")).to_contain_text("no longer works")
    enter_key(page, SECRET_KEY)
    expect(page.locator(".unsent .said")).to_have_text(["hello"])


def test_markup_stays_text_and_only_true_contacts_are_links(page):
    say(page, MARKUP)
    say(page, "salons")
    say(page, "a person")
    page.reload()
    expect(said(page).first).to_have_text(MARKUP)
    expect(page.locator(".card h3")).to_have_text([MARKUP, "Shear Joy"])
    expect(page.locator(".log img")).to_have_count(0)
    assert page.locator(".log a").evaluate_all("links => links.map((link) => [link.href, link.rel])") == [
        ["tel:+441632960001", ""],
        ["mailto:al@shear.example", ""],
        ["https://www.shear.example/book?a=1", "noopener noreferrer"],
        ["tel:01632960000", ""],
    ]


def test_what_a_booking_system_adds_stays_text(page):
    details = {MARKUP: MARKUP, "constructor": "25:00"}
    booking = {
        "reference": "7KQ2M9XD",
        "domain": "gone",
        "name": None,
        "details": details,
        "status": "refused",
    }
    page.route(TURN_ROUTE, lambda route: route.fulfill(json=route.fetch().json() | {"bookings": [booking]}))
    say(page, "hello")
    expect(page.locator(".log .booking")).to_have_text(
        f"RefusedGoneReference 7KQ2M9XD{MARKUP * 2}constructor25:00"
    )


def test_the_review_page_shows_failures_commonest_first_with_their_conversations(visit, url):
    with httpx.Client(base_url=url, headers={"Authorization": f"Bearer {REVIEWER_KEY}"}) as client:
        for session, texts in {"a": ["a person"], "b": ["hello"] * 8 + [MARKUP], "c": [MARKUP]}.items():
            for text in texts:
                client.post(f"/dialog/{session}/turn", json={"text": text}).raise_for_status()
    page = visit(f"{url}/review.html", text_px=24, **PHONE)
    enter_key(page, REVIEWER_KEY)
    groups = page.locator(".group")
    expect(groups.locator(".count")).to_have_text([re.compile("^2"), re.compile("^1")])

    groups.first.locator("summary").click()
    expect(groups.first.locator(".marked .user .said")).to_have_text([MARKUP] * 2)
    expect(groups.locator("img")).to_have_count(0)
    longer = page.locator(".example", has_text="turn 9")
    press(longer, "Whole conversation")
    expect(longer.locator(".exchange")).to_have_count(9)
    assert (broken_words(page.locator("main")), least_contrast(page.locator("main")) >= 4.5) == ([], True)

    press(page, "1 Sent to a person")
    expect(groups).to_have_count(1)
    press(page, "0 No match")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
