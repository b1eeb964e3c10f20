"""What a user does and sees, on the chat page or in the widget."""

from html import escape

from playwright.sync_api import expect

TURN_ROUTE = "**/dialog/*/turn"
MARKUP = '<img src=x onerror="alert(1)"> & [phone]'
PHONE = {"viewport": {"width": 320, "height": 568}, "is_mobile": True, "has_touch": True}

SECRET_KEY = "a-secret-key-for-the-page-tests"
SITE_KEY = "a-site-key-for-the-page-tests"
KEYS = {"CONCIERGE_API_KEYS": f"town:{SECRET_KEY}", "CONCIERGE_SITE_KEYS": f"town:{SITE_KEY}"}

_BROKEN_WORDS = """root => {
  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT), range = new Range(), broken = [];
  while (texts.nextNode()) {
    const node = texts.currentNode;
    if (node.parentElement.closest(".unseen")) continue;
    for (const word of node.data.matchAll(/\\w+/g)) {
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      const boxes = [...range.getClientRects()];
      const isSplit = boxes.some((box) => box.top >= boxes[0].bottom - 1);
      if (isSplit || boxes.some((box) => box.left < 0 || box.right > innerWidth)) broken.push(word[0]);
    }
  }
  return broken;
}"""

_LEAST_CONTRAST = """root => {
  const luminance = (colour) => {
    const linear = (level) => (level <= 0.04045 ? level / 12.92 : ((level + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = colour.match(/[\\d.]+/g).map((level) => linear(level / 255));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const ground = (node) => {
    const colour = getComputedStyle(node).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? ground(node.parentElement) : colour;
  };
  const hasInk = (node) => [...node.childNodes].some((one) => one.data?.trim() || one.localName === "svg");
  const ratios = [...root.querySelectorAll("*")].filter(hasInk).map((node) => {
    const levels = [getComputedStyle(node).color, ground(node)].map(luminance);
    return Math.max(...levels) / Math.min(...levels);
  });
  return ratios.length && Math.min(...ratios);
}"""


def press(within, name):
    within.get_by_role("button", name=name).click()


def type_in(page, text):
    page.get_by_label("Your message").fill(text)
    page.keyboard.press("Enter")


def answer_to(page, action):
    """Does something that sends a message, and returns the server's turn once the page shows it."""
    with page.expect_response(lambda each: each.url.endswith("/turn") and each.status != 412) as response:
        action()
    turn = response.value.json()
    expect(page.locator(".answer")).to_have_count(turn["turn"])
    expect(page.locator(".answer .said").last).to_have_text(turn["text"])
    return turn


def say(page, text):
    return answer_to(page, lambda: type_in(page, text))


def fail(page, text):
    type_in(page, text)
    expect(page.locator(".unsent .said").last).to_have_text(text)


def choose(page, name, within=None):
    return answer_to(page, lambda: press(within or page, name))


def said(page):
    return page.locator(".log .user .said")


def bookings(page):
    """Opens the list of the user's bookings, and gives its cards."""
    page.get_by_text("Your bookings (").click()
    return page.locator(".bookings .card")


def lose_the_next_answer(page):
    page.route(TURN_ROUTE, lambda route: (route.fetch(), route.abort()), times=1)


def lose_the_next_message(page):
    page.route(TURN_ROUTE, lambda route: route.abort(), times=1)


def enter_key(page, key):
    page.get_by_label("API key", exact=True).fill(key)
    page.keyboard.press("Enter")


def site_with_widget(server, *, head="", body="", **settings):
    data = " ".join(
        f'data-{name}="{escape(value)}"' for name, value in ({"site-key": SITE_KEY} | settings).items()
    )
    return f"""<!doctype html><html lang="en"><title>Visit us</title>
        <meta name="viewport" content="width=device-width, initial-scale=1">
        {head}<script src="{server.url}/widget.js" {data} nonce="abc123" async></script>
        <body><h1>Welcome</h1><p class="card">Our town</p><button>Subscribe</button>{body}"""


def open_widget(page):
    page.locator(".launcher").click()
    expect(page.get_by_label("Your message")).to_be_visible()
    return page


def broken_words(part):
    """Those that are split over two lines, or run off the screen."""
    return part.evaluate(_BROKEN_WORDS)


def least_contrast(part):
    """Of any text or icon against its ground. WCAG asks for 4.5."""
    return part.evaluate(_LEAST_CONTRAST)
