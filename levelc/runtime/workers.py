"""Running jobs in worker processes, under a budget of time and memory.

clingo can't be interrupted while it grounds and never frees its symbols, so a worker is
killed when it overruns and replaced now and then. Workers are plain subprocesses, which
unlike multiprocessing's don't import the user's main script again.
"""

from __future__ import annotations

import atexit
import os
import pickle
import queue
import threading
import time
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeAlias, TypeVar

from levelc.base.budget import Budget
from levelc.base.errors import SHOW_MISS, BudgetError, InputError, InternalError, LevelcError, Span
from levelc.base.files import Stamp, is_bundled, note_inputs
from levelc.runtime import launcher
from levelc.runtime.arguments import cores

if TYPE_CHECKING:
    from levelc.base.snapshot import Snapshot

JOBS_PER_WORKER = 500
_POLL = 0.05


T = TypeVar("T", covariant=True)
R = TypeVar("R")
P = ParamSpec("P")


@dataclass(frozen=True)
class Job(Generic[T]):
    """A call for a worker to make, and where it runs if not in this folder.

    `on_read` hears of each file that it depends on, at once and on another thread.
    """

    call: Callable[[], T]
    folder: str | None = None
    on_read: Callable[[Path, Stamp], object] | None = None

    @staticmethod
    def of(function: Callable[P, R], *arguments: P.args, **named: P.kwargs) -> Job[R]:
        """The function must be one that a worker can import by its name."""
        return Job(partial(function, *arguments, **named))

    def in_folder(self, folder: str) -> Job[T]:
        return replace(self, folder=folder)

    def watched_by(self, on_read: Callable[[Path, Stamp], object] | None) -> Job[T]:
        return replace(self, on_read=on_read)


_Replies: TypeAlias = "queue.SimpleQueue[tuple[_Worker, bytes | LevelcError]]"


class _Worker:
    """A process, a thread that listens to it, and while it works a thread that watches it."""

    def __init__(self, replies: _Replies) -> None:
        self.process = launcher.start()
        self.replies, self.jobs, self.owner = replies, 0, os.getpid()
        self.overrun: BudgetError | None = None
        self._answered, self._on_land = threading.Event(), False
        self._on_read: Callable[[Path, Stamp], object] | None = None
        self._obstacle: Span | None = None  # The line that most drafts have failed on.
        self._own_rules: list[str] = []  # The user's .lp files that the job has read.
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        assert self.process.stdout
        with self.process.stdout as pipe, suppress(EOFError, pickle.UnpicklingError):
            while True:
                match pickle.load(pipe):
                    case ("failing", line):
                        self._obstacle = line
                    case ("on land",):
                        self._on_land = True
                    case ("reading", path, stamp):
                        self._note_read(path, stamp)
                    # Whoever takes the reply unpickles it, which keeps imports off this thread.
                    case ("reply", reply):
                        self._answered.set()
                        self.replies.put((self, reply))
        self._answered.set()
        self.replies.put((self, self.overrun or InternalError("the compiler's process died")))

    def _note_read(self, path: Path, stamp: Stamp) -> None:
        if stamp and path.suffix == ".lp" and not is_bundled(path):
            self._own_rules.append(path.name)
        if self._on_read:
            self._on_read(path, stamp)

    def send(self, job: Job[object], budget: Budget) -> None:
        assert self.process.stdin
        try:
            request = pickle.dumps((job.folder or os.getcwd(), budget, pickle.dumps(job.call)))
        except FileNotFoundError:
            raise InputError("the current folder no longer exists") from None
        self.jobs, self._answered = self.jobs + 1, threading.Event()
        self._on_land, self._on_read, self._own_rules = False, job.on_read, []
        self._obstacle = None
        threading.Thread(target=self._watch, args=(budget, self._answered), daemon=True).start()
        with suppress(OSError):  # If it has died, the listener says so.
            self.process.stdin.write(request)
            self.process.stdin.flush()

    def _watch(self, budget: Budget, answered: threading.Event) -> None:
        start = time.monotonic()
        while not answered.wait(min(_POLL, budget.in_force()[0])):
            seconds, megabytes = budget.in_force(self._on_land)
            if time.monotonic() >= start + seconds:
                limit, option = f"time limit of {seconds:g} s", "--time-limit"
            elif self.megabytes() > megabytes:
                limit, option = f"memory limit of {megabytes:,} MB", "--memory-limit"
            else:
                continue
            hints = [f"raise {option}, or ask for a smaller level or for lines that are easier"]
            if own := " or ".join(dict.fromkeys(self._own_rules)):
                hints.append(f"a rule in {own} may ground too much")
            if self._obstacle:
                hints = ["most drafts so far failed on this line", *hints, SHOW_MISS]
            self.overrun = BudgetError(f"stopped at the {limit}", self._obstacle, hints)
            self.process.kill()
            return

    def megabytes(self) -> int:
        import psutil

        with suppress(psutil.Error):
            # On Windows a virtual environment's python is a launcher, with the real one its child.
            family = [
                process := psutil.Process(self.process.pid),
                *(process.children() if os.name == "nt" else ()),
            ]
            return int(sum(member.memory_info().rss for member in family)) >> 20
        return 0

    def stop(self) -> None:
        assert self.process.stdin
        self.process.kill()
        with suppress(OSError):
            self.process.stdin.close()
        self.process.wait()


_idle: list[_Worker] = []


def _take(replies: _Replies) -> _Worker:
    with suppress(IndexError):
        while worker := _idle.pop():
            if worker.owner == os.getpid() and worker.process.poll() is None:
                worker.replies = replies
                return worker
    return _Worker(replies)


def warm_up() -> None:
    """Start a worker now, so that the first job needn't wait for one."""
    _idle.append(_take(queue.SimpleQueue()))


def stop_idle() -> None:
    while _idle:
        if (worker := _idle.pop()).owner == os.getpid():
            worker.stop()


def run_all(
    jobs: Iterable[Job[R]],
    budget: Budget,
    workers: int | None,
    meanwhile: Callable[[], object] = list,
) -> Generator[R | LevelcError, None, None]:
    """Each job's result or LevelcError, in the order of the jobs. Memory stays flat."""
    workers = max(1, workers or cores())
    replies: _Replies = queue.SimpleQueue()
    waiting = enumerate(jobs)
    busy: dict[_Worker, int] = {}
    finished: dict[int, Any] = {}
    turn = 0
    try:
        while True:
            while (
                len(busy) < workers
                and len(finished) < 64 * workers
                and (entry := next(waiting, None))
            ):
                busy[worker := _take(replies)] = entry[0]
                worker.send(entry[1], budget)
            if turn in finished and replies.empty():
                result, turn = finished.pop(turn), turn + 1
                yield _unpacked(result) if isinstance(result, bytes) else result
            elif busy:
                meanwhile()
                _collect(replies, busy, finished, budget)
            elif not finished:
                return
            else:
                replies.get()
    finally:
        for worker in busy:
            worker.stop()


def _unpacked(reply: bytes) -> Any:
    result, inputs = pickle.loads(reply)
    note_inputs(*inputs)
    return result


def _collect(
    replies: _Replies,
    busy: dict[_Worker, int],
    finished: dict[int, Any],
    budget: Budget,
) -> None:
    with suppress(queue.Empty):  # On Windows, Ctrl-C doesn't interrupt an endless wait.
        worker, reply = replies.get(timeout=_POLL)
        if worker in busy:
            finished[busy.pop(worker)] = reply
            # What one job leaves behind must not count against the next one's budget.
            worn = worker.jobs >= JOBS_PER_WORKER or 2 * worker.megabytes() > budget.in_force()[1]
            if worn or worker.overrun or not isinstance(reply, bytes):
                worker.stop()
            else:
                _idle.append(worker)


def run(job: Job[R], budget: Budget, meanwhile: Callable[[], object] = list) -> R:
    (result,) = run_all([job], budget, 1, meanwhile)
    return unless_failed(result)


def run_seeds(
    function: Callable[[str, str, Mapping[str, str]], R],
    snapshot: Snapshot,
    seeds: Iterable[str],
    budget: Budget,
    workers: int | None,
) -> Generator[R | LevelcError, None, None]:
    """Call a function with a snapshot's grammar, each seed and the parameters that were given."""
    with snapshot.unpacked() as (folder, name):
        jobs = (Job.of(function, name, seed, snapshot.given).in_folder(folder) for seed in seeds)
        yield from run_all(jobs, budget, workers)


def unless_failed(result: R | LevelcError) -> R:
    if isinstance(result, LevelcError):
        raise result
    return result


atexit.register(stop_idle)
