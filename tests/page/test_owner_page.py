"""The owner's page, for one restaurant that seats six."""

import re
from itertools import count

import httpx
import pytest
from icalendar import Calendar
from playwright.sync_api import expect

from tests.api.calls import bearer
from tests.page.steps import (
    KEYS,
    MARKUP,
    PHONE,
    SECRET_KEY,
    SITE_KEY,
    broken_words,
    enter_key,
    least_contrast,
    press,
)
from tests.processes import wait_until

CONFIG = """name = "Luigi's"
[domains.restaurant]
booking = ["people", "date", "time", "person", "phone"]
availability = { capacity = 6, counts = "people", minutes = 60 }
"""
_MONTHS = count(6)


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    folder = tmp_path_factory.mktemp("town")
    (folder / "restaurants.csv").write_text("name,opening hours\nLuigi's,Mo-Su 18:00-22:00\n")
    (folder / "town.toml").write_text(CONFIG)
    return folder


@pytest.fixture(scope="module")
def api(browser, start_scripted, town):
    keys = KEYS | {"CONCIERGE_API_KEYS": f"town:{SECRET_KEY},rival:theirs"}
    with httpx.Client(base_url=start_scripted("--db", str(town), "--reload", **keys).url) as client:
        client.headers.update(bearer(SECRET_KEY))
        yield client


@pytest.fixture
def day():
    """One that no other test books."""
    return f"2027-{next(_MONTHS):02}-10"


@pytest.fixture
def arrive(visit, api, day):
    def arrive(**options):
        page = visit(f"{api.base_url}/owner.html", **options)
        enter_key(page, SECRET_KEY)
        expect(page.locator(".day h2")).to_contain_text(re.compile("Today, Monday,? 3 May 2027"))
        page.get_by_label("Date").fill(day)
        expect(page.locator(".day h2")).to_contain_text(" 10 ")
        return page

    return arrive


def book(api, date, time="19:00", people="2", headers=None, **details):
    body = {"domain": "restaurant", "details": {"date": date, "time": time, "people": people, **details}}
    return api.post("/bookings", json=body, headers=headers)


def fill(page, **values):
    for label, value in values.items():
        page.get_by_role("dialog").get_by_label(label, exact=True).fill(value)


def slot(page, time):
    return page.locator(".slots li", has_text=time)


def test_a_booking_is_taken_by_phone_once_then_moved_and_cancelled(arrive, api, day):
    page = arrive()
    press(page, "Add a booking")
    fill(page, people="4", time="19:00", name="Ann Lee", phone="07700 900123", note=MARKUP)
    page.route("**/bookings", lambda route: (route.fetch(), route.abort()), times=1)
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("did not answer")
    page.keyboard.press("Enter")
    expect(page.locator(".entry h3")).to_have_text(["Ann Lee · 4 people"])
    expect(page.locator(".entry .note bdi")).to_have_text(MARKUP)
    expect(page.locator(".entry a")).to_have_attribute("href", "tel:07700900123")
    expect(slot(page, "19:30")).to_have_text("19:30 4 of 6")

    book(api, day, "20:30", "5", person="Bob")
    press(page, "Move or change")
    fill(page, time="20:30")
    press(page, "Save")
    page.get_by_label("Take it anyway").check()
    press(page, "Save")
    expect(slot(page, "20:30")).to_have_text("20:30 9 of 6")

    press(page.locator(".entry", has_text="Ann Lee"), "Cancel")
    press(page, "Yes, cancel it")
    expect(page.get_by_role("status")).to_contain_text("is cancelled")
    expect(page.locator(".day-heading .aside")).to_have_text("1 booking · 5 people")


def test_a_time_is_closed_and_opened_again(arrive, api, day):
    page = arrive()
    press(page, "Close a day or time")
    fill(page, **{"from": "20:00"})
    press(page, "Close it")
    expect(slot(page, "20:00")).to_have_text("20:00 Closed")
    assert (book(api, day, "20:00").status_code, book(api, day, "18:00").status_code) == (409, 200)
    press(page, "Open again")
    expect(page.locator(".closure")).to_have_count(0)
    assert book(api, day, "20:00").status_code == 200


def test_the_week_and_the_search_on_a_phone(arrive, api, day):
    book(api, day, person="Zoë Ball", phone="07700 900456", note="A high chair, please")
    book(api, day.replace("-10", "-16"), person="Al")
    book(api, day.replace("-10", "-17"), person="Too late")
    page = arrive(text_px=24, **PHONE)
    expect(page.locator(".entry")).to_have_count(1)
    assert (broken_words(page.locator("main")), least_contrast(page.locator("main")) >= 4.5) == ([], True)
    assert page.locator("html").evaluate("node => node.scrollWidth <= node.clientWidth")
    press(page, "Week")
    expect(page.locator(".entry h3 bdi")).to_have_text(["Zoë Ball", "Al"])
    for words, found in ("ball zoe", ["Zoë Ball"]), ("too", ["Too late"]), ("07700900456", ["Zoë Ball"]):
        page.get_by_label("Search").fill(words)
        expect(page.locator(".entry h3 bdi")).to_have_text(found)


def test_the_calendar_s_address_needs_no_key_and_shows_only_its_owner_s(arrive, api, day):
    book(api, day, person="Cy", note="Window\\, please")
    book(api, day, person="Of the rival", headers=bearer("theirs"))
    api.post(f"/bookings/{book(api, day, person='Gone').json()['reference']}/cancel")
    address = arrive().get_by_label("Calendar address").input_value()
    events = Calendar.from_ical(httpx.get(address).content).events
    (event,) = (each for each in events if each.start.date().isoformat() == day)
    assert event["summary"] == "Cy, party of 2, Restaurant: Luigi's"
    assert "note: Window\\, please" in event["description"]

    assert SECRET_KEY not in address
    assert httpx.get(address.replace(".ics", "0.ics")).status_code == 401
    token = api.post("/visitors", headers=bearer(SITE_KEY)).json()["token"]
    assert api.get("/owner", headers=bearer(token)).status_code == 403


def test_a_failed_reload_is_shown_until_it_is_mended(arrive, town):
    page = arrive()
    failure = page.get_by_text("were not loaded")
    for config, is_shown in ("name = [", True), (CONFIG, False):
        (town / "town.toml").write_text(config)
        wait_until(lambda is_shown=is_shown: press(page, "Today") or failure.count() == is_shown)
        assert not is_shown or "town.toml" in failure.inner_text()


def test_a_group_of_the_review_is_marked_done_under_the_same_sign_in(arrive, api):
    for text in "gibberish", "a person":
        api.post("/dialog/a/turn", json={"text": text}).raise_for_status()
    page = arrive()
    page.get_by_role("link", name="Review").click()
    page.locator("summary", has_text="gibberish").click()
    press(page, "Mark as done")
    expect(page.locator(".group .subject")).to_have_text(["a person"])
    api.post("/dialog/b/turn", json={"text": "gibberish"})
    press(page, "Refresh")
    expect(page.locator(".group .count")).to_have_text(["1\N{MULTIPLICATION SIGN}"] * 2)
