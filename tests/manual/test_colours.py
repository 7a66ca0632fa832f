"""The TextMate grammar, run by VS Code's own tokeniser and judged by levelc's parser."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from levelc.base import files
from levelc.expand.operations import OPERATIONS
from levelc.language.parse_cache import parse
from levelc.language.tree import Rule

NODE = Path(__file__).parents[1] / "node"
SYNTAX = Path(__file__).parents[2] / "editors/vscode/levelc.tmLanguage.json"
pytestmark = pytest.mark.skipif(
    not (shutil.which("node") and (NODE / "node_modules/vscode-textmate").is_dir()),
    reason="run `npm install` in tests/node",
)


def tokens(*texts):
    command = ["node", NODE / "colours.js", SYNTAX]
    result = subprocess.run(
        command, input=json.dumps(texts).encode(), capture_output=True, check=True
    )
    return json.loads(result.stdout)


def test_it_finds_the_rules_and_declarations_that_the_parser_does():
    sources = [files.read_source(path) for path in files.bundled_files() if path.suffix == ".lg"]
    for source, found in zip(sources, tokens(*(s.text for s in sources)), strict=True):
        firsts = {line: scope for line, _, _, scope in reversed(found)}
        heads = {line for line, scope in firsts.items() if "function.rule" in scope}
        items, lines = parse(source), source.text.split("\n")
        assert heads == {item.span.line for item in items if isinstance(item, Rule)}, source.name
        for item in (item for item in items if not isinstance(item, Rule)):
            assert firsts[item.span.line].startswith("keyword"), lines[item.span.line - 1]
        drawn = {
            number
            for number, line in enumerate(lines, 1)
            if re.fullmatch(r"\s*\|.*\|\s*", line.partition("//")[0])
        }
        assert drawn == {line for line, _, _, scope in found if "separator.row" in scope}


def test_every_operation_is_coloured():
    (found,) = tokens("Main -> " + " ".join(OPERATIONS))
    assert [text for _, _, text, scope in found if "operation" in scope] == list(OPERATIONS)


def test_what_looks_alike_is_told_apart():
    text = 'Étage -> box(50%, 1..2) land.site "a // b" // fill\n  | Hut weight 2\nblock Hut\n  | # / | // 3'
    scopes = {word: scope.rpartition(".")[0] for _, _, word, scope in tokens(text)[0]}
    assert scopes["Étage"] == "entity.name.function.rule"
    assert scopes["50%"] == scopes["1"] == "constant.numeric"
    assert scopes['"a // b"'] == "string.quoted.double"
    assert scopes["// fill"] == scopes["// 3"] == "comment.line.double-slash"
    assert scopes["weight"] == "keyword.control"
    assert scopes["#"] == scopes["/"] == "string.unquoted.row"
    assert scopes[") land.site"] == "source"
