"""Every example in the README and the manual is run, page by page, in one folder for each page."""

import re
import shlex
import shutil
from contextlib import ExitStack
from pathlib import Path
from subprocess import CompletedProcess

import numpy as np
import pytest
from conftest import UPDATE, build, layers_of, run, seen_from_above, write
from PIL import Image
from support.studios import studio, until, watching

from levelc.base import files
from levelc.compile import compiler
from levelc.expand.operations import OPERATIONS
from levelc.export.formats.text_file import lines_of
from levelc.export.pictures.picture import picture
from levelc.land.layers import FIGURES, LAYERS
from levelc.language.builtins.functions import FUNCTIONS
from levelc.language.loader import find_grammar
from levelc.solve.facts import INPUTS

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
TOWN_PAGE = ROOT / "docs" / "guides" / "settlement.md"
SIZES = {"operations.md": (14, 5), "land.md": None}  # Of examples with no `level` line.
FENCE = r"^```(\w+) ?(\S*)\n(.*?)^```$"
PICTURE = r"^!\[[\w, ]*\]\((\.\./pictures/\w+\.png)\)$"  # Of the example before it.
EXAMPLE = re.compile(f"{FENCE}|{PICTURE}", re.MULTILINE | re.DOTALL)


@pytest.fixture
def command():
    """One that runs until Ctrl-C is left running, once it is ready, to the end of the page."""

    def start(line):
        program, *arguments = shlex.split(line, comments=True)
        assert program == "levelc"
        if arguments[0] in ("studio", "serve"):
            pytest.importorskip("uvicorn")
            stack.enter_context(studio(*arguments[1:], verb=arguments[0]))
        elif "--watch" in arguments:
            stack.enter_context(watching(*arguments[1:]))
            until(lambda: "watching" in Path("log").read_text("utf-8"))
            assert "error" not in Path("log").read_text("utf-8")
        else:
            return run(*arguments)
        return CompletedProcess(arguments, 0)

    with ExitStack() as stack:
        yield start


def check_picture(path, level):
    scale = 1 if level.size[0] > 24 or level.size[2] > 20 else 3 if level.size[0] < 10 else 2
    if level.heights is not None:
        scale = 320 // level.size[0]
    image = picture(level, scale=scale, view="sw" if level.base else None)
    if UPDATE:
        path.parent.mkdir(exist_ok=True)
        image.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=2).save(path, optimize=True)
    with Image.open(path) as saved:  # Its palette has only 256 colours.
        assert saved.size == image.size
        assert abs(np.asarray(saved.convert("RGB"), int) - np.asarray(image)).max() < 32, path.name


def check_examples(page, command):
    text, level, unbuilt = page.read_text(encoding="utf-8"), None, None

    def example(match):
        nonlocal level, unbuilt
        kind, name, body, image = match.groups()
        if image:
            check_picture(page.parent / image, level or compiler.build(unbuilt, "1", {}))
            return match[0]
        if name:
            write(name, body)
            level, unbuilt = (None, name) if kind == "lg" else (level, unbuilt)
            if kind == "lg" and f"levelc build {name}" not in text:
                level = compiler.build(name, "1", {})
                assert not level.warnings
        elif kind == "lg":
            start = "" if re.search(r"^Main\b", body, re.MULTILINE) else "\nMain -> nothing"
            level = build(body + start, SIZES.get(page.name, (14, 8)))
        elif kind == "lua":
            return match[0]  # test_neovim.py runs it.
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
            shown = result.stdout + result.stderr * bool(result.returncode or not result.stdout)
            body = "".join(f"{row.rstrip()}\n" for row in (line, *shown.splitlines()))
        else:
            assert kind == "python"
            exec(body, {})
        return f"```{kind} {name}".rstrip() + f"\n{body}```"

    actual = EXAMPLE.sub(example, text)
    if UPDATE:
        page.write_text(actual, encoding="utf-8", newline="\n")
    else:
        assert actual == text


@pytest.mark.parametrize("page", [p for p in PAGES if p != TOWN_PAGE], ids=lambda page: page.name)
def test_examples(page, command):
    for folder in re.findall(r"folder\s+`(samples/\w+)`", page.read_text("utf-8")):
        shutil.copytree(ROOT / folder, ".", dirs_exist_ok=True)
    check_examples(page, command)


def test_the_town_examples_and_that_a_copy_of_settlement_builds_without_warnings(command):
    """One town serves both, as a file is taken before the bundled grammar of the same name."""
    Path("settlement").write_bytes((files.GRAMMARS / "settlement.lg").read_bytes())
    assert not files.is_bundled(find_grammar("settlement").path)
    results = []

    def recorded(line):
        results.append(command(line))
        return results[-1]

    check_examples(TOWN_PAGE, recorded)
    [town] = [result for result in results if result.args[:2] == ("build", "settlement")]
    assert "warning" not in town.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_each_operation_has_an_example_with_its_picture():
    text = "".join(page.read_text("utf-8") for page in PAGES)
    shown = {
        name
        for heading, body in re.findall(r"(?ms)^### (.*?)\n(.*?)(?=^##+ [A-Za-z]|\Z)", text)
        if (example := re.search(r"(?s)```lg(.*?)```.*\]\(\.\./pictures/", body))
        for name in re.findall(r"\w+", heading)
        if re.search(rf"\b{name}\b", example[1])
    }
    assert OPERATIONS.keys() - shown == set()


def test_the_readme_shows_the_bundled_starter():
    starter = (files.GRAMMARS / "starter.lg").read_text("utf-8")
    assert starter in (ROOT / "README.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("page", "names", "form"),
    [
        ("*.md", FUNCTIONS, r"`{}[(`]"),
        ("land.md", [*LAYERS, *FIGURES], r"`land\.{}`"),
        ("constraints.md", INPUTS, r"(?m)^\| `{}[(`]"),
        ("requirements.md", [path.stem for path in files.CONSTRAINTS.glob("*.lp")], r"\| `{}\("),
    ],
)
def test_everything_is_in_the_reference(page, names, form):
    text = "".join(
        path.read_text("utf-8") for path in (ROOT / "docs").rglob(page) if path.name != "names.md"
    )
    assert [name for name in names if not re.search(form.format(name), text)] == []
