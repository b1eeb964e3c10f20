import pytest

from service.schema.nouns import pluralise, singularise


@pytest.mark.parametrize(
    ("one", "several"),
    [
        ("cafe", "cafes"),
        ("cave", "caves"),
        ("pizzeria", "pizzerias"),
        ("aquarium", "aquariums"),
        ("scenic_drive", "scenic_drives"),
        ("nursery", "nurseries"),
        ("brasserie", "brasseries"),
        ("gallery", "galleries"),
        ("ferry", "ferries"),
        ("holiday", "holidays"),
        ("church", "churches"),
        ("yoga class", "yoga classes"),
        ("golf course", "golf courses"),
        ("night bus", "night buses"),
        ("Child", "Children"),
    ],
)
def test_a_noun_and_its_plural(one, several):
    assert (pluralise(one), singularise(several)) == (several, one)
