import hashlib
import itertools
import json
import os
import random
import shutil
import sys
import textwrap
from copy import deepcopy
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from conftest import as_saved, run, write
from judges import exhaustive, races
from PIL import Image
from support.physics_trials import touches_at_its_end
from support.rooms import ROOM

import levelc
from levelc import InputError, Unsatisfied, tournament
from levelc.algorithms.grid import cell_at
from levelc.base.snapshot import canonical
from levelc.query.races import Races
from levelc.query.world import World
from levelc.tournament import audit, choice, composition, derivation
from levelc.tournament.assessment import _rotation, assess_seed

OWN = ROOM + 'use "parts/extra"\nrequire lofty(spawn)\n'
NASTY = '<script>alert(1)</script> & "e"'
SECRET_SEED = "our secret seed"


def own_grammar():
    write("parts/extra.lg", "measure rungs = count(ladder)")
    write("lofty.lp", "%! requirement lofty(what: cells)\n:- what(_,0).")
    return write("cup.lg", OWN)


@pytest.fixture(scope="module")
def event(tmp_path_factory):
    """A committed and drawn pool, whose grammar has since been deleted."""
    folder, before = tmp_path_factory.mktemp("event"), os.getcwd()
    os.chdir(folder)
    tournament.commit(
        own_grammar(),
        "secret.json",
        "public.json",
        2,
        SECRET_SEED,
        bands={"rungs": "0..40"},
        reserve=1,
        contributors=["Reds", "<Blues>"],
        beacon="a lottery",
    )
    os.remove("cup.lg")
    tournament.draw("secret.json", "pool", {"reds": NASTY, "<Blues>": ""}, "3 11 19")
    os.chdir(before)
    return folder


@pytest.fixture
def drawn(event):
    shutil.copytree(event, ".", dirs_exist_ok=True)


@pytest.fixture(scope="module")
def compose_once():
    """Most tampering leaves the derivation as it was, so the audits can share its result."""
    known = {}

    def shared(snapshot, inputs, seed, salt, effort):
        if (key := canonical([snapshot, inputs, seed, salt])) not in known:
            known[key] = composition.compose(snapshot, inputs, seed, salt, effort)
        return deepcopy(known[key])

    return shared


@pytest.fixture
def revealed(drawn, compose_once, monkeypatch):
    monkeypatch.setattr(audit, "compose", compose_once)
    tournament.reveal("pool", "secret.json")


def edit(path, change):
    data = json.loads(Path(path).read_text("utf-8"))
    change(data)
    Path(path).write_text(json.dumps(data), "utf-8")


def manifest(folder="pool"):
    return json.loads(Path(folder, "manifest.json").read_text("utf-8"))


def contents(folder):
    return {
        path.relative_to(folder): path.read_bytes()
        for path in Path(folder).rglob("*")
        if path.is_file()
    }


def test_a_pool_is_fair_in_style_and_the_same_for_any_jobs():
    for jobs in (1, 2):
        assert (
            run(
                "pool",
                "make",
                "starter",
                "--count=2",
                "--reserve=0",
                "--seed=5",
                "--band",
                "density=28%..32%",
                "--jobs",
                jobs,
                "-o",
                f"p{jobs}",
            ).returncode
            == 0
        )
    assert contents("p1") == contents("p2") and sorted(os.listdir()) == ["p1", "p2"]
    for entry in manifest("p1")["maps"]:
        level = levelc.check(f"p1/maps/{entry['number']:02}.json", routes=True)
        assert level.report.requirements["fair"].ok and level.fingerprint == entry["fingerprint"]
        assert 0.28 <= level.setting.having("solid")[level.grid].mean() < 0.321
        assert levelc.from_code(entry["code"]).fingerprint == level.fingerprint
        judged = races.first_touches(as_saved(level), None) if exhaustive.available else {}
        for spawn, player in zip(entry["spawns"], level.report.players, strict=True):
            assert min(spawn["to_powerups"]) == player.nearest_powerup
            if touched := judged.get(tuple(spawn["at"][:2])):
                for frames, at in zip(spawn["to_powerups"], entry["powerups"], strict=True):
                    assert frames - touched[tuple(at[:2])] <= 2 + frames // 50
                    if frames < touched[tuple(at[:2])]:
                        # Among ladders the judge merges states, so it may be late. It must then
                        # accept levelc's quicker route.
                        ends = (cell_at(tuple(cell), level.size) for cell in (spawn["at"], at))
                        route = Races(World.of(level)).route(*ends)
                        assert races.has_ladders(as_saved(level)) and route.frames == frames
                        assert touches_at_its_end(level, as_saved(level), route)
        assert entry["verdicts"] == {"1v1": [[1, 2]], "teams": [], "free_for_all": True}
    assert run("pool", "verify", "p1").returncode == 0
    assert "won't be overwritten" in run("pool", "make", "starter", "-o", "p1").stderr


def test_the_figures_of_a_spawn():
    grammar = """
        use platformer
        level M size (21, 8)
        M -> frame(border) mirror x { box left bottom (2, 2) surface  box top (1, 1) surface
                                      box left (1, 100%) put bottom (spawn)  box right (3, 100%) put left bottom (powerup) }
        require fair
    """
    (entry,) = tournament.make(write("g.lg", grammar), "pool", 1, reserve=0)["maps"]
    spawn = entry["spawns"][0]
    assert (spawn["at"], spawn["height"], spawn["exits"]) == ([1, 3, 0], 3, 1)
    assert (
        spawn["to_powerups"][0]
        < spawn["to_centre"]
        < spawn["to_powerups"][1]
        < spawn["nearest_opponent"]
    )
    assert spawn["exposure"] == round(15 / 19, 3)  # The step hides the four cells at its foot.


def test_nothing_published_gives_away_the_seed_or_the_reserve(drawn):
    kept, published = (
        json.loads(Path("secret.json").read_text("utf-8")),
        contents("pool") | {"c": Path("public.json").read_bytes()},
    )
    reserve = tournament.veto("pool", 1, "secret.json")["maps"][-1]
    hidden = [
        SECRET_SEED,
        kept["salt"],
        *(reserve[key] for key in ("seed", "code", "fingerprint", "words")),
    ]
    assert not [
        (path, word) for path, data in published.items() for word in hidden if word.encode() in data
    ]
    assert SECRET_SEED not in str(contents("pool"))
    for path in Path("pool").rglob("*.png"):
        with Image.open(path) as image:
            image.load()
            assert not image.info
    assert sys.platform == "win32" or Path("secret.json").stat().st_mode & 0o077 == 0


def test_an_event_from_veto_to_audit(drawn):
    early = tournament.verify("pool")
    assert early.ok and any("not revealed" in line for line in early.unchecked)
    assert (
        tournament.verify("pool", "public.json").unchecked[0] == "that the commitment fits the seed"
    )
    with pytest.raises(InputError, match="still secret"):
        tournament.veto("pool", 2)
    assert run("pool", "veto", "pool", "2", "--secret", "secret.json").returncode == 0
    assert [(m["number"], m["vetoed"], m["replaces"]) for m in manifest()["maps"]] == [
        (1, False, None),
        (2, True, None),
        (3, False, 2),
    ]
    with pytest.raises(InputError, match="used up"):
        tournament.veto("pool", 1, "secret.json")
    assert run("pool", "map", "pool", "3", "-o", "match.json").returncode == 0
    assert Path("match.json").read_bytes() == Path("pool/maps/03.json").read_bytes()
    tournament.reveal("pool", "secret.json")
    final = tournament.verify(
        "pool",
        json.loads(Path("public.json").read_text("utf-8"))["commitment"].upper(),
        {"Reds": NASTY, "<Blues>": ""},
        "3  11 19",
    )
    assert final.ok and final.unchecked == ["that these maps really were vetoed, in this order: 2"]
    assert not tournament.verify("pool", "public.json", beacon_value="3 11 l9").ok
    assert run("pool", "map", "pool", "2").stderr.startswith("warning: map 2 was vetoed")


def another_sheet():
    shutil.copy("pool/maps/01.png", "pool/contact-sheet.png")
    forged = hashlib.sha256(Path("pool/contact-sheet.png").read_bytes()).hexdigest()
    edit("pool/manifest.json", lambda m: m.update(contact_sheet=forged))


def one_tile(level):
    row = level["grid"][0][1]
    row[3] = 0 if row[3] else 1


def test_the_command_names_a_map_altered_by_one_tile(revealed):
    edit("pool/maps/02.json", one_tile)
    result = run("pool", "verify", "pool")
    assert result.returncode == 1 and "map 2" in result.stdout and "map 1" not in result.stdout


@pytest.mark.parametrize(
    "tamper",
    [
        lambda: edit(
            "pool/maps/01.json", lambda level: level["movement"]["constants"].update(launch=12000)
        ),
        lambda: edit("pool/maps/01.json", lambda level: level.update(requirements=[])),
        lambda: edit("pool/manifest.json", lambda m: m["maps"][0]["spawns"][0].update(exits=99)),
        lambda: os.remove("pool/maps/01.json"),
        lambda: shutil.copy("pool/maps/02.png", "pool/maps/01.png"),
        lambda: write("pool/maps/01.png", "no picture"),
    ],
)
@pytest.mark.parametrize("stage", ["drawn", "revealed"])
def test_other_changes_to_a_map(tamper, stage, request):
    request.getfixturevalue(stage)
    tamper()
    assert tournament.verify("pool").altered == [1]


def test_a_map_swapped_for_another_candidate_with_all_its_records(revealed):
    shutil.copytree("pool", "other")
    better = tournament.veto("other", 1)["maps"][-1] | {"number": 1, "replaces": None}
    edit("pool/manifest.json", lambda m: m["maps"].__setitem__(0, better))
    for suffix in ("json", "png"):
        shutil.copy(f"other/maps/03.{suffix}", f"pool/maps/01.{suffix}")
    assert tournament.verify("pool").problems == [
        "map 1 (maps/01.json): it is not the map that the derivation gives"
    ]


@pytest.mark.parametrize(
    ("tamper", "problem"),
    [
        (
            lambda: edit("pool/manifest.json", lambda m: m.update(seed="another")),
            "don't give the commitment",
        ),
        (
            lambda: edit("pool/manifest.json", lambda m: m.update(commitment=None)),
            "not the pool that was committed to",
        ),
        (
            lambda: edit("pool/manifest.json", lambda m: m.update(beacon_value="4")),
            "seed doesn't follow",
        ),
        (
            lambda: edit("pool/manifest.json", lambda m: m["plan"].update(bands={})),
            "not the pool that was committed to",
        ),
        (lambda: edit("pool/manifest.json", lambda m: m["maps"].pop()), "should list maps 1 to 2"),
        (
            lambda: edit(
                "pool/manifest.json", lambda m: m["plan"]["files"].update({"../../secret.json": ""})
            ),
            "can't be the name",
        ),
        (lambda: write("pool/grammar/lofty.lp", "% gone"), "grammar/lofty.lp was altered"),
        (lambda: shutil.copy("pool/maps/01.json", "pool/maps/03.json"), "no part of the pool"),
        (another_sheet, "contact-sheet.png was altered"),
        (
            lambda: write(
                "pool/maps/01.json",
                '{"grid": [], ' + Path("pool/maps/01.json").read_text("utf-8")[1:],
            ),
            "appears twice",
        ),
        (lambda: write("pool/report.html", "all fair"), "report.html was altered"),
        (lambda: write("pool/contact-sheet.png", ""), "contact-sheet.png was altered"),
    ],
)
def test_changes_to_the_rest(tamper, problem, revealed):
    tamper()
    assert problem in "\n".join(tournament.verify("pool", "public.json").problems)


def test_a_pool_resaved_on_windows_still_verifies(revealed):
    for path, data in contents("pool").items():
        if path.suffix != ".png":
            Path("pool", path).write_bytes(
                b"\xef\xbb\xbf" * (path.suffix != ".html") + data.replace(b"\n", b"\r\n")
            )
    assert tournament.verify("pool", "public.json").ok


@pytest.mark.parametrize(
    "saved",
    sorted((Path(__file__).parents[1] / "saved").glob("pool-*")),
    ids=lambda path: path.name,
)
def test_pools_from_other_versions_open(saved, monkeypatch):
    monkeypatch.setattr(audit, "VERSION", "99.0.0")
    shutil.copytree(saved, "pool")
    found = tournament.verify("pool")
    assert found.ok and "the derivation: that needs levelc" in found.unchecked[-1]
    edit("pool/maps/01.json", one_tile)
    assert tournament.verify("pool").altered == [1]


def test_everything_committed_to_changes_the_commitment_and_the_maps(drawn):
    plan, values = manifest()["plan"], {"Reds": "a", "<Blues>": "b"}
    usual = {"plan": plan, "seed": "s", "salt": "00"}
    changed = [usual, usual | {"seed": "t"}, usual | {"salt": "01"}]
    changed += [
        usual | {"plan": plan | {key: list(reversed(plan[key])) if key == "contributors" else 7}}
        for key in plan
    ]
    assert len({derivation.commitment(**given) for given in changed}) == len(changed)
    keys = [
        derivation.pool_key(**given, contributions=values, beacon_value="x y") for given in changed
    ]
    keys += [
        derivation.pool_key(**usual, contributions=c, beacon_value=b)
        for c, b in ((values, "z"), ({"Reds": "ab", "<Blues>": ""}, "x y"))
    ]
    assert len(set(keys)) == len(keys)
    assert (
        derivation.pool_key(
            **usual, contributions={"Reds": " A", "<Blues>": "b\n"}, beacon_value="X  Y"
        )
        == keys[0]
    )


@pytest.mark.parametrize(
    ("contributions", "beacon", "message"),
    [
        ({"Reds": "a"}, "1", "contribution of `<Blues>` is missing"),
        ({"Reds": "a", "<Blues>": "b", "Greens": "c"}, "1", "not committed to"),
        ({"Reds": "a", "<Blues>": "b"}, " ", "public value is missing"),
        ({"Reds": "a", "<Blues>": "b"}, "1\ufe0f", "not plain ASCII"),
        ({"Reds": "\u0430", "<Blues>": "b"}, "1", "from reds is not plain ASCII"),
    ],
)
def test_a_draw_takes_just_what_was_committed_to(contributions, beacon, message, drawn):
    with pytest.raises(InputError, match=message):
        tournament.draw("secret.json", "again", contributions, beacon)


def test_a_secret_is_never_overwritten_and_must_be_the_right_one(drawn):
    with pytest.raises(InputError, match="would be overwritten"):
        tournament.commit("starter", "secret.json", "new.json")
    for record in ("secret.json", "public.json", "pool/manifest.json"):
        assert "won't be overwritten" in run("build", "starter", "-o", record).stderr
    edit("secret.json", lambda kept: kept.update(seed="wrong"))
    with pytest.raises(InputError, match="not the secret of this pool"):
        tournament.reveal("pool", "secret.json")


def test_the_report_is_one_file_and_keeps_text_as_text(drawn):
    tags, text = [], []
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = (
        lambda tag, attributes: tags.append((tag, dict(attributes))),
        text.append,
    )
    parser.feed(Path("pool/report.html").read_text("utf-8"))
    assert NASTY in text and not {"script", "link", "blues"} & {tag for tag, _ in tags}
    addresses = [
        value
        for _, attributes in tags
        for key, value in attributes.items()
        if key in ("src", "href")
    ]
    assert len(addresses) == 4 and all(
        address.startswith(("data:image/png", "#")) for address in addresses
    )


FLOOR = "where(y == 0) surface  box top left (8, 1) repeat x 1 if chance(50%) { surface }"
LOPSIDED = f"""
use platformer
level Main size (21, 10)
Main -> {FLOOR}  where(x + y < 9 and y < 4) surface
        where(x == 1 and y == 4) spawn  where(x == 19 and y == 1) spawn
        where(x == 2 and y == 4) powerup
"""


def assessed(text):
    return assess_seed(write("g.lg", text), "1", {}).entry


def test_a_pool_minds_lines_about_height():
    fair = LOPSIDED + "require fair(spawn, simulated = false)\n"
    assert assessed(fair)["verdict"] in ("fair", "uneven wins")
    entry = assessed(fair + "prefer even_height")
    assert entry["verdict"] == "unequal start" and not entry["verdicts"]["1v1"]


def test_a_ring_makes_twins_only_of_teams_that_a_turn_takes_to_each_other():
    text = f"""
        use platformer
        level Main size (64, 4)
        wrap x
        Main -> copies 8 {{ {FLOOR}
                           shift(0, 1) box bottom left (2, 1) split x {{ 1: spawn, 1: powerup }} }}
        require fair
    """
    splits = assessed(textwrap.dedent(text))["verdicts"]["teams"]
    # Player 7 has no opponent for a neighbour, and all the others have.
    assert [[1, 3, 5, 7], [2, 4, 6, 8]] in splits and [[1, 2, 4, 5], [3, 6, 7, 8]] not in splits


def test_no_matches_are_played_in_a_level_with_state():
    lever = 'state up\nentity lever { char = "L", toggles = up }\n'
    entry = assessed(LOPSIDED + lever + "require fair(spawn, simulated = false)")
    assert entry["verdict"] == "wins unknown"


@pytest.mark.parametrize(
    ("text", "bands", "error", "message"),
    [
        ("use starter\nrequire fair(powerup) if false", {}, InputError, "require fair"),
        (LOPSIDED + "require not fair(simulated = false)", {}, InputError, "require fair"),
        (ROOM, {"densty": "1..2"}, InputError, "did you mean `density`"),
        (ROOM, {"density": "25..35"}, InputError, "needs % signs"),
        (ROOM, {"density": "0..60"}, InputError, "needs % signs"),
        (ROOM, {"density": "30"}, InputError, "not a range"),
        (
            ROOM,
            {"density": "90%..99%"},
            Unsatisfied,
            "40 were outside the band for density",
        ),
    ],
    ids=lambda value: "room" if value is ROOM else None,
)
def test_pools_that_cannot_be_made(text, bands, error, message):
    one_worker = composition.Effort(jobs=1)
    with pytest.raises(error, match=message):
        tournament.make(write("g.lg", text), "pool", 1, bands=bands, reserve=0, effort=one_worker)
    assert os.listdir() == ["g.lg"]


def test_mirror_images_count_as_alike():
    shape = np.random.default_rng(1).random((8, 6, 1)) < 0.4
    distances = choice.unlikeness([shape, shape[::-1], ~shape, np.ones((9, 7, 1), bool)])
    assert (
        distances[0, 1] == 0 < distances[0, 2] == distances[1, 2]
        and (distances == distances.T).all()
    )


def test_the_choice_comes_close_to_the_best_of_all():
    ratios = []
    for seed in range(30):
        dice = random.Random(seed)
        distances = choice.unlikeness(
            [np.array([dice.random() < 0.3 for _ in range(48)]).reshape(8, 6, 1) for _ in range(12)]
        )

        def least(chosen, distances=distances):
            return min(distances[pair] for pair in itertools.combinations(chosen, 2))

        order = choice.spread_out(distances, 4, 2)
        assert len(set(order)) == 6
        ratios.append(least(order[:4]) / max(map(least, itertools.combinations(range(12), 4))))
    assert min(ratios) > 0.85 and np.median(ratios) > 0.97


@pytest.mark.parametrize(
    "teams", [[1, 2], [1, 2, 3], [1, 1, 2, 2], [1, 1, 2, 2, 3, 3], [1, 1, 1, 2, 2, 2]]
)
def test_the_rotation_gives_everyone_every_spawn_and_keeps_teams_together(teams):
    games, spawns = _rotation(teams), list(range(1, len(teams) + 1))
    assert all(sorted(line) == spawns for line in (*games, *zip(*games, strict=True)))
    assert all(
        len({(team, teams[spawn - 1]) for team, spawn in zip(teams, game, strict=True)})
        == max(teams)
        for game in games
    )
