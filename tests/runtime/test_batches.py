"""Batches resume, and a cluster writes what a local run writes."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from conftest import run, write
from support.map_editors import make_tileset
from support.rooms import ROOM

from levelc import InputError
from levelc.runtime.cluster import run_on_cluster


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def wait_for(condition, process):
    while not condition():
        assert process.poll() is None
        time.sleep(0.02)


def start(*arguments, **options):
    return psutil.Popen(
        [sys.executable, "-P", "-m", *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        **options,
    )


def test_a_killed_batch_resumes_where_it_stopped():
    command = [
        "build",
        write("g.lg", ROOM),
        "--seeds",
        "1..24",
        "-o",
        "out/{seed}.txt",
        "-o",
        "out/{seed}.json",
    ]
    process = start("levelc", *command)
    wait_for(Path("out/6.txt").exists, process)
    process.kill()
    process.communicate()
    written = Path("out/1.txt").stat().st_mtime_ns
    os.remove("out/2.json")
    write("out/3.txt", "overwritten")
    assert "were already there" in run(*command).stdout
    assert Path("out/1.txt").stat().st_mtime_ns == written
    run(*(word.replace("out/", "fresh/") for word in command))
    assert {
        name: data for name, data in contents("out").items() if not name.startswith(".")
    } == contents("fresh")


def test_a_batch_resumes_only_what_is_the_same():
    command = ["build", write("g.lg", ROOM), "--seeds", "1..2", "-o", "{seed}.json"]
    assert "already" not in run(*command).stdout and "2 were already there" in run(*command).stdout
    for option in (["-D", "jump=4.3"], [], ["--routes"]):
        assert "already" not in run(*command, *option).stdout
    write("g.lg", ROOM + "place 0 powerup")
    assert "already" not in run(*command, "--routes").stdout


@pytest.fixture
def cluster():
    """A real scheduler and two workers on loopback. The workers can't see the grammar's folder."""
    distributed = pytest.importorskip("distributed")
    os.mkdir("elsewhere")
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    processes = [
        start(
            "distributed.cli.dask_scheduler",
            *local,
            "--port",
            "0",
            "--scheduler-file",
            "scheduler.json",
        )
    ]
    try:
        wait_for(
            lambda: (
                Path("scheduler.json").exists()
                and Path("scheduler.json").read_text().rstrip().endswith("}")
            ),
            processes[0],
        )
        address = json.loads(Path("scheduler.json").read_text())["address"]
        worker = ["distributed.cli.dask_worker", address, *local, "--no-nanny", "--nthreads", "1"]
        processes += [start(*worker, cwd="elsewhere") for _ in range(2)]
        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, processes[1:]
    finally:
        for process in processes:
            if process.poll() is None:
                process.kill()
            process.communicate()


def test_a_cluster_that_loses_a_worker_writes_the_same_bytes(cluster):
    address, workers = cluster
    write("parts/low.lg", "place 2 powerup apart 2 mirrored")
    write("calm.lp", "%! requirement calm\n%! uses tiles\n:- has(_,deadly).")
    write("g.lg", ROOM + 'use "parts/low"\nrequire calm')
    command = ["build", "g.lg", "--seeds", "1..40", "-D", "jump=3.5"]
    outputs = ["-o", "FOLDER/{seed}.json", "-o", "FOLDER/{seed}.png"]
    outputs += ["-o", "FOLDER/{seed}.tmx", "--tileset", make_tileset()]
    process = start(
        "levelc", *command, *(o.replace("FOLDER", "remote") for o in outputs), "--cluster", address
    )
    wait_for(Path("remote/4.png").exists, process)
    assert all(worker.children() for worker in workers) and not Path("remote/40.png").exists()
    workers[0].kill()
    assert "built 40 of 40" in process.communicate()[0]
    run(*command, *(o.replace("FOLDER", "local") for o in outputs))
    assert contents("remote") == contents("local") and len(contents("local")) == 160


def test_a_scheduler_that_does_not_answer(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("levelc.runtime.cluster._CONNECT_SECONDS", 0.5)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(InputError, match="can't use the cluster"):
            next(run_on_cluster(address, None, [], None))
