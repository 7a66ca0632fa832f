"""Each case in errors/ is a small bad file. `//!` marks the line to blame, and gives parts of the message."""

import re
from pathlib import Path

import pytest
from conftest import build, write

from levelc import InputError, LevelcError
from levelc.compile import compiler

FOLDER = Path(__file__).parents[1] / "errors"


def cases(pattern):
    for path in sorted(FOLDER.glob(pattern)):
        for number, case in enumerate(path.read_text("utf-8").strip().split("\n\n")):
            yield pytest.param(case + "\n", id=f"{path.stem}-{number}")


def expectation(case, marker):
    ((line, text),) = [
        (n, t.split(marker)[1]) for n, t in enumerate(case.split("\n"), 1) if marker in t
    ]
    return line, [part.strip() for part in text.split(" ... ")], re.sub(f" *{marker}.*", "", case)


@pytest.mark.parametrize("case", list(cases("*.lg")))
def test_grammars(case):
    line, parts, source = expectation(case, "//!")
    source += "use platformer\n" + (
        "" if re.search("(?mi)^level", source) else "level Main size (12, 6)\n"
    )
    source += "" if re.search(r"(?mi)^Main\b", source) else "Main -> frame(border)\n"
    if parts[0].startswith("warning"):
        (message,) = compiler.build(write("case.lg", source), "1", {}).warnings
        assert f"case.lg:{line}:" in message
    else:
        with pytest.raises(LevelcError) as caught:
            compiler.build(write("case.lg", source), "1", {})
        message = str(caught.value)
        assert line in [span.line for span in caught.value.diagnostic.spans], message
    assert [part for part in parts if part not in message] == [], message


@pytest.mark.parametrize("case", list(cases("*.lp")))
def test_constraints(case):
    line, parts, source = expectation(case, "%%")
    write(
        "mine.lp",
        source + ("" if "%! req" in source else "%! requirement mine(what: cells = solid)\n"),
    )
    with pytest.raises(InputError) as caught:
        build("Main -> frame(border)\nrequire mine")
    message = str(caught.value)
    assert f"mine.lp:{line}:" in message and all(part in message for part in parts), message


def test_the_whole_form_of_a_message():
    with pytest.raises(InputError) as caught:
        build("Main -> Wing\nWing -> inset 1 Room(0)\nRoom(n) ->\tbox(4 / n, 1) surface")
    assert str(caught.value).split("\n") == [
        "error: division by zero",
        " --> test.lg:5:16",
        "5 | Room(n) -> box(4 / n, 1) surface",
        "  |                ^^^^^",
        "  = in: Main -> Wing -> Room",
    ]
