"""`levelc lsp`, driven by a real editor that is set up as the manual says."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import write

from levelc.compile import compiler

ROOT = Path(__file__).parents[2]
GUIDE = ROOT / "docs/guides/editor.md"
WITH_LEVELC = os.environ | {
    "PATH": os.pathsep.join((str(Path(sys.executable).parent), os.environ["PATH"]))
}
GRAMMAR = """use platformer
tile surface { color = "#ff800080" }
level Main size (12, 6)
Main -> frame(border) repeat x 4 Pillar
Pillar -> let tag = "😀 é"  box bottom (1, 2) surfce
"""


@pytest.mark.skipif(not shutil.which("nvim"), reason="install neovim")
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_an_editing_session(ending):
    pytest.importorskip("pygls")
    write("mine.lg", "")
    Path("mine.lg").write_bytes(GRAMMAR.replace("\n", ending).encode())
    script = shutil.copy(Path(__file__).with_name("neovim_client.lua"), "client.lua")
    write("init.lua", re.search(r"(?s)```lua\n(.*?)```", GUIDE.read_text("utf-8"))[1])
    command = ["nvim", "--headless", "--clean", "-n", "-c", f"luafile {script}"]
    subprocess.run(command, env=WITH_LEVELC, stdin=subprocess.DEVNULL, timeout=100)
    answers = json.loads(Path("answers.json").read_text("utf-8"))

    assert answers["failure"] == ""
    ((row, start, end, message),) = answers["opened"]
    assert GRAMMAR.split("\n")[row].encode()[start:end] == b"surfce"
    assert "did you mean `surface`?" in message
    assert {"surface", "scatter", "Pillar", "tag"} <= {*answers["completion"]}
    assert "Lines the edge of the scope" in answers["hover"]["contents"]["value"]
    assert answers["definition"][0]["uri"].endswith("/lib/platformer.lg")
    assert [each["range"]["start"]["line"] for each in answers["references"]] == [3, 4]
    assert [symbol["name"] for symbol in answers["outline"]] == ["surface", "Main", "Pillar"]
    colour = answers["colours"][0]["color"]
    assert [round(255 * colour[key]) for key in ("red", "green", "blue", "alpha")] == [
        255,
        128,
        0,
        128,
    ]
    assert "bundled platformer.lg" in answers["refused"]["message"]
    assert Path("mine.lg").read_text("utf-8") == GRAMMAR.replace("surfce", "surface").replace(
        "Pillar", "Column"
    )
    assert compiler.build("mine.lg", "1", {}).size == (12, 6, 1)
    assert answers["half_typed"][0][3].startswith("this `(` is never closed")
    assert answers["stopped"]


EXTENSION = """
const load = require("module")._load;
class LanguageClient {
  constructor(id, name, server) { this.server = server; }
  async start() { console.log(JSON.stringify([this.server.command, ...this.server.args])); }
}
const settings = require(process.argv[1] + "/package.json").contributes.configuration.properties;
const workspace = {
  getConfiguration: (section) => ({ get: (key) => settings[`${section}.${key}`].default }),
  createFileSystemWatcher() {},
};
const standIns = { vscode: { workspace }, "vscode-languageclient/node": { LanguageClient } };
require("module")._load = (name, ...rest) => standIns[name] ?? load(name, ...rest);
require(process.argv[1]).activate();
"""


@pytest.mark.skipif(not shutil.which("node"), reason="install node")
def test_the_command_that_the_vs_code_extension_starts_is_the_server():
    """VS Code itself is a stand-in here."""
    started = subprocess.check_output(["node", "-e", EXTENSION, ROOT / "editors/vscode"])
    body = json.dumps(
        {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}}
    )
    asked = f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
    reply = subprocess.run(
        json.loads(started), input=asked, capture_output=True, env=WITH_LEVELC, timeout=60
    )
    assert json.loads(reply.stdout.partition(b"\r\n\r\n")[2])["result"]["capabilities"][
        "renameProvider"
    ]
    assert b"Traceback" not in reply.stderr
