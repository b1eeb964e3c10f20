"""Short ways to call the API and read its answers. The calls take a blocking or an async client."""

from prometheus_client.parser import text_string_to_metric_families

BOOK_A_TABLE = "Please book a table at Jade Lantern for 2 people on Friday at 18:30."
A_MONDAY = {"CONCIERGE_NOW": "2027-05-03T09:00"}


def say(client, text, session="a1", key=None, headers=None, **fields):
    headers = {**(headers or {}), **({"Idempotency-Key": key} if key else {})}
    return client.post(f"/dialog/{session}/turn", json={"text": text, **fields}, headers=headers)


async def converse(client, *texts, session="a1", **options):
    """The last answer."""
    for text in texts:
        response = await say(client, text, session, **options)
        assert response.status_code == 200, response.text
    return response.json()


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def said(transcript):
    return [turn["user"] for turn in transcript.json()["turns"]]


def problem(response):
    """The status and kind of a response, which must be a well-formed problem document."""
    document = response.json()
    assert response.headers["content-type"] == "application/problem+json"
    assert document.keys() == {"type", "title", "status", "detail"}
    assert document["status"] == response.status_code
    return response.status_code, document["type"].removeprefix("urn:concierge:problem:")


def metric(scrape, name, **labels):
    """The sum of the series that have these labels, of which there must be one at least."""
    values = [
        sample.value
        for family in text_string_to_metric_families(scrape.text)
        for sample in family.samples
        if sample.name == f"concierge_{name}" and labels.items() <= sample.labels.items()
    ]
    assert values, f"no series {name} {labels}"
    return sum(values)
