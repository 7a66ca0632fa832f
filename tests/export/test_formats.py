import json
import random
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from conftest import build, check, write
from PIL import Image

import levelc
from levelc import InputError
from levelc.compile import compiler, level_reader
from levelc.export.formats import OVERLAYS, json_file
from levelc.export.formats.text_file import lines_of
from levelc.sources import level_json

SAVED = sorted((Path(__file__).parents[1] / "saved").glob("*.json"))


def read(path):
    return level_reader.read(str(path), None, {})


@pytest.mark.parametrize("grammar", ["king", "tower"])
def test_json_holds_the_whole_level(grammar):
    level = compiler.build(grammar, "2", {}, routes=True)
    levelc.save(level, "first.json")
    schema = json.loads(level_json.SCHEMA.read_text("utf-8"))
    jsonschema.validate(json.loads(Path("first.json").read_text("utf-8")), schema)
    loaded = read("first.json")
    levelc.save(compiler.check(loaded), "second.json")
    assert Path("first.json").read_bytes() == Path("second.json").read_bytes()
    assert levelc.render(loaded).tobytes() == levelc.render(level).tobytes()


@pytest.mark.parametrize("path", SAVED, ids=lambda path: path.name)
def test_levels_saved_by_released_versions_open_whole(path):
    stored, level = json.loads(path.read_text("utf-8")), read(path)
    report = stored["report"]
    # Up to 0.3.0, what hadn't been judged was called ok.
    for verdict in report["requirements"].values():
        if not verdict["judged"]:
            verdict |= {"ok": False, "missing": "something was empty", "skipped": True}
    report["ok"] = any(verdict["judged"] for verdict in report["requirements"].values())
    assert json.loads(json.dumps(json_file.to_json(level))) == stored
    checked = compiler.check(level).report.requirements
    for name, verdict in report["requirements"].items():
        assert bool(checked[name].violations) == bool(verdict["violations"])


def test_an_old_level_gets_the_verdicts_of_today():
    """Its lines lack arguments that their files have gained. One player starts beside a pit."""
    level = read(SAVED[0].parent / "lines-0.3.0" / "level.json")
    checked = compiler.check(level).report.requirements
    assert level.report.requirements["fair"].ok and len(checked) == 18
    assert [name for name, verdict in checked.items() if verdict.fails] == ["fair"]
    assert [violation.reason for violation in checked["fair"].violations] == ["hazard"]


def test_damaged_json_gets_a_message():
    original, dice, refused = SAVED[0].read_text("utf-8"), random.Random(1), 0
    for _ in range(50):
        parent = data = json.loads(original)
        key = dice.choice(list(data))
        while isinstance(parent[key], dict | list) and parent[key] and dice.random() < 0.85:
            parent = parent[key]
            key = dice.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
        parent[key] = dice.choice([None, -1, 9999, 1.5, "text", [], {}, ["and"], True])
        try:
            levelc.render(
                compiler.check(read(write("damaged.json", json.dumps(data)))), OVERLAYS, 1
            )
        except InputError:
            refused += 1
    assert refused > 30


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format": ', "not valid JSON"),
        ("[]", "not a levelc level"),
        ('{"format": "levelc/9"}', "newer levelc"),
    ],
)
def test_other_json(text, message):
    with pytest.raises(InputError, match=message):
        read(write("other.json", text))


def test_the_fingerprint_is_of_the_content_alone():
    def fingerprint(text):
        return build(text).fingerprint

    plain = fingerprint("Main -> frame(surface)")
    assert (
        fingerprint('tile ice\ntile surface { color = "#000000" }\nMain -> surface inset 1 air')
        == plain
    )
    others = ("frame(border)", "frame(surface) put(goal)", "frame(surface) region room")
    assert len({plain, *(fingerprint(f"Main -> {steps}") for steps in others)}) == 4


def test_users_text_stays_text():
    name = "</b> \\ \u00e9 ' {0}"
    levelc.save(build(f'entity goal {{ name = "{name}" }}\nMain -> put(goal)'), "level.json")
    assert json.loads(Path("level.json").read_text("utf-8"))["entities"][0]["properties"] == {
        "name": name
    }


MAP = ["X.S=HP.G^#X", "XXXXXXXXXXX"]


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(MAP),
        "\ufeff" + "\r\n".join(MAP) + "\r\n\r\n",
        "\n\t" + "  \n\t".join(MAP),
        "\n".join(MAP).lower(),
    ],
)
def test_text_maps_as_people_save_them(text):
    Path("map.txt").write_bytes(text.encode())
    assert lines_of(read("map.txt")) == MAP


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"###\n##\n", "2 wide, but others are 3"),
        (b"# #\n###\n", "`.` for air"),
        (b"###\n\n###\n", "empty line"),
        (b"#?#\n", "stands for no tile"),
        (b" \n", "is empty"),
        ("###".encode("utf-16"), "not UTF-8"),
        (b"#" * 3000, "past the limit"),
    ],
)
def test_bad_text_maps(data, message):
    Path("map.txt").write_bytes(data)
    with pytest.raises(InputError, match=message):
        read("map.txt")


def changed_cells(level, overlay):
    plain, drawn = (np.array(levelc.render(level, names)) for names in ((), (overlay,)))
    rows, columns = np.nonzero((plain != drawn).any(axis=2))
    return {
        (x, level.size[1] - 1 - y)
        for x, y in zip((columns // 32).tolist(), (rows // 32).tolist(), strict=True)
    }


def test_every_violation_is_marked():
    level = check(
        "............\n..P.........\n.###........\n"
        + "............\n" * 4
        + "S..........S\n"
        + "#######..###\n" * 4
        + "############"
    )
    violations = [v for verdict in level.report.requirements.values() for v in verdict.violations]
    assert len(violations) >= 3
    assert {at[:2] for violation in violations for at in violation.cells} <= changed_cells(
        level, "violations"
    )


def test_overlays():
    level = compiler.build("king", "2", {})
    spawns = {at[:2] for at in level.spawns}
    crown = next(entity.at[:2] for entity in level.entities if entity.kind == "crown")
    for overlay in ("routes", "territory", "regions"):
        assert {*spawns, crown} <= changed_cells(level, overlay)
    assert not changed_cells(level, "violations")
    repaired = build("Main -> box middle (2, 1) spare surface\nrequire count(solid) > 0")
    assert {(6, 2), (7, 2)} <= changed_cells(repaired, "repairs")


def test_the_grammar_decides_the_picture():
    level = build(
        """
        look { sky = "#000080", shadow = "#00000000" }
        art Line with "q" = "#ff0000"
          | q q q q q q q q q q q q q q q q |
        tile plain { solid, color = "#00ff00", top = Line }
        Main -> box bottom (100%, 2) plain
        """,
        (1, 3),
    )
    levelc.save(level, "level.png", scale=1)
    with Image.open("level.png") as image:
        assert image.size == (16, 48) and not image.info
        assert [image.getpixel((8, y)) for y in (8, 16, 17, 32)] == [
            (0, 0, 128),
            (255, 0, 0),
            (0, 255, 0),
            (0, 255, 0),
        ]


def test_a_level_does_not_tell_where_its_grammar_lay(tmp_path):
    source = "use starter\nRoom -> frame(border) optional box(2, 1) surface\nplace 0 powerup\nrequire fair if false"
    paths = (write("g.lg", source), str(tmp_path / write("deep/down/g.lg", source)))
    near, far = (json_file.to_json(compiler.build(path, "1", {})) for path in paths)
    assert near == far and near["report"]["decisions"]
