"""The trees of bundled files are kept on disk, and never outlive what they were made from."""

from pathlib import Path

import platformdirs
import pytest

from levelc.base import files
from levelc.language import parse_cache, parser

parse = parse_cache.parse.__wrapped__  # As in a new process.


@pytest.fixture
def parsed(monkeypatch, tmp_path):
    """The names of the files that reach the parser."""
    names, parse_text = [], parser.parse_text
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    monkeypatch.setattr(
        parser, "parse_text", lambda *given: names.append(given[0].name) or parse_text(*given)
    )
    return names


@pytest.fixture
def core():
    return files.read_source(files.LIBRARIES / "core.lg", "core.lg")


def test_a_kept_tree_is_the_one_that_was_parsed(parsed):
    sources = [files.read_source(p, p.name) for p in files.bundled_files() if p.suffix == ".lg"]
    assert list(map(parse, sources)) == list(map(parse, sources))
    assert parsed == [source.name for source in sources]


def test_an_edited_file_is_parsed_again(parsed, core):
    before = parse(core)
    assert parse(core._replace(text=f"{core.text}let added = 1\n"))[-1].name == "added"
    assert parse(core) == before


def test_an_edited_parser_parses_again(parsed, core, monkeypatch):
    for name in ("parser.py", "syntax.lark", "tree.py", "values.py"):
        assert files.stamp_of(Path(parser.__file__).with_name(name)) in parse_cache._CODE
    parse(core)
    monkeypatch.setattr(parse_cache, "_CODE", [*parse_cache._CODE[1:], (1, 2, 3, 4)])
    parse(core)
    assert len(parsed) == 2


@pytest.mark.parametrize("share", [0, 0.1, 0.9])
def test_a_damaged_tree_is_replaced(parsed, core, share):
    tree = parse(core)
    [kept] = Path("cache").rglob("core.lg.*")
    kept.write_bytes(kept.read_bytes()[: int(kept.stat().st_size * share)])
    assert parse(core) == parse(core) == tree
    assert len(parsed) == 2


def test_the_cache_need_not_be_writable(parsed, core):
    Path("cache").touch()
    assert parse(core) == parse(core)
    assert len(parsed) == 2


def test_a_users_file_is_not_kept(parsed, core, tmp_path):
    parse(core._replace(path=tmp_path / "core.lg"))
    assert not list(Path("cache").rglob("core.lg.*"))
