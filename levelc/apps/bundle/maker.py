"""Making a bundle with PyInstaller, and trying it before it is handed over."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from levelc.apps.bundle import libraries
from levelc.apps.bundle.program import GRAMMARS, NAME
from levelc.apps.service import verbs
from levelc.apps.service.served import Served
from levelc.base import files, write_guard
from levelc.base.budget import Budget
from levelc.base.errors import InputError, InternalError
from levelc.runtime.workers import Job, run

_PACKAGE = Path(__file__).resolve().parents[2]
_PROGRAM = NAME + ".exe" * (os.name == "nt")
_LEFT_OUT = ("levelc.apps.lsp", "levelc.apps.studio", "levelc.__main__")
_SPEC = """
found = Analysis([{script!r}], pathex=[{root!r}], datas={data!r}, hiddenimports={modules!r},
                 excludes={excluded!r})
program = EXE(PYZ(found.pure), found.scripts, exclude_binaries=True, name={name!r}, upx=False)
COLLECT(program, found.binaries, found.datas, name={name!r}, upx=False)
"""
_TRIAL_SECONDS = 300


class Bundle(NamedTuple):
    program: Path
    size: int  # In bytes.


def _files_in(folder: Path) -> Iterator[Path]:
    """All but hidden ones, and links that lead outside, which no grammar could read."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__pycache__")))
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
            if path.is_file() and write_guard.lies_in(path, folder):
                yield path


def _spec(script: Path, excluded: Sequence[str]) -> str:
    """Formats and operations are imported by name, so every module is listed."""
    modules, data = [], []
    for path in _files_in(_PACKAGE):
        inner = path.relative_to(_PACKAGE.parent)
        name = ".".join(inner.with_suffix("").parts).removesuffix(".__init__")
        if name.startswith(_LEFT_OUT):
            continue
        if path.suffix == ".py":
            modules.append(name)
        else:
            data.append((str(path), str(inner.parent)))
    # In a clone these lie beside the package. A bundle has them inside it, as a wheel does.
    beside = [path for path in (files.GRAMMARS, files.CONSTRAINTS) if path.parent != _PACKAGE]
    data += [(str(path), f"levelc/{path.name}") for path in beside]
    return _SPEC.format(
        script=str(script),
        root=str(_PACKAGE.parent),
        data=data,
        modules=modules,
        excluded=[*excluded, *_LEFT_OUT],
        name=NAME,
    )


def _freeze(scratch: Path, into: Path, excluded: Sequence[str]) -> None:
    script, spec = scratch / "start.py", scratch / "bundle.spec"
    start = b"from levelc.apps.bundle.program import main\n\nmain()\n"
    write_guard.write([(script, start), (spec, _spec(script, excluded).encode())])
    # Its output goes beside `into`, on the same disk, to be renamed.
    places = ["--workpath", str(scratch / "work"), "--distpath", str(into.parent)]
    command = [sys.executable, "-P", "-m", "PyInstaller", "--log-level=WARN", *places, str(spec)]
    done = subprocess.run(command, cwd=scratch, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise InputError("PyInstaller failed", hints=done.stderr.strip().splitlines()[-8:])
    for child in (into.parent / NAME).iterdir():
        child.rename(into / child.name)


def _grammars_in(served: Served) -> list[str]:
    """Each is opened, so that a mistake in one shows before the long wait."""
    assert served.folder

    def ask(verb: str, **body: str) -> bytes:
        job = Job.of(verbs.answer, verb, served, json.dumps(body).encode(), False)
        return run(job.in_folder(served.folder or ""), Budget())[0].content

    names: list[str] = json.loads(ask("grammars"))["grammars"]
    if not names:
        raise InputError("the folder holds only libraries: no .lg file there has a `level` line")
    for name in names:
        ask("grammar", grammar=name)
    return names


def _try(program: Path, names: Sequence[str]) -> None:
    """The program must start, and open each grammar from its own copy."""
    requests = "".join(json.dumps({"verb": "grammar", "grammar": name}) + "\n" for name in names)
    try:
        done = subprocess.run(
            [program, "--stdio"],
            input=requests,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_TRIAL_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InputError(f"can't run the bundle, to try it: {error}") from None
    replies = [json.loads(line) for line in done.stdout.splitlines()]
    if done.returncode or done.stderr or len(replies) != len(names):
        raise InternalError("the bundle doesn't run", hints=done.stderr.splitlines()[-8:])
    for fault in (reply["error"] for reply in replies if "error" in reply):
        hints = [*fault["text"].splitlines(), "hidden files and linked folders aren't copied"]
        raise InputError("a grammar doesn't open in the bundle", hints=hints)


def make_bundle(source: str, folder: Path, tell: Callable[[str], object]) -> Bundle:
    """`folder` appears only once all is well."""
    served = Served.at(source)
    if not served.folder:
        hints = ["put the grammar, and the files that it uses, in a folder of their own"]
        raise InputError("--bundle takes a folder of grammars", hints=hints)
    files.note_inputs(served.folder)
    write_guard.check_new_folder(folder)
    names, needed = _grammars_in(served), libraries.needed()
    if "levelc" not in needed:
        raise InputError(
            "levelc must be installed to be bundled", hints=["pip install '.[bundle]'"]
        )
    own = [(p.relative_to(served.folder), p.read_bytes()) for p in _files_in(Path(served.folder))]
    ways = ["stdio", *["HTTP"] * ({"starlette", "uvicorn"} <= needed)]
    ways += ["MQTT"] * ("paho-mqtt" in needed)
    tell(f"bundling {', '.join(names)}, for {', '.join(ways)}; this takes a minute or two")
    with (
        TemporaryDirectory(prefix="levelc-", ignore_cleanup_errors=True) as scratch,
        write_guard.new_folder(folder) as filled,
    ):
        _freeze(
            Path(scratch), filled, [*libraries.other_modules(needed), *libraries.unused_parts()]
        )
        write_guard.write((filled / GRAMMARS / path, data) for path, data in own)
        write_guard.write((filled / "licenses" / p, text) for p, text in libraries.licences(needed))
        _try(filled / _PROGRAM, names)
    size = sum(path.lstat().st_size for path in folder.rglob("*") if not path.is_dir())
    return Bundle(folder / _PROGRAM, size)
