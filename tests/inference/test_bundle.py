import pytest

from service.errors import ConciergeError
from service.inference.bundle import SHIPPED_BUNDLES, layout_of, load_bundle, load_bundles
from service.wording.writer import load_model
from training.export import record_scores


def test_a_bundle_reads_back_as_it_was_written(bundle):
    [(name, loaded)] = load_bundles(bundle.folder.parent).items()
    assert name == loaded.name == "scaler"
    assert (loaded.manifest.seed, loaded.manifest.config) == (7, {"factor": 3.0})
    assert loaded.vocabulary("words").tokens[-2:] == ("tea", "café")


def test_the_fingerprint_follows_the_weights_but_not_the_scores(bundle, write_scaler):
    scored = record_scores(bundle, {"bleu": 19.0})
    assert scored.manifest.scores == {"loss": 0.5, "bleu": 19.0}
    assert scored.fingerprint == bundle.fingerprint != write_scaler(factor=4.0).fingerprint


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("scale.onnx", b"other", "scale.onnx does not match the hash"),
        ("scale.onnx", None, "Cannot read scale.onnx"),
        ("manifest.json", None, "Cannot read manifest.json"),
        ("manifest.json", b"{", "damaged: manifest.json"),
        ("manifest.json", b"\xff\xfe", "damaged: manifest.json"),
        ("manifest.json", b'{"format_version": 1}', "missing required field `architecture`"),
        ("manifest.json", b'{"format_version": 2}', "has format 2"),
    ],
)
def test_damage_is_named_in_one_line(bundle, file, content, cause):
    (bundle.folder / file).unlink()
    if content:
        (bundle.folder / file).write_bytes(content)
    with pytest.raises(ConciergeError, match=cause) as raised:
        load_bundle(bundle.folder).read("scale.onnx")
    assert "\n" not in str(raised.value)


def test_a_bundle_built_for_other_inputs_is_refused_with_the_command_that_rebuilds_it(bundle):
    bundle.require(layout_of(["width", "height"]), "scaler")
    with pytest.raises(ConciergeError, match=f"`concierge-train scaler --bundle {bundle.folder}`"):
        bundle.require(layout_of(["height", "width"]), "scaler")


def test_only_listed_files_are_read(bundle):
    with pytest.raises(ConciergeError, match="does not list"):
        bundle.read("manifest.json")


def test_a_missing_or_empty_folder_of_bundles_is_refused(tmp_path):
    with pytest.raises(ConciergeError, match="Cannot read the bundles"):
        load_bundles(tmp_path / "absent")
    (tmp_path / ".hred.partial").mkdir()
    with pytest.raises(ConciergeError, match="no bundles"):
        load_bundles(tmp_path)


def test_an_unknown_architecture_is_refused(bundle):
    with pytest.raises(ConciergeError, match="architecture 'scaler'"):
        load_model(bundle, "cpu")


def test_export_does_not_replace_a_folder_of_other_things(write_scaler, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(ConciergeError, match="not a bundle"):
        write_scaler(folder=tmp_path)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_the_shipped_bundles_are_whole_and_within_their_budget():
    shipped = load_bundles(SHIPPED_BUNDLES).values()
    assert 0 < sum(len(bundle.read(file)) for bundle in shipped for file in bundle.manifest.files) < 60e6
