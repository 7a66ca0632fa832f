"""`levelc serve`, on its standard streams and over HTTP. test_service.py tests the verbs."""

import base64
import io
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from conftest import as_saved, run, write
from support.services import PIPES, Child, child
from support.studios import LEVELC, PATIENCE, started, studio, until

import levelc
from levelc.apps.cli import serve
from levelc.apps.service import stdio
from levelc.base import limits
from levelc.compile import compiler
from levelc.export.formats import Output

YARD = "use parts\nparam wide = 12 in 8..20\nlevel Main size (wide, 5)\nMain -> Floor\nplace 2 spawn on ground apart 3\nrequire reachable"
ENDLESS_RULE = (
    "%! requirement endless\np(0).\np(N + 1) :- p(N).\nviolated(I,bad,none) :- p(-1), endless(I).\n"
)
# As if the extras weren't installed.
PLAIN = "import sys; sys.modules.update(starlette=None, uvicorn=None, anyio=None, paho=None); import levelc.__main__ as command; command.main()"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    own = tmp_path_factory.mktemp("served") / "my levels"
    for name, text in {
        "yard.lg": YARD,
        "Cafe\u0301.LG": YARD.replace("12 in", "9 in"),
        "parts.lg": "use platformer\nFloor -> box bottom (100%, 1) surface",
        "broken.lg": "level Main size (4, 4)\nMain -> ->",
        "stuck.lg": "level Main size (4, 4)\nMain -> nothing\nrequire endless",
        "endless.lp": ENDLESS_RULE,
        "._yard.lg": "\0",
        "../outside.lg": "use starter",
    }.items():
        write(own / name, text)
    return own


@pytest.fixture(scope="module")
def game(folder):
    with child(folder, "--jobs=2", program=(sys.executable, "-P", "-c", PLAIN, "serve")) as running:
        yield running


def test_any_grammar_of_the_folder_is_built_with_no_extra(game, folder):
    wanted = as_saved(compiler.build(str(folder / "yard.lg"), "finál", {"wide": "10"}))
    reply = game.ask("build", id="a", grammar="yard", seed="finál", parameters={"wide": 10})
    assert reply == {"id": "a", "result": wanted}
    assert game.result("check", grammar="yard.lg", level=wanted)["ok"]
    assert game.result("build", grammar="café")["size"] == [9, 5, 1]
    assert not psutil.Process(game.process.pid).net_connections("inet")


def test_grammars_are_listed_without_libraries_and_follow_the_folder(game, folder):
    assert {*game.result("grammars")["grammars"]} == {"Cafe\u0301", "broken", "stuck", "yard"}
    for width in (10, 11):
        write(folder / "late.lg", YARD.replace("12 in", f"{width} in"))
        described = game.result("grammar", grammar="late")
        assert described["parameters"][-1]["default"] == str(width)
    (folder / "late.lg").unlink()


@pytest.mark.parametrize("format", ["png", "tmj"])
def test_other_formats_come_as_named_files(game, folder, format):
    output = Output(format, path=f"yard-1.{format}")
    contents = output.contents(compiler.build(str(folder / "yard.lg"), "1", {}))
    files = game.result("build", grammar="yard", format=format)["files"]
    found = [(file["name"], base64.b64decode(file["base64"])) for file in files]
    assert found == list(zip(output.paths, contents, strict=True))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("build", "not valid JSON"),
        ("[1]", "one JSON object"),
        ('{"id": NaN}', "not valid JSON"),
        ('{"id": 7}', "needs a `verb`"),
        ('{"id": 7, "verb": "biuld"}', "did you mean `build`"),
        ('{"id": 7, "verb": ["build"]}', "unknown verb"),
        ('{"id": 7, "verb": "build"}', "needs a `grammar`"),
        ('{"id": 7, "verb": "build", "grammar": "yrad"}', "did you mean `yard`"),
        ('{"id": 7, "verb": "build", "grammar": "../outside"}', "no grammar called"),
        ('{"id": 7, "verb": "build", "grammar": "arena"}', "no grammar called"),
        ('{"id": 7, "verb": "build", "grammar": "yard", "sed": 1}', "'sed' was unexpected"),
        ('{"id": 7, "verb": "build", "grammar": "yard", "publish": true}', "no message bus"),
        ('{"id": 7, "verb": "build", "grammar": "broken"}', "--> broken.lg:2"),
    ],
)
def test_a_bad_request_gets_an_error_with_its_id(game, line, words):
    game.send(line + "\n")
    reply = game.reply()
    assert (reply["id"], reply["error"]["kind"]) == (7 if '"id": 7' in line else None, "input")
    assert words in reply["error"]["text"]


def test_a_pipeline_is_answered_before_the_end_however_its_lines_were_saved(folder):
    requests = [json.dumps({"id": n, "verb": "build", "seed": n}) for n in range(40)]
    text = "\ufeff\r\n\ufeff" + " \r\n\r\n".join(requests)
    command = [*LEVELC, "serve", folder / "yard.lg", "--stdio", "--jobs=1"]
    done = subprocess.run(command, input=text.encode(), capture_output=True, timeout=PATIENCE)
    assert (done.returncode, done.stderr) == (0, b"") and done.stdout.isascii()
    replies = map(json.loads, done.stdout.splitlines())
    assert {r["id"]: r["result"]["recipe"]["seed"] for r in replies} == {n: n for n in range(40)}


def test_a_line_that_is_too_long_is_cut_and_the_next_is_whole(monkeypatch):
    monkeypatch.setattr(limits, "LEVEL_FILE_BYTES", 4)
    pipe = io.BytesIO(b"abc\nabcd\n" + b"x" * 14 + b"\nab")
    assert list(stdio._lines(pipe)) == [b"abc\n", b"abcd\n", b"xxxxx", b"ab"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM")
def test_a_slow_request_holds_up_no_other_and_stops_with_the_service(folder):
    command = [*LEVELC, "serve", folder, "--stdio", "--jobs=2", "--time-limit=600"]
    with started([*command, "--memory-limit=8000"], **PIPES) as process:
        (game := Child(process)).send('{"id": 1, "verb": "build", "grammar": "stuck"}\n')
        assert game.ask("build", id=2, grammar="yard")["id"] == 2
        workers = psutil.Process(process.pid).children()
        process.send_signal(signal.SIGTERM)
        assert (process.wait(PATIENCE), game.error()) == (0, "")
    assert len(workers) == 2
    until(lambda: not any(worker.is_running() for worker in workers))


def test_it_stops_when_the_game_no_longer_reads(folder):
    with started([*LEVELC, "serve", folder, "--stdio"], **PIPES) as process:
        process.stdout.close()
        print("{}", file=process.stdin, flush=True)
        process.wait(PATIENCE)
        assert "Traceback" not in process.stderr.read()


def test_http_gives_the_same_answers_and_has_no_page(game, folder):
    httpx = pytest.importorskip("httpx")
    pytest.importorskip("uvicorn")
    with (
        studio(str(folder), verb="serve") as running,
        httpx.Client(base_url=running.address, timeout=PATIENCE, trust_env=False) as client,
    ):
        for name in ("yard", "broken", "missing"):
            reply, wanted = (
                client.post("/api/build", json={"grammar": name}),
                game.ask("build", grammar=name),
            )
            assert reply.json() == wanted.get("result", {"error": wanted.get("error")})
            assert reply.status_code == (200 if name == "yard" else 400)
        assert client.get("/api/grammars").json() == game.result("grammars")
        assert client.get("/api/grammar?grammar=yard").json()["name"] == "yard"
        for path in ("/", "/index.html", "/page/formats", "/yard.lg"):
            assert client.get(path).status_code == 404
        assert "/api/build" in client.get("/").text
        assert "`parameters`" in client.post("/api/build", json={"params": {}}).text
        foreign = client.get("/api/grammars", headers={"origin": "http://example.invalid"})
        assert foreign.status_code == 403


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["empty", "--stdio"], "no .lg file"),
        (["missing/levels", "--stdio"], "doesn't exist"),
        (["levels", "--stdio", "--port=1"], "opens no port"),
        (["levels", "--stdio", "--place=room"], "needs --mqtt"),
        (["levels", "--bundle=out", "--stdio"], "doesn't go with --bundle"),
    ],
)
def test_what_stops_it_from_starting_is_named(arguments, words):
    Path("empty").mkdir()
    write("levels/a.lg", "use starter")
    result = run("serve", *arguments)
    assert result.returncode == 2 and words in result.stderr


@pytest.mark.parametrize(
    ("option", "extra"), [("--port=0", "studio"), ("--bundle=out", "bundle"), ("--mqtt=", "mqtt")]
)
def test_a_missing_extra_is_named(monkeypatch, option, extra):
    monkeypatch.setattr(serve, "find_spec", lambda name: None)
    result = run("serve", "arena", option, *["--stdio"] * (extra == "mqtt"))
    assert result.returncode == 2 and f"'.[{extra}]'" in result.stderr


@pytest.mark.parametrize(
    ("source", "target", "words"),
    [
        ("levels/a.lg", "out", "takes a folder"),
        ("levels", "levels/out", "is an input"),
        ("levels", "bad", "already exists"),
        ("bad", "out", "--> b.lg:1"),
        ("parts", "out", "only libraries"),
    ],
)
def test_a_bundle_is_refused_before_the_wait(source, target, words):
    """benchmarks/bundle.py makes one and tries it."""
    pytest.importorskip("PyInstaller")
    write("levels/a.lg", "use starter")
    write("bad/b.lg", "level ->")
    write("parts/c.lg", "Floor -> nothing")
    before = sorted(Path().rglob("*"))
    result = run("serve", source, "--bundle", target)
    assert result.returncode == 2 and words in result.stderr
    assert sorted(Path().rglob("*")) == before


def test_a_bundle_leaves_out_no_library_that_the_service_imports():
    libraries = pytest.importorskip("levelc.apps.bundle.libraries")
    package = Path(levelc.__file__).parent
    paths = [
        p for p in package.rglob("*.py") if p.relative_to(package).parts[0] not in ("tools", "apps")
    ]
    text = "".join(path.read_text("utf-8") for path in paths)
    imported = set(re.findall(r"(?m)^\s*(?:from|import) ([\w.]+)", text))
    assert {name for name in imported if name.startswith("scipy")} == {libraries.SCIPY_PART}
    left_out = {*libraries.other_modules(libraries.needed())}
    assert "pytest" in left_out
    # These are for --cluster and --watch.
    assert {name.split(".")[0] for name in imported} & left_out <= {"distributed", "watchfiles"}


@pytest.mark.parametrize("verb", ["serve", "studio"])
def test_ctrl_c_is_a_clean_stop_as_soon_as_the_address_is_out(verb):
    pytest.importorskip("uvicorn")
    for _ in range(3):
        with studio("arena", verb=verb) as server:
            pass
        assert server.process.returncode == 0 or os.name == "nt"
