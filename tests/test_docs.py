"""Every example in the README and the manual is run, page by page, in one folder for each page."""

import re
import shlex
from pathlib import Path

import pytest
from conftest import UPDATE, build, layers_of, run, seen_from_above, write

from levelc import compiler, files
from levelc.expand.operations import OPERATIONS
from levelc.formats.text_file import lines_of
from levelc.land.layers import FIGURES, LAYERS
from levelc.language.functions import FUNCTIONS
from levelc.solve.facts import INPUTS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SIZES = {"operations.md": (14, 5), "land.md": None}  # Of examples with no `level` line.
FENCE = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def command(line):
    program, *arguments = shlex.split(line)
    assert program == "levelc"
    return run(*arguments)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page):
    text, level = page.read_text(encoding="utf-8"), None

    def example(match):
        nonlocal level
        kind, name, body = match.groups()
        if name:
            write(name, body)
            if kind == "lg" and f"levelc build {name}" not in text:
                assert not compiler.build(name, "1", {}).warnings
        elif kind == "lg":
            start = "" if re.search(r"^Main\b", body, re.MULTILINE) else "\nMain -> nothing"
            level = build(body + start, SIZES.get(page.name, (14, 8)))
        elif kind == "layers":
            body = layers_of(level)
        elif kind == "above":
            body = seen_from_above(level)
        elif kind == "map":
            body = "\n".join(lines_of(level)) + "\n"
        elif kind == "sh":
            for line in body.splitlines():
                result = command(line)
                assert result.returncode == 0, result.stderr
        elif kind == "console":
            line = body.splitlines()[0]
            result = command(line.removeprefix("$ "))
            shown = result.stdout or result.stderr
            body = "".join(f"{row.rstrip()}\n" for row in (line, *shown.splitlines()))
        else:
            assert kind == "python"
            exec(body, {})
        return f"```{kind} {name}".rstrip() + f"\n{body}```"

    actual = FENCE.sub(example, text)
    if UPDATE:
        page.write_text(actual, encoding="utf-8", newline="\n")
    else:
        assert actual == text


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_shows_the_bundled_starter():
    starter = (files.GRAMMARS / "starter.lg").read_text("utf-8")
    assert starter in (ROOT / "README.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("page", "names", "form"),
    [
        ("*.md", OPERATIONS, r"(?m)^### .*\b{}\b"),
        ("*.md", FUNCTIONS, r"`{}[(`]"),
        ("land.md", [*LAYERS, *FIGURES], r"`land\.{}`"),
        ("constraints.md", INPUTS, r"(?m)^\| `{}[(`]"),
        ("requirements.md", [path.stem for path in files.CONSTRAINTS.glob("*.lp")], r"\| `{}\("),
    ],
)
def test_everything_is_in_the_reference(page, names, form):
    text = "".join(path.read_text("utf-8") for path in (ROOT / "docs").glob(page))
    assert [name for name in names if not re.search(form.format(name), text)] == []
