"""The studio's API and its guards, on a real server."""

import io
import json
import socket
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import as_saved, check, run, write
from support.studios import PATIENCE, studio, until

from levelc.compile import compiler, region_rebuild
from levelc.export.formats import Output

httpx = pytest.importorskip("httpx")
pytest.importorskip("uvicorn")

YARD = """// A yard.
use platformer
param wide = 12 in 8..20   // in tiles
param mood = calm in (calm, wild)
param share_wanted = 10% in 0%..50%
param map = ""
level Main size (wide, 5)
Main -> box bottom (100%, 1) surface  box right (3, 100%) region nook nothing
        if mood == wild and share_wanted > 0% { box bottom (1, 1) spike }
        if map != "" { elevate(image(map)) }
Climb -> box top (1, 4) ladder
place 2 spawn on ground not in nook apart 3
require reachable
require count(spike) == 0
"""
ENDLESS_RULE = (
    "%! requirement endless\np(0).\np(N + 1) :- p(N).\nviolated(I,bad,none) :- p(-1), endless(I).\n"
)
PIT = "X......X\nXS....SX\nX##..##X\nX##..##X\nX##..##X\nX##..##X\nXXXXXXXX"


def client_of(running):
    return httpx.Client(base_url=running.address, timeout=PATIENCE, trust_env=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    (own := tmp_path_factory.mktemp("served") / "own").mkdir()
    (own / "yard.lg").write_text(YARD, encoding="utf-8")
    (own / "notes.txt").write_text("private", encoding="utf-8")
    (own.parent / "secret.png").write_bytes(
        Output("png").encode(compiler.build("starter", "1", {}))
    )
    return own


@pytest.fixture(scope="module")
def client(folder):
    with studio("yard.lg", folder=folder) as running, client_of(running) as opened:
        yield opened


def fault(reply):
    return reply.status_code, reply.json()["error"]["kind"]


def test_build_gives_what_the_command_does(client, folder):
    level = compiler.build(str(folder / "yard.lg"), "cup", {"wide": "9"}, routes=True)
    asked = {"seed": "cup", "parameters": {"wide": 9}, "routes": True}
    assert client.post("/api/build", json=asked).json() == as_saved(level)
    reply = client.post("/api/build", json={**asked, "format": "png"})
    assert (reply.headers["content-type"], reply.content) == (
        "image/png",
        Output("png").encode(level),
    )
    with zipfile.ZipFile(
        io.BytesIO(client.post("/api/build", json={"format": "tmx"}).content)
    ) as packed:
        assert packed.namelist() == ["yard-1.tmx", "yard-1.tiles.png"]


def test_calls_at_once_each_get_their_own_level(client):
    with ThreadPoolExecutor(8) as pool:
        replies = pool.map(lambda seed: client.post("/api/build", json={"seed": seed}), range(16))
    assert [reply.json()["recipe"]["seed"] for reply in replies] == list(range(16))


def test_check_takes_a_level_or_a_text_map(client):
    level = client.post("/api/build", json={}).json()
    assert client.post("/api/check", json={"level": level}).json()["ok"]
    wanted = check(PIT, "require reachable\nrequire count(spike) == 0").report.to_json()
    for text in (PIT, "\ufeff" + PIT.replace("\n", " \r\n")):
        assert client.post("/api/check", json={"level": text}).json() == json.loads(
            json.dumps(wanted)
        )
    assert not client.post("/api/check", json={"level": PIT.replace("..", "^^", 1)}).json()["ok"]


def test_rebuild_changes_one_region(client, folder):
    grammar = str(folder / "yard.lg")
    before = compiler.build(grammar, "1", {})
    level, changes = region_rebuild.rebuild(before, "nook_1", "Climb", "5", grammar, {})
    asked = {"level": as_saved(before), "region": "nook_1", "rule": "Climb", "seed": 5}
    found = client.post("/api/rebuild", json=asked).json()
    assert found["level"] == as_saved(level)
    assert [change["after"] for change in found["changes"]] == ["ladder"] * len(changes) != []


def test_the_grammar_is_described(client):
    found = client.get("/api/grammar").json()
    assert (found["name"], found["summary"]) == ("yard", "A yard.")
    assert found["parameters"][1:] == [
        {
            "name": "wide",
            "default": "12",
            "comment": "in tiles",
            "low": 8,
            "high": 20,
            "step": 1,
            "percent": False,
        },
        {"name": "mood", "default": "calm", "comment": "", "options": ["calm", "wild"]},
        {
            "name": "share_wanted",
            "default": "10%",
            "comment": "",
            "low": 0,
            "high": 0.5,
            "step": 0.0001,
            "percent": True,
        },
        {"name": "map", "default": "", "comment": ""},
    ]


def test_errors_have_a_status_and_their_lines(client):
    reply = client.post("/api/build", json={"parameters": {"mood": "wild"}})
    assert fault(reply) == (422, "unsatisfied")
    assert reply.json()["error"]["lines"] == [{"file": "yard.lg", "line": 14}]
    assert "require count(spike) == 0" in reply.json()["error"]["text"]


def test_an_error_has_all_that_the_command_prints(client, folder):
    text = client.post("/api/build", json={"format": "mario"}).json()["error"]["text"]
    assert text == run("build", folder / "yard.lg", "--format", "mario").stderr.strip()


@pytest.mark.parametrize(
    ("verb", "body"),
    [
        *(
            ("build", body)
            for body in ("", "{", "[]", "[" * 100_000, '{"sed": 1}', '{"seed": null}')
        ),
        *(
            ("build", body)
            for body in ('{"seed": "\\ud800"}', '{"seed": ""}', '{"parameters": {"wide": NaN}}')
        ),
        *(
            ("build", body)
            for body in (
                '{"parameters": {"wide": 99}}',
                '{"parameters": {"x": 1}}',
                '{"area": [0, 0, 5, 5]}',
            )
        ),
        *(("build", f'{{"format": "{name}"}}') for name in ("world", "", "../x", "schem")),
        *(
            ("check", body)
            for body in (
                "{}",
                '{"level": {}}',
                '{"level": ""}',
                '{"level": {"format": "levelc/1"}}',
            )
        ),
        ("rebuild", '{"level": {}, "region": "a", "rule": "B"}'),
    ],
    ids=lambda value: value[:30],
)
def test_bad_input_is_named(client, verb, body):
    reply = client.post(f"/api/{verb}", content=body, headers={"content-type": "application/json"})
    assert fault(reply) == (400, "input")


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "example.invalid"},
        {"host": "localhost.example.invalid"},
        {"host": "["},
        {"origin": "http://example.invalid"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site", "sec-fetch-dest": "iframe"},
    ],
)
def test_other_hosts_and_origins_are_refused(client, headers):
    assert fault(client.post("/api/build", json={}, headers=headers)) == (403, "refused")
    assert fault(client.get("/", headers=headers)) == (403, "refused")


def test_its_own_names_and_a_link_to_the_page_are_not(client):
    own = {"host": "localhost:1234", "origin": "http://localhost:1234"}
    assert client.post("/api/build", json={}, headers=own).is_success
    assert client.get(
        "/", headers={"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}
    ).is_success
    assert client.base_url.host == "127.0.0.1"


def test_a_form_and_a_huge_body_are_refused(client):
    assert (
        client.post("/api/build", content="{}", headers={"content-type": "text/plain"}).status_code
        == 415
    )
    with socket.create_connection((client.base_url.host, client.base_url.port)) as raw:
        head = "POST /api/check HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json"
        raw.sendall(f"{head}\r\nContent-Length: 64000001\r\n\r\n".encode())
        assert raw.recv(100).startswith(b"HTTP/1.1 413")


def test_it_reads_only_the_grammars_folder_and_serves_none_of_it(client, folder):
    for name in ("../secret.png", str(folder.parent / "secret.png")):
        reply = client.post("/api/build", json={"parameters": {"map": name}})
        assert "outside the grammar's folder" in reply.json()["error"]["message"]
    for path in ("/notes.txt", "/yard.lg", "/%2e%2e/guard.py", "/page/%2e%2e/file/json"):
        assert client.get(path).status_code == 404
    tiled = '<map width="1" height="1"><tileset firstgid="1" source="notes.txt"/></map>'
    assert "notes.txt refers" not in (text := client.post("/api/check", json={"level": tiled}).text)
    assert "private" not in text
    assert sorted(path.name for path in folder.iterdir()) == ["notes.txt", "yard.lg"]


@pytest.mark.parametrize(
    ("limit", "words"), [("--time-limit=3", "time limit"), ("--memory-limit=150", "memory limit")]
)
def test_it_outlives_a_grammar_that_never_ends(limit, words):
    write("endless.lp", ENDLESS_RULE)
    write(
        "main.lg",
        "param mad = false\nlevel Main size (4, 4)\nMain -> nothing\nrequire endless if mad",
    )
    with studio("main.lg", limit) as running, client_of(running) as client:
        reply = client.post("/api/build", json={"parameters": {"mad": True}})
        assert fault(reply) == (503, "budget") and words in reply.text
        until(lambda: client.post("/api/build", json={}).is_success)


def test_work_stops_when_its_client_hangs_up_and_when_the_studio_does():
    write("endless.lp", ENDLESS_RULE)
    write("main.lg", "level Main size (4, 4)\nMain -> nothing\nrequire endless")
    request = b"POST /api/build HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: 2\r\n\r\n{}"
    with studio("main.lg", "--time-limit=600", "--memory-limit=8000") as running:
        place = "127.0.0.1", httpx.URL(running.address).port
        with socket.create_connection(place) as raw:
            raw.sendall(request)
            until(running.workers)
        until(lambda: not running.workers())
        (raw := socket.create_connection(place)).sendall(request)
        (worker,) = until(running.workers)
    raw.close()
    assert not worker.is_running()


def test_what_stops_it_from_starting_is_named(client):
    for arguments, words in [
        (["arnea"], "did you mean `arena`"),
        (["missing.lg"], "doesn't exist"),
        (["arena", "--port", client.base_url.port], "can't listen"),
        (["arena", "--host", ""], "needs an address"),
    ]:
        result = run("studio", *arguments)
        assert result.returncode == 2 and words in result.stderr
    assert not [*Path().iterdir()]
