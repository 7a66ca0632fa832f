import gc
import json
import os
import subprocess
import sys
import textwrap

import numpy as np
import pytest
from click.testing import CliRunner

from levelc.apps.cli.main import run_command
from levelc.compile import compiler, extra_moves, level_reader
from levelc.export.formats.json_file import to_json
from levelc.export.formats.text_file import lines_of
from levelc.movement.search import quickest
from levelc.solve import lacking_ways

UPDATE = bool(os.environ.get("LEVELC_UPDATE"))

# These take ten seconds or more. Started late, one would keep a worker going after the rest.
LONG = (
    "test_examples[README.md]",
    "test_the_town_examples_and_that_a_copy_of_settlement_builds_without_warnings",
    "test_examples[tournaments.md]",
    "test_examples[tutorial.md]",
    "test_examples[commands.md]",
    "test_the_lp_files_agree_with_the_verifier_on_random_maps",
    "test_the_lp_files_agree_with_the_verifier",
)


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.name not in LONG)


def pytest_collection_finish():
    """Collect garbage as levelc's workers do, and never search the modules and tests for it."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def listed_moves_only(monkeypatch):
    """For tests of many maps that fail on purpose: don't look for the ways that they lack.

    Races get so little effort that most are left unproved.
    """
    monkeypatch.setattr(quickest, "VISITS", 2000)
    monkeypatch.setattr(extra_moves, "VISITS", 0)
    monkeypatch.setattr(lacking_ways, "VISITS", 0)


def write(name, text):
    os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
    with open(name, "w", encoding="utf-8", newline="") as file:
        file.write(textwrap.dedent(text).lstrip("\n"))
    return name


def with_tiles(text):
    own = "use top_down" in text or "use strategy" in text or "use minecraft" in text
    return text if own else f"use platformer\n{text}"


def build(text, size=(14, 5), seed=1, routes=False, **params):
    """Build part of a grammar in this process. It starts from `Main`, and uses `platformer`."""
    text = textwrap.dedent(text)
    if size and "\nlevel " not in "\n" + text:
        text = f"level Main size {size}\n{text}"
    given = {name: str(value) for name, value in params.items()}
    return compiler.build(write("test.lg", with_tiles(text)), str(seed), given, routes)


def rows(text, size=(14, 5), seed=1, **params):
    return lines_of(build(text, size, seed, **params))


def layers_of(level):
    """A deep level's layers side by side, from the bottom, each with north at the top."""
    (width, height, depth), kinds = level.size, level.setting.kind_named
    chars = {at: kinds[kind].char for kind, at, _ in level.entities}
    return "".join(
        "  ".join(
            "".join(chars.get((x, y, z)) or level.tile(x, y, z).char for x in range(width))
            for y in range(height)
        )
        + "\n"
        for z in range(depth)
    )


def seen_from_above(level):
    """Each column's highest block, with `.` for soil, and beside that its height."""
    width, _, depth = level.size
    tops = (level.grid != level.setting.air) * np.arange(level.size[1])[:, None]
    tops, rows = tops.max(axis=1), []
    for z in range(depth):
        cells = [(x, tops[x, z], z) for x in range(width)]
        chars = [level.tile(*at).char for at in cells]
        old = [level.tile(*at).name.startswith(("dirt", "grass_block")) for at in cells]
        row = "".join("." if is_old else char for char, is_old in zip(chars, old, strict=True))
        rows.append(f"{row}   {''.join(np.base_repr(y, 36).lower() for _, y, _ in cells)}\n")
    return "".join(rows)


def check(drawn, lines="require reachable\nrequire no_dead_ends\nrequire fair", routes=False):
    """Check a text map under some lines of grammar, in this process."""
    lender = write("lender.lg", with_tiles(textwrap.dedent(lines)))
    return compiler.check(level_reader.read(write("map.txt", drawn), lender, {}), routes)


def as_saved(level):
    return json.loads(json.dumps(to_json(level)))


def faults(level):
    return {
        (name, violation.reason)
        for name, verdict in level.report.requirements.items()
        for violation in verdict.violations
    }


def run(*arguments):
    """Run a command in this process. Its workers are kept for the next, which saves half a second."""
    with CliRunner().isolation(env={"COLUMNS": "100"}) as (out, errors, _):
        status = run_command(list(map(str, arguments)))
        sys.stderr.flush()
        texts = out.getvalue().decode("utf-8"), errors.getvalue().decode("utf-8")
    return subprocess.CompletedProcess(arguments, status, *(t.replace("\r\n", "\n") for t in texts))


def run_process(*arguments, **environment):
    """Run the real command, in a process of its own."""
    return subprocess.run(
        [sys.executable, "-P", "-m", "levelc", *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"PYTHONIOENCODING": "utf-8", "COLUMNS": "100"} | environment,
    )
