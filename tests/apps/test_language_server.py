"""The language server's answers, asked for directly. test_neovim.py goes through a real client."""

import random
import unicodedata
from pathlib import Path

import pytest
from conftest import write

from levelc import InputError
from levelc.apps.lsp import navigation
from levelc.apps.lsp.analysis import Analysis
from levelc.apps.lsp.completion import suggestions
from levelc.apps.lsp.symbols import Symbols
from levelc.apps.lsp.text import Lines, colours
from levelc.apps.lsp.workspace import Workspace
from levelc.base import files
from levelc.base.errors import Source
from levelc.compile import compiler

MINE = """use masonry
trait sticky
tile mud { solid, sticky = true, color = "#604020" }  // Slow to walk on.
entity gem is powerup { worth = 1 }
param wide = 20 in 10..30
let plan = (tall = 2, skin = mud)
level Main size (wide, 9)

// A pillar of some height.
Pillar(tall, let skin = mud) -> box bottom (1, tall) Paint
Paint -> skin
Main -> frame(border) { let box_ = plan.tall  repeat x 5 Pillar(tall = box_)  box top (1, 1) region hall nothing  later decor Tufts }
Tufts -> where(above(mud) and not hall and not sticky) put gem(worth = 2)
place 1 spawn
stage decor
require count(gem) > 0  // mud
"""


def opened(text, name="mine.lg", unsaved=None):
    """`$` marks the cursor."""
    source = Source(name, text.replace("$", ""), Path(name).resolve())
    return Analysis(source, unsaved or {}), text.find("$")


def at(before, text=MINE):
    """With the cursor just inside the end of some text."""
    assert before in text
    return opened(text.replace(before, f"{before[:-1]}${before[-1]}", 1))


def problems(text, **more):
    return [(span.line, found.message) for found, span in opened(text, **more)[0].diagnostics()]


def test_every_bundled_file_is_clean_and_each_name_is_where_it_is_said_to_be():
    for path in (path for path in files.bundled_files() if path.suffix == ".lg"):
        analysis = Analysis(files.read_source(path, path.name), {})
        assert [
            str(found) for found, _ in analysis.diagnostics() if found.severity == "error"
        ] == []
        for symbol, span, _ in Symbols(analysis.checked).within(analysis.parsed):
            assert span.text.strip('"') == symbol.name, span


def test_several_errors_show_at_once_each_on_its_line():
    text = MINE.replace("Paint -> skin", "Paint -> skn").replace("count(gem)", "cuont(gem)")
    text = text.replace("(tall = box_)", "(tal = box_)") + "block B\n  | # q |\ntile t { soild }"
    assert sorted(line for line, _ in problems(text)) == [11, 12, 16, 18, 19]


def test_a_half_typed_line_is_the_only_error_and_hides_no_other_syntax_error():
    text = MINE.replace("Paint -> skin", "Paint -> box(").replace("place 1 spawn", "place 1")
    assert problems(text) == [(11, "this `(` is never closed"), (14, "this line ends too soon")]


def test_warnings_and_faults_in_a_library_are_shown():
    assert problems(MINE + "Idle -> nothing") == [(17, "the rule `Idle` is never used")]
    write("parts.lg", "Part -> nosuch")
    assert problems("use platformer\nuse parts") == [(2, "unknown operation or tile `nosuch`")]
    assert (
        problems("use parts\nMain -> Hut", unsaved={Path("parts.lg").resolve(): "Hut -> air"}) == []
    )


def test_a_library_that_needs_its_users_names_is_checked_as_part_of_the_user():
    library = "Hut -> box(tall, 1) surface  Roof"
    write("parts/huts.lg", library)
    assert len(problems(library, name="parts/huts.lg")) == 3
    write(
        "town.lg",
        'use platformer\nuse "parts/huts"\nlet tall = 2\nlevel Hut size (9, 9)\nOops -> nosuch',
    )
    assert problems(library, name="parts/huts.lg") == [(1, "unknown rule or block `Roof`")]
    (span,) = navigation.definitions(*opened(library.replace("tall", "ta$ll"), "parts/huts.lg"))
    assert (span.source.name, span.line) == ("town.lg", 3)


def test_misspelt_fields_and_colours_are_found():
    text = MINE.replace("plan.tall", "plan.tal").replace("#604020", "#60402")
    assert sorted(
        line for line, _ in problems(text + "Paint2(it) -> it.skn  it.skin  box(size.x, 1) mud")
    ) == [3, 12, 17]


def test_nothing_in_the_grammar_is_run():
    text = 'let a = 1 / 0\nlevel Main from "missing.txt"\nMain -> times a refuse("ran") Main'
    assert problems(text) == []


@pytest.mark.parametrize(
    ("typed", "wanted", "unwanted"),
    [
        ("ti$", "tile require Rigging", "box"),
        ("use $", "arena platformer", "box"),
        ("New -> $", "box Pillar mud Rigging masses", "noise fair"),
        ("New -> box $", "left middle", "sides"),
        ("New -> box left $", "top", "right"),
        ("New -> spot bottom (3, 2, g$", "gap noise wide", "box"),
        ("New -> scatter(masses, times = 2, $", "until", "times"),
        ("New(deep) -> let n = 3  times($", "deep n count", "box"),
        ("New -> let n = $", "pick wide", "box"),
        ("New -> frame(Pillar($", "tall skin", "thickness"),
        ("New -> where(noise(8, $", "octaves tall", "cells"),
        ("New -> put gem($", "worth team", "color"),
        ("New -> box(plan.$", "tall skin", "wide"),
        ("New(house) -> box(house.$", "tall skin", "wide"),
        ("require count(enemy($", "gem spawn", "Pillar noise"),
        ("New -> later $", "decor", "layout"),
        ("New -> settle($", "reachable otherwise", "box"),
        ("require $", "fair time", "box"),
        ("require fair($", "within head_start gem", "_players"),
        ("movement runner($", "jump dash", "diagonal"),
        ("place 2 $", "gem spawn", "apart"),
        ("place 2 gem $", "on apart mirrored", "box"),
        ("tile ice { solid, $", "sticky color outline", "box"),
        ("look { $", "sky", "color"),
        ("New -> box // $", "", "box left"),
        ('let s = "a$', "", "pick"),
    ],
)
def test_completion(typed, wanted, unwanted):
    names = {suggestion.entry.name for suggestion in suggestions(*opened(MINE + typed))}
    assert {*wanted.split()} <= names
    assert not names & {*unwanted.split()}


@pytest.mark.parametrize(
    ("before", "said"),
    [
        ("repeat", "Cuts the scope into pieces"),
        ("where(above", "one cell above"),
        ("require count", "How many cells are selected"),
        ("place", "choose cells for some entities"),
        ("5 Pillar", "A pillar of some height."),
        ("above(mud", "Slow to walk on."),
        ("(1, tall", "An argument of `Pillar`"),
        ("frame(border", "From `platformer.lg`"),
        ("use masonry", "use masonry"),
        ("repeat x 5 Pillar(tall = box_", "let box_ = plan.tall"),
    ],
)
def test_hover(before, said):
    assert said in navigation.hover(*at(before)).markdown


def test_hover_and_definitions_work_in_a_half_typed_rule():
    assert "free box" in navigation.hover(*opened(MINE + "New -> Pillar spo$t(3,")).about
    assert [s.line for s in navigation.definitions(*opened(MINE + "New -> Pil$lar spot(3,"))] == [
        10
    ]


@pytest.mark.parametrize(
    ("before", "file", "line"),
    [
        ("5 Pillar", "mine.lg", "Pillar(tall, let skin = mud) ->"),
        ("Paint -> skin", "mine.lg", "Pillar(tall, let skin = mud) ->"),
        ("not hall", "mine.lg", "Main -> frame"),
        ("later decor", "mine.lg", "stage decor"),
        ("frame(border", "platformer.lg", "tile border"),
        ("solid", "core.lg", "trait solid"),
        ("require count", "count.lp", "% How many"),
    ],
)
def test_definitions(before, file, line):
    (span,) = navigation.definitions(*at(before))
    assert span.source.name == file
    assert span.source.span_of_line(span.line).text.startswith(line)


def renamed(text, before, new):
    for span in sorted(navigation.renamed(*at(before, text), new, ()), key=lambda s: -s.start):
        text = text[: span.start] + new + text[span.end :]
    return text


@pytest.mark.parametrize(
    ("before", "new", "times"),
    [
        ("tile mud", "clay", 4),
        ("Pillar(tall", "high", 3),
        ("Paint -> skin", "coat", 2),
        ("trait sticky", "gluey", 3),
        ("region hall", "nave", 2),
        ("stage decor", "trim", 2),
        ("entity gem", "jewel", 3),
        ("Paint", "Daub", 2),
    ],
)
def test_a_renamed_grammar_builds_the_same_shapes(before, new, times):
    text = renamed(MINE, before, new)
    assert text.count(new) == times
    old, now = (compiler.build(write("mine.lg", each), "1", {}) for each in (MINE, text))
    assert (old.grid == now.grid).all() and len(old.entities) == len(now.entities)


def test_a_name_that_is_also_an_operation_or_a_word_is_renamed_only_where_it_is_the_users():
    text = "use platformer\nlet box = 2\nlet left = 1\nMain -> box left (box, left) surface"
    assert renamed(text, "let box", "n").endswith("box left (n, left) surface")
    assert renamed(text, "let left", "n").endswith("box left (box, n) surface")


@pytest.mark.parametrize(
    ("before", "new", "why"),
    [
        ("frame(border", "edge", "bundled"),
        ("repeat", "again", "only the names"),
        ("tile mud", "Mud", "small letter"),
        ("tile mud", "if", "no keyword"),
        ("tile mud", "gem", "already a name"),
        ("tile mud", "tall", "already a name"),
    ],
)
def test_a_rename_that_would_break_something_is_refused(before, new, why):
    with pytest.raises(InputError, match=why):
        renamed(MINE, before, new)


def test_a_rename_waits_for_a_half_typed_line():
    with pytest.raises(InputError, match="mend the errors"):
        renamed(MINE + "New -> mud (", "tile mud", "clay")


def test_references_reach_the_grammars_that_use_a_library_and_no_others():
    workspace, library = Workspace(), "use platformer\nHut -> surface"
    write("user.lg", 'use "parts/huts"\nMain -> Hut Hut')
    write("stranger.lg", "Hut -> air\nMain -> Hut")
    workspace.set("huts", Path(write("parts/huts.lg", library)), library)
    analysis = workspace.analysis("huts")
    symbol = navigation.symbol_at(analysis, library.index("Hut")).symbol
    found = navigation.references(analysis, symbol, workspace.neighbours("huts", Path.cwd(), "Hut"))
    assert sorted(each.span.source.path.name for each in found) == ["huts.lg", "user.lg", "user.lg"]


def test_positions_are_the_editors_whatever_the_line_ends_and_accents():
    typed = "\ufeff" + unicodedata.normalize(
        "NFD", 'let é = "😀é" + nosuch\r\nlet b = é + oops\r\n'
    )
    lines = Lines(typed)
    for _, span in Analysis(Source("a.lg", lines.text), {}).diagnostics():
        (row, start), (_, end) = lines.position(span.start), lines.position(span.end)
        assert lines.typed[row][start:end] == span.text == ("nosuch", "oops")[row]
        assert lines.offset(row, start) == span.start
    assert row == 1


def test_colours_are_found_in_texts_but_not_in_comments():
    found = colours(Source("", 'let a = ("#102030", "#10203040", "#12") // "#ffffff"'))
    assert [span.text for span in found] == ["#102030", "#10203040"]


@pytest.mark.parametrize("seed", range(3))
def test_no_state_of_typing_raises(seed):
    dice = random.Random(seed)
    whole = dice.choice([MINE, MINE, (files.GRAMMARS / "starter.lg").read_text("utf-8")])
    for _ in range(120):
        cursor = dice.randrange(len(whole))
        gone = dice.choice([0, 1, 3, whole[cursor:].find("\n"), len(whole)])
        typed = dice.choice(
            ["", "", "(", ")", "{", '"', ".", "|", "\n", " = ", "use ", "->", "\0", "é"]
        )
        analysis, offset = opened(f"{whole[:cursor]}{typed}${whole[cursor + gone :]}")
        assert all(
            0 <= s.start <= s.end <= len(analysis.source.text) for _, s in analysis.diagnostics()
        )
        suggestions(analysis, offset)
        navigation.hover(analysis, offset)
        navigation.definitions(analysis, offset)
