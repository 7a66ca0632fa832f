import json
import random
from pathlib import Path

import pytest
from conftest import run, write

import levelc
from levelc import InputError
from levelc.base import codes
from levelc.base.words import WORDS, spoken
from levelc.compile import compiler, from_code, level_reader

OWN = 'use starter\nparam rocks = 6\nparam title = "a"\nRoom -> frame(border) mirror x { times rocks Island  scatter spare (spares) }\nentity goal { name = title }\n'


def rebuilt(code, grammar=None):
    return from_code.from_code(code, grammar, routes=False)


def test_the_command_prints_a_code_that_rebuilds_the_same_file():
    printed = run(
        "build", "arena", "--seed", "la finál", "-D", "jump=4.3", "-D", "width=30", "-o", "a.json"
    ).stdout
    code = next(line.split()[1] for line in printed.splitlines() if line.startswith("code "))
    assert run("build", code, "-o", "b.json").returncode == 0
    assert Path("a.json").read_bytes() == Path("b.json").read_bytes()
    assert levelc.load("a.json").words in printed
    assert run("build", code, "--seed", "2").returncode == 2


def test_a_usual_code_is_short_and_survives_chat():
    level = compiler.build("arena", "7", {"players": "4", "height": "24"})
    assert len(level.code) <= 40
    head, _, body = level.code.rpartition("-")
    for pasted in (
        level.code.upper(),
        f" `{level.code}`.\n",
        f"{head}-{body.replace('0', 'O').replace('1', 'l')}",
    ):
        assert codes.looks_like_one(pasted) and codes.decode(pasted) == codes.decode(level.code)


def test_any_code_reads_back():
    dice = random.Random(1)
    for _ in range(300):
        values = [
            dice.choice(
                [str(dice.getrandbits(dice.randint(1, 120))), "-3", "007", "é ✓", "2.5%", "x" * 200]
            )
            for _ in range(4)
        ]
        version = f"{dice.randrange(300)}.{dice.randrange(300)}.0"
        code = codes.Code(
            "name",
            version,
            dice.randbytes(dice.choice([0, 4])),
            dice.randbytes(4),
            values[0],
            dict(enumerate(values[1:])),
        )
        assert codes.decode(codes.encode(code)) == code


def test_every_slip_of_one_character_is_caught():
    code = compiler.build("starter", "12", {}).code
    slips = {
        code[:i] + char + code[i + 1 :]
        for i in range(3, len(code))
        for char in ("", *"0123456789abcdefghjkmnpqrstuvwxyz-é")
    }
    slips |= {code[:i] + code[i + 1] + code[i] + code[i + 2 :] for i in range(3, len(code) - 1)}
    slips |= {code[:i] for i in range(3, len(code))}
    for slip in slips - {code}:
        with pytest.raises(InputError, match="typo"):
            codes.decode(slip)


def test_a_grammar_of_ones_own():
    level = compiler.build(write("My Cup.lg", OWN), "3", {"rocks": "4", "title": "a b"})
    assert rebuilt(level.code).fingerprint == level.fingerprint
    Path("My Cup.lg").unlink()
    with pytest.raises(InputError, match="name its file with --grammar"):
        rebuilt(level.code)
    assert (
        rebuilt(level.code, write("else/where.lg", OWN.replace("\n", "\r\n"))).fingerprint
        == level.fingerprint
    )


@pytest.mark.parametrize(
    "edit",
    [
        f"// A comment.\n{OWN}\n\n",
        OWN.replace("param rocks = 6", "param unused = 1\nparam rocks = 6 in 3..9"),
        f'{OWN}\ntile ice {{ solid, char = "I" }}\nlook {{ sky = "#000000" }}',
    ],
)
def test_a_code_outlasts_an_edit_that_leaves_its_level_the_same(edit):
    level = compiler.build(write("cup.lg", OWN), "3", {"rocks": "4", "title": "a b"})
    again = rebuilt(level.code, write("cup.lg", edit))
    assert (again.fingerprint, again.code) == (level.fingerprint, level.code)


@pytest.mark.parametrize(
    "line", ["movement runner(speed = 9)", "tile surface { friction = 2 }", "Island -> nothing"]
)
def test_but_not_one_that_changes_its_tiles_or_how_it_plays(line):
    level = compiler.build(write("cup.lg", OWN), "3", {"rocks": "4"})
    write("first.lg", OWN)
    with pytest.raises(InputError, match="has changed"):
        rebuilt(level.code, write("cup.lg", f"use first\n{line}"))


def test_a_code_with_a_digest_of_the_files_as_0_3_0_wrote_is_read():
    level = compiler.build(write("cup.lg", OWN), "3", {})
    digest = codes.own_files_digest(level.recipe["sources"])
    older = codes.decode(level.code)._replace(version="0.3.0", rules=digest)
    assert rebuilt(codes.encode(older)).fingerprint == level.fingerprint


def test_another_version_is_accepted_only_if_the_map_is_the_same():
    level = compiler.build("starter", "1", {})
    older = codes.decode(level.code)._replace(version="0.0.9")
    assert rebuilt(codes.encode(older)).fingerprint == level.fingerprint
    for different in (
        older._replace(fingerprint=b"abcd"),
        older._replace(name="gone"),
        older._replace(parameters={0: "99"}),
    ):
        with pytest.raises(InputError, match=r"install levelc 0\.0\.9"):
            rebuilt(codes.encode(different))


def test_an_edited_level_has_no_code():
    levelc.save(compiler.build("starter", "1", {}), "level.json")
    data = json.loads(Path("level.json").read_text("utf-8"))
    data["grid"][0][1][1] = 1
    assert level_reader.read(write("level.json", json.dumps(data)), None, {}).code is None


def test_the_words():
    assert len(set(WORDS)) == len(WORDS) == 256
    assert spoken("0001feff") == "acorn almond zipper zombie"


def test_a_parameter_that_was_renamed_is_blamed():
    level = compiler.build(write("cup.lg", OWN), "3", {"rocks": "4"})
    with pytest.raises(InputError, match="has been renamed"):
        rebuilt(level.code, write("cup.lg", OWN.replace("rocks", "stones")))
