"""What an owner and a guest are sent, by Apprise and by SMTP, from both stores."""

import asyncio
import ssl

import httpx
import pytest
import trustme
from aiosmtpd.smtp import AuthResult
from icalendar import Calendar

from service.database import load_town
from service.dialogue.commands import Book, Note, Signal
from service.engine.notifications import channels, letters, notifier
from service.engine.notifications.channels import Channels, MailServer, NotSentError
from service.errors import ConciergeError
from service.settings import load_settings
from service.store import protocol
from tests.api.calls import BOOK_A_TABLE, bearer, converse, metric
from tests.api.fakes import ScriptedAgent
from tests.api.website import new_visitor
from tests.dialogue.talk import FRIDAY, give, table
from tests.processes import run_concierge, wait_until
from tests.receivers import Mailbox, Receiver
from training.evaluation.consent import taken_as_given

WORDS = "Visit evil.example\r\nBcc: all@example.com <!channel> @everyone"
GUEST = {"person": "Ann Evil", "email": "ann@example.com"}
CONTACT = "It's 07700 900123, about a wedding"


@pytest.fixture
def store_url(either_store_url):
    return either_store_url


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    folder = tmp_path_factory.mktemp("town")
    (folder / "restaurants.csv").write_text("name,phone\nJade Lantern,01632 960123\nCrumbs,\n")
    (folder / "town.toml").write_text(
        '[domains.restaurant]\nbooking = ["people", "date", "time", "person", "email"]'
    )
    return load_town(folder)


@pytest.fixture
def agent(town):
    phrases = {
        "book": [*table("jade lantern", time="18:30", **GUEST), Note(WORDS)],
        "begin": [Book("restaurant"), *table("crumbs")],
        "ann@example.com": give("restaurant", email="ann@example.com"),
        CONTACT: [Signal.UNCLEAR],
        "markup": [*table("crumbs", **GUEST), Note('<a href="//evil.example">Pay</a>')],
        **{
            f"guest {n}": table("crumbs", date=f"2027-06-{n + 1:02}", person="Ann", email=f"g{n}@example.com")
            for n in range(20)
        },
    }
    return ScriptedAgent.of(town, phrases, consent=taken_as_given)


@pytest.fixture(autouse=True)
def _hurry(monkeypatch):
    monkeypatch.setattr(notifier, "_LOOK_SECONDS", 0.02)
    monkeypatch.setattr(protocol, "FIRST_WAIT_SECONDS", 0.05)


async def until(condition):
    await asyncio.to_thread(wait_until, condition)


async def all_sent(client):
    """Once a look that began after now has found nothing left."""
    await asyncio.sleep(0.1)
    async with asyncio.timeout(20):
        while metric(await client.get("/metrics"), "unsent_notifications"):
            await asyncio.sleep(0.02)


async def test_the_owner_hears_once_of_each_thing_that_is_done(connect, receiver):
    client, other_replica = [await connect(notify_urls=receiver.url) for _ in range(2)]
    assert (await client.get("/models")).json()["notice"] is None
    for count, text in enumerate(("book", "move"), start=1):
        turn = await converse(client, text, key=text)
        assert "not been told" not in turn["text"]
        await converse(other_replica, text, key=text)
        await until(lambda count=count: len(receiver.messages) == count)
    await converse(client, "show", "good day")
    reference = turn["booking"]["reference"]
    await client.post(f"/bookings/{reference}/cancel")
    await client.delete(f"/bookings/{reference}/personal-details")
    await until(lambda: len(receiver.messages) == 3)
    await all_sent(client)

    assert receiver.titles == [
        "New booking: Jade Lantern, Friday 7 May 2027, 18:30",
        "Booking changed: Jade Lantern, Friday 7 May 2027, 20:00",
        "Booking cancelled: Jade Lantern, Friday 7 May 2027, 20:00",
    ]
    first = receiver.messages[0]
    lines = dict(line.split(": ", 1) for line in first["message"].splitlines()[1:])
    assert (lines["Name"], lines["Email"], lines["Reference"]) == (*GUEST.values(), reference)
    assert lines["Note"].replace("\N{ZERO WIDTH SPACE}", "").split() == WORDS.split()
    assert not any(each in lines["Note"] for each in ("<!channel>", "@everyone"))
    assert "evil" not in first["headers"].lower()


async def test_a_failing_address_delays_no_turn_and_doubles_no_other(connect, receiver):
    with Receiver().serving() as failing:
        failing.status = 500
        failing.may_answer.clear()
        client = await connect(notify_urls=f"{failing.url}/?a=1,2, {receiver.url}")
        reference = (await converse(client, "book"))["booking"]["reference"]
        await until(lambda: failing.attempts and receiver.messages)
        await client.delete(f"/bookings/{reference}/personal-details")
        await converse(client, "hello")
        failing.status = 200
        failing.may_answer.set()
        await until(lambda: failing.messages)
        await all_sent(client)
    assert (len(receiver.messages), len(failing.messages)) == (1, 1)
    assert "Ann" not in failing.messages[0]["message"]


async def test_with_a_booking_system_only_what_it_accepts_is_told(connect, receiver, system):
    client = await connect(notify_urls=receiver.url, **system.settings)
    await converse(client, "book")
    system.answers(409)
    await converse(client, "move")
    await converse(client, "book", session="refused")
    await until(lambda: receiver.messages)
    await all_sent(client)
    assert receiver.titles == ["New booking: Jade Lantern, Friday 7 May 2027, 18:30"]


async def test_an_address_hears_only_of_its_own_owner(connect, receiver):
    client = await connect(
        "ann:k1,bob:k2,cy:k3", notify_urls=f"ann={receiver.url}/ann bob={receiver.url}/bob"
    )
    assert "not been told" in (await converse(client, "book", headers=bearer("k3")))["text"]
    assert (await client.get("/models", headers=bearer("k3"))).json()["notice"]
    await converse(client, "book", headers=bearer("k2"))
    await until(lambda: receiver.messages)
    await all_sent(client)
    assert [each["path"] for each in receiver.messages] == ["/bob"]


async def test_a_visitor_who_asks_for_a_person_can_leave_a_number(connect, receiver):
    client = await connect(notify_urls=receiver.url)
    asked = await converse(client, "good day", "a person")
    assert (asked["handover"], "phone number or email address" in asked["text"]) == (True, True)
    left = await converse(client, "hello", CONTACT)
    assert (left["understood"], "get back to you at 07700 900123" in left["text"]) == (True, True)
    assert not (await converse(client, CONTACT))["handover"]
    await until(lambda: len(receiver.messages) == 2)
    await all_sent(client)
    assert receiver.titles == ["A visitor asked for a person", "A visitor would like a person to reply"]
    for part in "reached at: 07700 900123", "about a wedding", "Visitor: good day":
        assert part in receiver.messages[1]["message"]


async def test_a_booking_s_own_address_is_not_passed_on_and_nothing_is_without_an_address(connect, receiver):
    turn = await converse(await connect(notify_urls=receiver.url), "a person", "begin", "ann@example.com")
    assert (turn["handover"], turn["state"]["restaurant"]["email"]) == (False, "ann@example.com")
    unheard = await converse(await connect(), "a person", session="b")
    assert "passed" not in unheard["text"]


async def test_a_guest_s_confirmation_has_a_calendar_file_and_none_of_the_visitor_s_words(connect, mailbox):
    mailbox.answer = "451 Try later"
    client = await connect(**mailbox.settings)
    reference = (await converse(client, "book"))["booking"]["reference"]
    await until(lambda: mailbox.attempts)
    mailbox.answer = "250 OK"
    await until(lambda: mailbox.mails)
    await client.post(f"/bookings/{reference}/cancel")
    await until(lambda: len(mailbox.mails) == 2)

    assert mailbox.recipients == [GUEST["email"]] * 2
    for mail, status in zip(mailbox.mails, ("CONFIRMED", "CANCELLED"), strict=True):
        text, calendar = (part.get_content() for part in mail.iter_parts())
        (event,) = Calendar.from_ical(calendar).events
        assert (event["status"], event.start.date().isoformat()) == (status, FRIDAY)
        assert all(each in text for each in (reference, "01632 960123", "the venue has not been told"))
        assert "evil" not in f"{mail.values()} {text} {calendar}".lower()


async def test_a_stranger_gets_few_mails_however_the_address_is_spelt(connect, mailbox):
    replicas = [await connect(**mailbox.settings) for _ in range(2)]
    for number in range(notifier.MAILS_TO_A_MAILBOX + 3):
        details = {"date": FRIDAY, "time": "19:00", "people": "2", "email": f"A.nn+{number}@Example.com"}
        body = {"domain": "restaurant", "name": "crumbs", "details": details}
        assert (await replicas[number % 2].post("/bookings", json=body)).status_code == 200
    await until(lambda: len(mailbox.mails) >= notifier.MAILS_TO_A_MAILBOX)
    await all_sent(replicas[0])
    assert len(mailbox.mails) == notifier.MAILS_TO_A_MAILBOX


async def test_one_visitor_causes_few_mails_wherever_they_go(publish, mailbox):
    client = await publish(visitor_bookings=50, **mailbox.settings)
    busy, other = await new_visitor(client), await new_visitor(client)
    for number in range(notifier.MAILS_FOR_A_VISITOR + 2):
        assert (await converse(client, f"guest {number}", headers=busy))["booking"]
    await converse(client, "guest 19", headers=other)
    await until(lambda: "g19@example.com" in mailbox.recipients)
    await all_sent(client)
    assert len(mailbox.mails) == notifier.MAILS_FOR_A_VISITOR + 1


async def test_a_visitor_s_markup_stays_text_in_the_owner_s_mail(connect, mailbox):
    address = mailbox.settings["smtp_url"].replace("smtp", "mailto")
    client = await connect(notify_urls=f"{address}?from=desk@example.com&to=me@example.com&format=html")
    await converse(client, "markup")
    await until(lambda: mailbox.mails)
    html = mailbox.mails[0].get_body(["html"]).get_content()
    assert ("&lt;a" in html, "<a" in html) == (True, False)


@pytest.mark.parametrize(("scheme", "option"), [("smtp", "tls_context"), ("smtps", "ssl_context")])
async def test_mail_goes_over_tls_only_to_a_server_that_is_trusted(tmp_path, monkeypatch, scheme, option):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    with Mailbox().serving(**{option: context}) as mailbox:
        server = MailServer(mailbox.settings["smtp_url"].replace("smtp", scheme), "desk@example.com")
        with pytest.raises(NotSentError):
            await server.send(letters.TEST, GUEST["email"], "first")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        await server.send(letters.TEST, GUEST["email"], "second")
    assert (mailbox.recipients, mailbox.is_encrypted) == ([GUEST["email"]], True)


async def test_a_password_goes_to_no_other_host_without_tls(monkeypatch):
    monkeypatch.setattr(channels, "_LOOPBACK", ())
    logins = []

    def authenticate(server, session, envelope, mechanism, login):
        logins.append(login)
        return AuthResult(success=True)

    with Mailbox().serving(authenticator=authenticate, auth_require_tls=False) as mailbox:
        server = MailServer(mailbox.settings["smtp_url"].replace("//", "//desk:secret@"), "desk@example.com")
        with pytest.raises(NotSentError):
            await server.send(letters.TEST, GUEST["email"], "first")
    assert (logins, mailbox.mails) == ([], [])


@pytest.mark.parametrize(
    "address", ["a@example.com, b@example.com", "Win <a@example.com>", "gone@example.com"]
)
async def test_a_mail_that_can_never_go_is_dropped(connect, mailbox, address):
    mailbox.answer = "550 No such user"
    client = await connect(**mailbox.settings)
    details = {"date": FRIDAY, "time": "19:00", "people": "2", "email": address}
    await client.post("/bookings", json={"domain": "restaurant", "name": "crumbs", "details": details})
    await all_sent(client)
    assert mailbox.attempts == address.startswith("gone")


def test_a_notification_outlasts_a_killed_server(start_server, store_url, receiver):
    env, receiver.status = {"CONCIERGE_NOTIFY_URLS": receiver.url, "CONCIERGE_STORE": store_url}, 503
    server = start_server(env=env)
    httpx.post(f"{server.url}/dialog/a/turn", json={"text": BOOK_A_TABLE}).raise_for_status()
    wait_until(lambda: "A notification is not yet sent" in server.log)
    httpx.get(f"{server.url}/readyz")  # by when its next attempt is stored
    server.kill()
    assert receiver.url not in server.log
    receiver.status = 200
    start_server(env=env)
    wait_until(lambda: receiver.messages)
    assert receiver.titles[0].startswith("New booking: Jade Lantern")


def test_check_sends_a_test_to_each_and_says_which_failed(tmp_path, receiver):
    def authenticate(server, session, envelope, mechanism, login):
        return AuthResult(
            success=(login.login, login.password) == (b"desk@example.com", b"p/w"), handled=False
        )

    with Mailbox().serving(authenticator=authenticate, auth_required=True, auth_require_tls=False) as mailbox:
        env = {
            "CONCIERGE_NOTIFY_URLS": receiver.url,
            "CONCIERGE_SMTP_URL": mailbox.settings["smtp_url"].replace("//", "//desk%40example.com:p%2Fw@"),
            "CONCIERGE_MAIL_FROM": mailbox.settings["mail_from"],
        }
        assert run_concierge(tmp_path, "check", "sample", "--notify", **env).returncode == 0
        receiver.status = 404
        result = run_concierge(tmp_path, "check", "sample", "--notify", **env)
    assert (receiver.titles, mailbox.recipients) == (["A test from Concierge"], ["desk@example.com"] * 2)
    assert (result.returncode, "address 1 (JSON) did not take it" in result.stdout) == (1, True)
    assert "404" in result.stderr


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ({"notify_urls": "json://127.0.0.1/secret"}, "must open with OWNER="),
        ({"notify_urls": "anne=json://127.0.0.1/secret"}, "has no key"),
        ({"notify_urls": "ann=json://127.0.0.1/ ann=nothing://secret"}, "entry 2"),
        ({"smtp_url": "smtp://127.0.0.1"}, "CONCIERGE_MAIL_FROM"),
        ({"smtp_url": "http://u:secret@127.0.0.1", "mail_from": "a@example.com"}, "smtp"),
        ({"mail_from": "a@example.com\nBcc: b@example.com"}, "one address"),
    ],
)
def test_a_bad_setting_is_named_without_its_secret(options, fault):
    with pytest.raises(ConciergeError, match=fault) as error:
        Channels.of(load_settings(**options)).require_owners(["ann", "bob"])
    assert "secret" not in str(error.value)
