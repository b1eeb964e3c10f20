from training.cache import cache_key, prepare_once


def test_examples_are_rebuilt_when_their_code_or_data_changes(tmp_path, monkeypatch):
    (tmp_path / "policy").mkdir()
    (tmp_path / "policy" / "__init__.py").touch()
    rules = tmp_path / "policy" / "rules.py"
    rules.write_text("LIMIT = 3")
    monkeypatch.syspath_prepend(tmp_path)
    builds = iter(range(10))

    def prepared(data):
        key = cache_key(data, code=("policy",))
        return prepare_once(tmp_path / "runs" / "examples", int, key, lambda: next(builds))

    assert [prepared("corpus"), prepared("corpus")] == [0, 0]
    rules.write_text("LIMIT = 4")
    assert [prepared("corpus"), prepared("corpus"), prepared("other")] == [1, 1, 2]
