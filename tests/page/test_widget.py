"""The widget in Chromium, on a site of another origin."""

import re

import httpx
import pytest
from playwright.sync_api import expect

from tests.page.steps import (
    KEYS,
    MARKUP,
    PHONE,
    SECRET_KEY,
    answer_to,
    bookings,
    broken_words,
    least_contrast,
    open_widget,
    press,
    said,
    say,
    site_with_widget,
    type_in,
)

UNRULY_STYLES = """<style>
  html { font-size: 5px; direction: rtl; --accent: red; --line: red; }
  * { color: red !important; font: italic 40px/3 cursive !important; letter-spacing: 9px !important; }
  body { display: grid; gap: 50px; transform: scale(0.5); overflow: hidden; }
  body > :not(h1, p), dialog, [popover] { visibility: hidden !important; opacity: 0.2 !important; }
  *::before { content: "x" !important; }
  h1 { position: fixed; inset: 0; z-index: 2147483647; }
</style>"""
LOOKS = """root => [root, ...root.querySelectorAll("*")].filter((node) => node.localName !== "concierge-chat")
  .map((node) => {
    const style = getComputedStyle(node), box = JSON.stringify(node.getBoundingClientRect());
    return [box, style.font, style.color, style.letterSpacing, style.direction, style.visibility];
  })"""


@pytest.fixture(scope="module")
def server(browser, start_scripted):
    return start_scripted(**KEYS)


@pytest.fixture
def site(server, publish):
    return lambda headers=None, **parts: publish(site_with_widget(server, **parts), headers)


def test_it_shows_its_settings_as_text_and_nothing_meant_for_developers(visit, site):
    page = open_widget(visit(site(name=MARKUP, greeting="<b>Hi</b>", colour="rebeccapurple")))
    expect(page.get_by_role("dialog", name=f"Chat with {MARKUP}").locator("h2")).to_have_text(MARKUP)
    expect(page.locator(".greeting .said")).to_have_text("<b>Hi</b>")
    expect(page.locator(".launcher")).to_have_css("background-color", "rgb(102, 51, 153)")
    turn = say(page, "book")
    expect(page.get_by_role("dialog")).not_to_contain_text(re.compile(rf"{turn['model']}|\d ms"))
    expect(page.get_by_role("button", name="Inspect")).to_have_count(0)


def test_until_it_is_opened_it_calls_no_api_and_stores_nothing(visit, site, server):
    page = visit(site())
    expect(page.locator(".launcher")).to_be_visible()
    loaded = page.evaluate("performance.getEntriesByType('resource').map((entry) => entry.name)")
    from_server = [name for name in loaded if name.startswith(server.url)]
    assert {name.rpartition(".")[2] for name in from_server} == {"js", "css"}
    assert page.evaluate("localStorage.length + sessionStorage.length + document.cookie.length") == 0


@pytest.mark.parametrize("scripts", ["{server}", "'nonce-abc123' 'strict-dynamic'", "'nonce-abc123'"])
def test_it_works_under_a_strict_content_security_policy(visit, site, server, scripts):
    policy = (
        f"default-src 'none'; script-src {scripts}; connect-src {{server}}; form-action 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ).format(server=server.url)
    page = open_widget(visit(site({"Content-Security-Policy": policy}, colour="#005ea5")))
    expect(page.locator(".masthead")).to_have_css("background-color", "rgb(0, 94, 165)")
    say(page, "book")
    with page.expect_download():
        press(page.locator(".log"), "Add to calendar")


def test_no_style_crosses_between_it_and_the_site(visit, site, server, publish):
    plain, unruly = (open_widget(visit(site(head=head))) for head in ("", UNRULY_STYLES))
    for page in plain, unruly:
        expect(page.get_by_label("Suggestions")).to_be_visible()
    assert unruly.locator(".concierge").evaluate(LOOKS) == plain.locator(".concierge").evaluate(LOOKS)

    bare = visit(publish(re.sub("<script.*</script>", "", site_with_widget(server, head=UNRULY_STYLES))))
    assert unruly.locator("body").evaluate(LOOKS) == bare.locator("body").evaluate(LOOKS)


@pytest.mark.parametrize("colour", ["#ff0", "black", "#777", "oklch(70% 0.4 150)", "#f003", "no colour"])
def test_any_colour_is_readable_by_day_and_by_night(visit, site, colour):
    page = open_widget(visit(site(colour=colour)))
    for text in "chinese", "book", "change":
        say(page, text)
    for scheme in "light", "dark":
        page.emulate_media(color_scheme=scheme)
        assert least_contrast(page.locator(".concierge")) >= 4.5
    expect(page.locator(".chat")).to_have_css("background-color", "rgb(23, 23, 26)")


def test_the_keyboard_is_enough_and_replies_are_announced(visit, site):
    shortcut = "<script>onkeydown = (event) => event.key !== 'h'</script>"  # the site takes "h" for itself
    page = visit(site(body=shortcut))
    launcher = page.get_by_role("button", name="Chat", exact=True)
    expect(launcher).to_have_attribute("aria-expanded", "false")
    for key in "Tab", "Tab", "Enter":
        page.keyboard.press(key)
    expect(page.get_by_label("Your message")).to_be_focused()
    expect(page.get_by_label("Suggestions")).to_be_visible()
    suggestion = page.get_by_label("Suggestions").get_by_role("button").last.inner_text()
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    page.keyboard.type("hello\nchinese\n")
    expect(page.locator(".answer")).to_have_count(3)
    expect(said(page)).to_have_text([suggestion, "hello", "chinese"])
    expect(page.get_by_role("status")).to_have_text(page.locator(".answer .said").last.inner_text())

    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(launcher).to_be_focused()


def test_on_a_phone_it_fills_the_screen_and_large_text_is_readable(visit, site):
    page = open_widget(visit(site(name="Fenby"), text_px=32, **PHONE))
    assert page.get_by_role("dialog").bounding_box() == {"x": 0, "y": 0, "width": 320, "height": 568}
    assert page.get_by_role("dialog").evaluate("node => node.matches(':modal')")
    for text in "list", "book a room", "cancel":
        say(page, text)
    assert broken_words(page.locator(".chat")) == []
    press(page, "Close the chat")
    press(page, "Subscribe")


def test_a_thumbs_down_reaches_the_owner_and_can_be_taken_back(visit, site, server):
    def count():
        review = httpx.get(f"{server.url}/review", headers={"Authorization": f"Bearer {SECRET_KEY}"})
        return review.json()["totals"]["thumbs_down"]

    page = open_widget(visit(site()))
    say(page, "chinese")
    for is_down in True, False:
        press(page, "This did not help")
        expect(page.get_by_role("button", name="This did not help", pressed=is_down)).to_be_visible()
        page.reload()
        expect(
            open_widget(page).get_by_role("button", name="This did not help", pressed=is_down)
        ).to_be_visible()
        assert count() == is_down


def test_a_token_that_no_longer_works_is_replaced(visit, site):
    page = open_widget(visit(site()))
    say(page, "book")
    expect(bookings(page)).to_have_count(1)
    page.evaluate(
        "localStorage[Object.keys(localStorage).find((name) => name.includes('token'))] = '\"old\"'"
    )
    type_in(page, "hello")
    expect(page.get_by_role("alert")).to_contain_text("expired")
    expect(said(page)).to_have_text(["hello"])
    expect(page.locator(".answer")).to_have_count(1)


def test_a_visitor_outlasts_a_change_of_site_key_and_each_owner_has_its_own(visit, publish, start_scripted):
    server = start_scripted(CONCIERGE_SITE_KEYS="town:old,town:new,rival:theirs")
    sites = {key: publish(site_with_widget(server, **{"site-key": key})) for key in ("old", "new", "theirs")}
    page = open_widget(visit(sites["old"]))
    reference = say(page, "book")["booking"]["reference"]

    def go_to(key):
        page.goto(sites[key])
        return open_widget(page)

    assert reference not in say(go_to("theirs"), "show")["text"]
    expect(said(page)).to_have_text(["show"])
    for turn, key in enumerate(("new", "new", "old"), start=2):
        answer = say(go_to(key), "show")
        assert (answer["turn"], reference in answer["text"]) == (turn, True)
    expect(bookings(page)).to_have_count(1)
    expect(said(go_to("theirs"))).to_have_text(["show"])


def test_a_secret_key_in_the_tag_is_refused_in_words(visit, site):
    page = open_widget(visit(site(**{"site-key": SECRET_KEY})))
    type_in(page, "hello")
    expect(page.locator(".unsent")).to_be_visible()
    expect(page.get_by_role("alert")).to_contain_text("site key")


def test_a_wrong_site_key_gets_words_for_a_visitor(visit, site):
    page = open_widget(visit(site(**{"site-key": "wrong"})))
    expect(page.get_by_role("alert")).to_contain_text("has not been set up")


@pytest.mark.parametrize("unreachable", ["**/*", "**/visitors"])
def test_it_says_when_the_server_is_down_and_recovers_by_itself(visit, site, unreachable):
    page = visit(site())
    expect(page.locator(".launcher")).to_be_visible()
    page.route(unreachable, lambda route: route.abort())
    page.locator(".launcher").click()
    expect(page.get_by_role("alert")).to_contain_text(re.compile("cannot be reached|did not answer"))
    page.unroute(unreachable)
    expect(page.get_by_label("Suggestions")).to_be_visible()
    expect(page.locator(".notice")).to_be_empty()


def test_on_a_touch_screen_the_focus_stays_at_the_end_of_the_chat(visit, site):
    page = open_widget(visit(site(), **PHONE))
    suggestion = page.get_by_label("Suggestions").get_by_role("button").first
    answer_to(page, suggestion.tap)
    expect(page.locator(".answer")).to_be_focused()
    page.keyboard.press("Tab")
    answer_to(page, lambda: suggestion.press("Enter"))
    expect(page.get_by_label("Your message")).to_be_focused()
