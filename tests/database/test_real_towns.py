from pathlib import Path

import pytest

from service.database import load_town
from service.schema import Kind, Role
from tests.database.towns import lay_out


@pytest.mark.parametrize(
    ("name", "domain", "count", "roles"),
    [
        ("berkeley", "restaurant", 756, {Role.STYLE, Role.ADDRESS, Role.PHONE, Role.WEBSITE}),
        ("rome", "restaurant", 500, {Role.STYLE, Role.ADDRESS, Role.PHONE, Role.POSTCODE}),
        ("trafford", "library", 13, {Role.AREA, Role.ADDRESS, Role.EMAIL, Role.WEBSITE}),
    ],
)
def test_untouched_files_make_a_town(tmp_path, name, domain, count, roles):
    town = load_town(lay_out(name, tmp_path))
    rows, fields = town.rows(domain), town.schema[domain].fields.values()
    assert len({row.key for row in rows}) == count
    assert all(row.position for row in rows)
    assert roles <= {field.role for field in fields}
    assert not any(mark in field.label for field in fields for mark in ":_")
    assert not any(
        ";" in value for each in fields if each.kind is Kind.CHOICE for value in town.values(domain, each.key)
    )


def test_each_needs_at_most_ten_lines():
    lengths = [len(path.read_text().splitlines()) for path in Path(__file__).parent.glob("towns/*/town.toml")]
    assert len(lengths) == 4
    assert max(lengths) <= 10
