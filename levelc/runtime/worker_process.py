"""The worker's side of `levelc.runtime.workers`: the loop that runs jobs."""

from __future__ import annotations

import contextlib
import gc
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO

from levelc.base import budget, files
from levelc.base.budget import Budget
from levelc.base.errors import BudgetError, InputError, InternalError, LevelcError


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    sys.setrecursionlimit(20_000)
    gc.set_threshold(50_000)
    import_module("levelc.compile.compiler")  # Nearly every job needs it.
    gc.freeze()
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    pipe = take_standard_input()
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        # This keeps reading during a job, so that the worker never outlives its parent.
        with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                requests.put(pickle.load(pipe))
        os._exit(0)

    def send(*message: object) -> None:
        pickle.dump(message, replies)
        replies.flush()

    budget.listeners.append(lambda: send("on land"))
    budget.obstacle_listeners.append(lambda line: send("failing", line))
    # Once in a job is enough for each file.
    tell_of = cache(lambda path: send("reading", path.absolute(), files.stamp_of(path)))
    files.listeners.append(tell_of)
    threading.Thread(target=listen, daemon=True).start()
    while True:
        task = requests.get()
        tell_of.cache_clear()
        with files.recording():
            send("reply", pickle.dumps((_perform(*task), files.recorded())))
        gc.collect(1)  # Or the cycles of many jobs pile up under the high threshold.


def take_standard_input() -> BinaryIO:
    """Moves it to a descriptor of its own, and leaves the null device in its place.

    Windows holds up all else that is asked of a pipe while a read waits on it. The Fortran
    library that comes with scipy inspects standard input as it loads, so it would wait for ever.
    """
    pipe = os.fdopen(os.dup(0), "rb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return pipe


def _perform(folder: str, allowed: Budget, call: bytes) -> Any:
    try:
        with contextlib.chdir(folder):
            budget.start(allowed)
            return pickle.loads(call)()  # Here, as it may import modules.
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
