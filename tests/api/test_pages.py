import re

import pytest


@pytest.mark.parametrize("address", ["/", "/owner.html", "/review.html", "/docs"])
async def test_a_page_and_all_that_it_loads_come_from_this_server_without_a_key(connect, address):
    client = await connect(api_keys="secret")
    page = await client.get(address)
    assets = re.findall(r'<(?:script|link|img)\b[^>]*\b(?:src|href)="([^"]+)"', page.text)
    assert page.headers["content-type"].startswith("text/html")
    assert len(assets) >= 2
    for asset in assets:
        assert "//" not in asset
        assert (await client.get(asset)).status_code == 200


async def test_the_chat_page_allows_no_inline_or_foreign_code(client):
    policy = (await client.get("/")).headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "script-src 'self';" in policy
    assert "unsafe" not in policy


@pytest.mark.parametrize("address", ["/page/..%2Fapp.py", "/page/%2E%2E", "/page/%00", "/docs/__init__.py"])
async def test_no_other_file_is_served(client, address):
    assert (await client.get(address)).status_code == 404


@pytest.mark.parametrize("address", ["/widget.js", "/page/embed.js", "/page/theme.css"])
async def test_any_site_may_load_the_widget_and_need_not_load_it_twice(connect, address):
    client = await connect(api_keys="secret")
    first = await client.get(address, headers={"Origin": "https://town.example"})
    assert (first.status_code, first.headers["access-control-allow-origin"]) == (200, "*")
    again = await client.get(address, headers={"If-None-Match": first.headers["etag"]})
    assert (again.status_code, again.content) == (304, b"")
    assert (await client.get(address, headers={"If-None-Match": '"older"'})).content == first.content
