import zipfile

import pytest

from service.errors import ConciergeError
from training.data.outside import load_outside


@pytest.mark.parametrize("given", ["", "corpora.zip"])
def test_zips_side_by_side_are_read_as_one(tmp_path, given):
    for archive, name in (("corpora.zip", "sgd/1.json"), ("people.zip", "star/2.json")):
        with zipfile.ZipFile(tmp_path / archive, "w") as file:
            file.writestr(name, f'"{archive}"')
    outside = load_outside(tmp_path / given)
    assert outside.names("star") == ["star/2.json"]
    assert (outside.read("sgd/1.json", str), outside.read("star/2.json", str)) == (
        "corpora.zip",
        "people.zip",
    )
    with pytest.raises(ConciergeError, match=r"star/4\.json"):
        outside.read("star/4.json", str)
    with pytest.raises(ConciergeError, match="download"):
        outside.names("slurp")
