"""How long `levelc lsp` takes from a keystroke to its diagnostics.

python -m benchmarks.editor
"""

from __future__ import annotations

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.run import heading, row
from levelc.base import files

TYPED = "\nNew -> box left (3, 2) nothing"


class Client:
    def __init__(self) -> None:
        command = [sys.executable, "-m", "levelc", "lsp"]
        self.server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.send("initialize", {"capabilities": {}}, id=1)
        self.receive()
        self.send("initialized", {})

    def send(self, method: str, params: Any, **more: Any) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.server.stdin.flush()

    def receive(self) -> Any:
        headers = dict(line.split(b":") for line in iter(self.server.stdout.readline, b"\r\n"))
        return json.loads(self.server.stdout.read(int(headers[b"Content-Length"])))

    def timed(self, method: str, params: Any, **more: Any) -> float:
        start = time.perf_counter()
        self.send(method, params, **more)
        self.receive()
        return 1000 * (time.perf_counter() - start)


def main() -> None:
    client = Client()
    heading("A copy of", "Lines", "Diagnostics, ms: median (most)", "Completion, ms")
    with tempfile.TemporaryDirectory() as folder:
        for name in ("starter", "arena", "dungeon", "skirmish", "house", "settlement"):
            text, path = (files.GRAMMARS / f"{name}.lg").read_text("utf-8"), Path(folder, "a.lg")
            document = {"uri": path.as_uri(), "languageId": "levelc", "version": 0, "text": text}
            client.timed("textDocument/didOpen", {"textDocument": document})
            checks, completions = [], []
            for count in range(1, len(TYPED) + 1):
                lines = (now := text + TYPED[:count]).split("\n")
                edit = {"textDocument": document, "contentChanges": [{"text": now}]}
                checks.append(client.timed("textDocument/didChange", edit))
                at = {"line": len(lines) - 1, "character": len(lines[-1])}
                asked = {"textDocument": document, "position": at}
                completions.append(client.timed("textDocument/completion", asked, id=2))
            spread = f"{statistics.median(checks):.0f} ({max(checks):.0f})"
            row(name, text.count("\n"), spread, f"{statistics.median(completions):.0f}")
    client.server.kill()


if __name__ == "__main__":
    main()
