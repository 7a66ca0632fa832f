"""No command destroys what it reads, what other files need, or what the user has protected."""

import errno
import os
import shutil
import stat
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from conftest import run, write
from PIL import Image

import levelc
from levelc import InputError
from levelc.base import write_guard
from levelc.export.formats import Output

SAVED = Path(__file__).parents[1] / "saved"
POSIX = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files")
SKETCHED = """
    use platformer
    level Main size (10, 4)
    let red = painted("sketch.png", "#ff0000")
    Main -> frame(border) where(red) region lump surface
    place 2 spawn apart 4
    require reachable
    """


@pytest.fixture
def sketched():
    image = Image.new("RGB", (10, 4), "white")
    image.putpixel((4, 2), (255, 0, 0))
    image.save("sketch.png")
    write("map.txt", "XXXXXX\nX....X\nX.S..X\nXXXXXX\n")
    return write("g.lg", SKETCHED)


def contents(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "line",
    [
        "build g.lg",
        "build g.lg --seeds 1 --jobs 1",
        "range g.lg --seeds 1..2 --jobs 1",
        "check map.txt --as g.lg",
        "render map.txt --as g.lg",
        "repair map.txt --as g.lg",
    ],
)
def test_no_command_overwrites_an_image_that_the_grammar_reads(sketched, line):
    before = contents()
    result = run(*line.split(), *["-o", "other.png"] * ("--seeds" not in line), "-o", "sketch.png")
    assert result.returncode == 2 and "sketch.png is an input" in result.stderr
    assert contents() == before


def test_a_lender_keeps_the_map_that_its_level_starts_from(sketched):
    write("from.lg", 'use handmade\nlevel Main from "start.txt"\nMain -> nothing')
    before = Path(write("start.txt", "??\n##\n")).read_bytes()
    result = run("check", "map.txt", "--as", "from.lg", "-o", "start.txt")
    assert "start.txt is an input" in result.stderr and Path("start.txt").read_bytes() == before


def test_python_spares_inputs_too(sketched):
    built, loaded = levelc.build(sketched), levelc.load("map.txt", sketched)
    before = contents()
    for level, name in (built, "sketch.png"), (loaded, "sketch.png"), (loaded, "map.txt"):
        with pytest.raises(InputError, match="is an input"):
            levelc.save(level, name)
    assert contents() == before
    levelc.save(built, "saved.json")
    levelc.save(levelc.check("saved.json"), "saved.json")
    assert levelc.load("saved.json").fingerprint == built.fingerprint


def test_an_image_stays_while_a_map_needs_it():
    first, second = levelc.build("starter", 1), levelc.build("starter", 2)
    levelc.save(first, "a & é.tmx")
    levelc.save(first, "a & é.ldtk")  # The same level has the same image.
    before = contents()
    with pytest.raises(InputError, match=r"is the image of a & é\.tmx"):
        levelc.save(second, "a & é.ldtk")
    assert contents() == before
    os.remove("a & é.ldtk")
    os.rename("a & é.tmx", "kept.tmx")
    with pytest.raises(InputError, match=r"is the image of kept\.tmx"):
        levelc.save(second, "a & é.tmj")
    os.remove("kept.tmx")
    levelc.save(second, "a & é.tmj")
    assert run("build", "starter", "-o", "a & é.tmj", "-o", "a & é.ldtk").returncode == 0


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        ("pool-0.3.0", "maps/01.json"),
        ("pool-0.3.0", "maps/03.json"),
        ("pool-0.3.0", "contact-sheet.png"),
        ("pool-0.3.0", "grammar/club.lg"),
        ("pool-0.3.0", "manifest.json"),
        ("event-0.3.0", "secret.json"),
        ("run-0.3.0", "1.png"),
        ("run-0.3.0", "1.recipe.json"),
        ("run-0.3.0", "run.json"),
    ],
)
def test_pools_and_runs_keep_their_files(folder, name):
    shutil.copytree(SAVED / folder, "kept")
    before = contents()
    with pytest.raises(InputError, match=r"belongs to the|holds a"):
        write_guard.write([("fine.txt", b"new"), (f"kept/{name}", b"new")])
    assert contents() == before
    write_guard.write([("kept/notes.txt", b"mine")])


@POSIX
def test_a_link_is_followed_and_a_mode_is_kept():
    Path(write("far/real.txt", "old")).chmod(0o640)
    os.symlink("far/real.txt", "link.txt")
    os.symlink("far/new.txt", "dangling.txt")
    write_guard.write([("link.txt", b"1"), ("dangling.txt", b"2")])
    assert os.path.islink("link.txt") and os.path.islink("dangling.txt")
    assert contents("far") == {Path("far/real.txt"): b"1", Path("far/new.txt"): b"2"}
    assert stat.S_IMODE(os.stat("far/real.txt").st_mode) == 0o640
    with pytest.raises(InputError, match="two different outputs"):
        write_guard.write([("link.txt", b"3"), ("far/real.txt", b"4")])


@POSIX
def test_a_pipe_is_written_into():
    os.mkfifo("pipe.txt")
    heard = []
    reader = threading.Thread(target=lambda: heard.append(Path("pipe.txt").read_bytes()))
    reader.start()
    write_guard.write([("pipe.txt", b"level")])
    reader.join()
    assert heard == [b"level"] and stat.S_ISFIFO(os.stat("pipe.txt").st_mode)


def test_a_read_only_file_and_a_folder_are_refused():
    Path(write("kept.txt", "old")).chmod(0o444)
    os.mkdir("folder.txt")
    for name, message in ("kept.txt", "read-only"), ("folder.txt", "is a folder"):
        with pytest.raises(InputError, match=message):
            write_guard.write([("other.txt", b"new"), (name, b"new")])
    assert contents() == {Path("kept.txt"): b"old"}


def test_a_disk_that_fills_up_leaves_every_file_as_it_was(monkeypatch):
    write("first.txt", "old")
    real = Path.write_bytes

    def filling(path, data):
        if data == b"second":
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(path, data)

    monkeypatch.setattr(Path, "write_bytes", filling)
    with pytest.raises(InputError, match=r"can't write second\.txt: No space"):
        write_guard.write([("first.txt", b"first"), ("second.txt", b"second")])
    assert contents() == {Path("first.txt"): b"old"}


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("line", ["build starter --format json", "build starter", "--version"])
def test_a_full_disk_on_standard_output(line):
    with open("/dev/full", "wb") as full:
        command = [sys.executable, "-m", "levelc", *line.split()]
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 2
    assert result.stderr == "error: can't write the output: No space left on device\n"


def test_what_a_killed_run_left_is_cleared_and_what_a_live_one_holds_is_not():
    killed = (
        "import os, pathlib; from levelc.base import write_guard\n"
        "with write_guard.new_folder(pathlib.Path('pool')) as hidden:\n"
        "    (hidden / 'half').touch(); os._exit(9)"
    )
    subprocess.run([sys.executable, "-c", killed])
    (left,) = os.listdir()
    old, recent = (write(f".levelc-0123abcd-7-{n * 12}.partial", "") for n in "ab")
    os.utime(old, (0, 0))
    with write_guard.new_folder(Path("busy")) as hidden:
        write_guard.write([("a.txt", b""), (hidden / "b.txt", b"")])
    assert left.endswith(".partial") and sorted(os.listdir()) == [recent, "a.txt", "busy"]
    assert os.listdir("busy") == ["b.txt"]


def test_each_seed_has_a_file_of_its_own_in_its_folder():
    seeds = ["a b", "a.b", "a_b", "a/b", "a%2Fb", "a\\b", "a:b", "..", ".", "a.", "a", "../a", "é"]
    paths = [Path(Output("txt", path="out/{seed}").for_seed(seed).path) for seed in seeds]
    write_guard.write((path, seed.encode()) for path, seed in zip(paths, seeds, strict=True))
    assert {path.parent for path in contents()} == {Path("out")}
    assert sorted(data.decode() for data in contents().values()) == sorted(seeds)
