"""How fast the chunks of `world` are built: python -m benchmarks.chunks [chunks]"""

import random
import sys
import time
from collections.abc import Callable
from functools import partial

import psutil

import levelc
from levelc.compile import compiler
from levelc.model.site import Area, Site
from levelc.model.site_options import area_of_chunk
from levelc.runtime.arguments import cores

SEED = "1"


def alone(areas: list[Area]) -> None:
    for area in areas:
        compiler.build("world", SEED, {}, site=Site(area=area))


def streamed(chunks: list[tuple[int, int]], jobs: int) -> None:
    for _ in levelc.build_chunks("world", chunks, SEED, jobs=jobs):
        pass


def with_workers() -> float:
    """The processor time of this process and its workers, past and present."""
    own = psutil.Process()
    return sum(sum(process.cpu_times()[:4]) for process in (own, *own.children()))


def report(what: str, chunks: int, work: Callable[[], None], clock: Callable[[], float]) -> None:
    start = clock()
    work()
    print(f"{chunks / (clock() - start):6.0f} chunks a second: {what}")


def main(count: int = 400) -> None:
    dice = random.Random(1)

    def scattered() -> list[tuple[int, int]]:
        return [
            (dice.randint(-(10**6), 10**6), dice.randint(-(10**6), 10**6)) for _ in range(count)
        ]

    alone([*map(area_of_chunk, scattered()[:50])])
    work = partial(alone, [*map(area_of_chunk, scattered())])
    report("one at a time, far apart, in processor time", count, work, time.process_time)
    work = partial(alone, [area_of_chunk((n % 20, n // 20)) for n in range(count)])
    report("one at a time, side by side, in processor time", count, work, time.process_time)
    work = partial(alone, [Area(n, 0, n + 127, 127) for n in range(0, 4000, 1000)])
    report("64 at a time, as one area, in processor time", 256, work, time.process_time)
    streamed(scattered()[:50], 1)
    work = partial(streamed, scattered(), 1)
    report("build_chunks, far apart, in processor time", count, work, with_workers)
    for jobs in sorted({1, cores()}):
        streamed(scattered()[:50], jobs)
        work = partial(streamed, scattered(), jobs)
        report(f"build_chunks with jobs={jobs}, by the clock", count, work, time.perf_counter)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
