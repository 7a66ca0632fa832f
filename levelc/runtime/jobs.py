"""The worker's side of `levelc.runtime.workers`: the jobs, and the loop that serves them."""

from __future__ import annotations

import contextlib
import gc
import os
import pickle
import queue
import signal
import sys
import threading
import time
import traceback
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from levelc.base import budget, files
from levelc.base.budget import Budget
from levelc.base.errors import BudgetError, InputError, InternalError, LevelcError
from levelc.base.snapshot import Snapshot
from levelc.compile import compiler
from levelc.compile.recipe import snapshot_of
from levelc.export.formats import Output, need_history
from levelc.model.level import Level
from levelc.model.site import Site
from levelc.query.matches import Matches, simulate
from levelc.query.world import World
from levelc.runtime.workers import ON_LAND, READING

Encoded = tuple[Level, list[bytes]]


def _encoded(level: Level, outputs: Sequence[Output]) -> Encoded:
    level = replace(level, inputs=level.inputs | files.recorded())
    return level, [data for output in outputs for data in output.contents(level)]


def _encoded_by_seed(level: Level, outputs: Sequence[Output]) -> Encoded:
    assert level.recipe
    return _encoded(level, [output.for_seed(level.recipe["seed"]) for output in outputs])


class Jobs:
    def __init__(self, budget: Budget) -> None:
        self._start, self._budget = time.monotonic(), budget
        self._deadline = self._start + budget.study_seconds()

    def build(
        self,
        grammar: str,
        seed: str,
        given: Mapping[str, str],
        routes: bool,
        outputs: Sequence[Output],
        site: Site | None = None,
        history: bool = False,
    ) -> Encoded:
        deadline = self._deadline
        if site is not None:
            budget.start_on_land()
            deadline = self._start + self._budget.study_seconds(on_land=True)
        history = history or need_history(outputs)
        level = compiler.build(grammar, seed, given, routes, deadline, site, history)
        return _encoded_by_seed(level, outputs)

    def from_code(
        self, code: str, grammar: str | None, routes: bool, outputs: Sequence[Output]
    ) -> Encoded:
        from levelc.compile.from_code import from_code

        level = from_code(code, grammar, routes, need_history(outputs))
        return _encoded_by_seed(level, outputs)

    def from_recipe(
        self,
        recipe: str | Mapping[str, Any],
        grammar: str | None,
        routes: bool,
        outputs: Sequence[Output],
        part: Site | None = None,
    ) -> Encoded:
        from levelc.tools.evolution.from_recipe import reproduce

        level = reproduce(recipe, grammar, routes, outputs, part)
        return _encoded_by_seed(level, outputs)

    def evolving(self, function: str, *arguments: Any) -> object:
        from levelc.tools.evolution import trials

        return getattr(trials, function)(*arguments)

    def studio(self, module: str, function: str, *arguments: Any) -> object:
        return getattr(import_module(f"levelc.apps.studio.{module}"), function)(*arguments)

    def snapshot(self, grammar: str, given: Mapping[str, str]) -> Snapshot:
        """Also finds the faults that would stop every seed, rather than just an unlucky one."""
        for seed in range(2, 9):
            with contextlib.suppress(InputError):
                return snapshot_of(compiler.program_of(grammar, str(seed), given), given)
        return snapshot_of(compiler.program_of(grammar, "1", given), given)

    def study(self, grammar: str, seed: str, given: Mapping[str, str]) -> object:
        from levelc.tools.analysis.study import study

        # Nobody reads why a candidate failed, so no time goes into narrowing that down.
        return study(compiler.build_in_full(grammar, seed, given, deadline=time.monotonic()))

    def assess(self, grammar: str, seed: str, given: Mapping[str, str]) -> object:
        from levelc.tournament.assessment import assess

        return assess(compiler.build_in_full(grammar, seed, given, deadline=self._deadline))

    def simulate(self, level: Level, seed: str, matches: int) -> Matches:
        return simulate(World.of(level), seed, matches)

    def read(
        self,
        level: Level | str,
        lender: str | None,
        given: Mapping[str, str],
        check: bool,
        routes: bool,
        outputs: Sequence[Output],
    ) -> Encoded:
        from levelc.compile import level_reader

        found = (
            level_reader.read(level, lender, given)
            if isinstance(level, str)
            else level_reader.lend(level, lender, given)
        )
        found = compiler.check(found, routes) if check else found
        return _encoded(found, outputs)

    def repair(
        self,
        name: str,
        lender: str | None,
        given: Mapping[str, str],
        like_input: Sequence[str],
        outputs: Sequence[Output],
    ) -> object:
        from levelc.tools.repair.map_repair import repair_file

        return repair_file(name, lender, given, like_input, outputs)

    def rebuild(
        self,
        level: Level | str,
        region: str,
        rule: str,
        seed: str,
        grammar: str | None,
        given: Mapping[str, str],
        outputs: Sequence[Output],
    ) -> object:
        from levelc.compile.region_rebuild import rebuild

        found, _ = self.read(level, None, {}, False, False, ())
        rebuilt = rebuild(found, region, rule, seed, grammar, given)
        return rebuilt, _encoded(rebuilt.level, outputs)[1]

    describe = staticmethod(compiler.describe)


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    sys.setrecursionlimit(20_000)
    gc.freeze()
    gc.set_threshold(50_000)
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        # This keeps reading during a job, so that the worker never outlives its parent.
        with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        os._exit(0)

    def send(data: bytes) -> None:
        replies.write(data)
        replies.flush()

    def send_value(value: object, mark: bytes = b"") -> None:
        send(mark + len(data := pickle.dumps(value)).to_bytes(8) + data)

    def tell_of(path: Path) -> None:
        send_value((path.absolute(), files.stamp_of(path)), READING)

    budget.listeners.append(lambda: send(ON_LAND))
    files.listeners.append(tell_of)
    threading.Thread(target=listen, daemon=True).start()
    while True:
        task = requests.get()
        with files.recording():
            send_value((_perform(*task), files.recorded()))
        gc.collect(1)  # Or the cycles of many jobs pile up under the high threshold.


def _perform(folder: str, budget: Budget, function: str, arguments: tuple[Any, ...]) -> Any:
    try:
        with contextlib.chdir(folder):
            return getattr(Jobs(budget), function)(*arguments)
    except LevelcError as error:
        return error
    except RecursionError:
        return InputError("the input is nested too deeply")
    except MemoryError:
        return BudgetError("the machine ran out of memory")
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{Path(frame.filename).name}:{frame.lineno}"
        hint = "this is a fault in levelc; please report it, with the grammar and the seed"
        return InternalError(f"{type(error).__name__} at {where}: {error}", hints=[hint])
