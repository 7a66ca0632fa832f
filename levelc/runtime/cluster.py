"""Running a batch's jobs on a Dask cluster, with the grammar sent along."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError
from typing import Any, TypeVar

from levelc.base.budget import Budget
from levelc.base.errors import InputError, LevelcError
from levelc.base.snapshot import Snapshot
from levelc.runtime.workers import Job, run

R = TypeVar("R")
_CONNECT_SECONDS = 10


def _on_worker(snapshot: Snapshot, job: Callable[[str], R], budget: Budget) -> R | LevelcError:
    """Run the job as it would run locally: in a process of its own, under the budget."""
    try:
        with snapshot.unpacked() as (folder, name):
            return run(Job.of(job, name).in_folder(folder), budget)
    except LevelcError as error:
        return error


def _mismatch(snapshot: Snapshot) -> str | None:
    try:
        snapshot.check_installed()
    except InputError as error:
        return error.diagnostic.message
    return None


def run_on_cluster(
    address: str, snapshot: Snapshot, jobs: Iterable[Callable[[str], R]], budget: Budget
) -> Generator[R | LevelcError, None, None]:
    """Like `workers.run_all`, for jobs that take the name of the grammar."""
    try:
        import distributed
    except ImportError:
        raise InputError(
            "--cluster needs Dask", hints=["install levelc with its `cluster` extra"]
        ) from None
    dask: Any = distributed
    again = ["run the same command again to resume"]
    try:
        with dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False) as client:
            if not (threads := sum(client.nthreads().values())):
                raise InputError(f"the scheduler at {address} has no workers")
            for worker, fault in client.run(_mismatch, snapshot).items():
                if fault:
                    raise InputError(f"on the worker {worker}, {fault}")
            # A window of futures keeps memory flat. Dask runs a lost worker's jobs elsewhere.
            pending: deque[Any] = deque()
            for job in jobs:
                pending.append(client.submit(_on_worker, snapshot, job, budget, pure=False))
                if len(pending) > 16 * threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
    except ImportError:
        raise InputError("levelc isn't installed on every worker of the cluster") from None
    except (OSError, ValueError, CancelledError, dask.KilledWorker) as error:
        raise InputError(f"can't use the cluster at {address}: {error}", hints=again) from None
