"""The manual's walk, from its own commands and messages, with the real models."""

import re
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.api.calls import A_MONDAY
from tests.page.steps import KEYS, SECRET_KEY, enter_key, open_widget, say, site_with_widget
from tests.processes import wait_until
from tests.receivers import Receiver

MANUAL = (Path(__file__).parents[2] / "docs" / "business.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("folder", "title", "fullness"),
    [
        ("luigis", "New booking: Luigi's, Friday 7 May 2027, 19:00", "19:00 4 of 24"),
        ("snips", "New booking: Haircut, Friday 7 May 2027, 11:00", "11:00 Booked"),
    ],
)
def test_from_a_spreadsheet_to_the_day_s_list(
    visit, publish, start_server, tmp_path, folder, title, fullness
):
    files, messages = re.search(rf"(mkdir {folder}\n.*?)```.*?```text\n(.*?)```", MANUAL, re.DOTALL).groups()
    subprocess.run(["sh", "-ec", files], cwd=tmp_path, check=True)
    with Receiver().serving() as receiver:
        env = KEYS | A_MONDAY | {"CONCIERGE_NOTIFY_URLS": receiver.url}
        server = start_server("--db", str(tmp_path / folder), env=env)
        guest = open_widget(visit(publish(site_with_widget(server))))
        turns = [say(guest, message) for message in messages.splitlines()]
        assert turns[-1]["booking"], [turn["text"] for turn in turns]
        expect(guest.locator(".log .booking .status")).to_have_text("Confirmed")
        wait_until(lambda: receiver.messages)
    assert receiver.titles == [title]
    assert all(each in receiver.messages[0]["message"] for each in ("Ann Lee", "07700 900123"))

    owner = visit(f"{server.url}/owner.html")
    enter_key(owner, SECRET_KEY)
    owner.get_by_label("Date").fill("2027-05-07")
    expect(owner.locator(".entry")).to_contain_text(re.compile("Ann Lee.*07700 900123"))
    expect(owner.locator(".slots li", has_text=fullness)).to_have_count(1)
