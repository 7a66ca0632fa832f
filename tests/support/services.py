"""The service as a game's child process, and a broker for it on loopback."""

import json
import os
import queue
import shutil
import socket
import subprocess
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from support.studios import LEVELC, PATIENCE, started, until

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


def lines_of(pipe):
    """A queue of them, so that a wait for one can time out. The last is empty."""

    def read():
        with suppress(ValueError):
            for line in pipe:
                lines.put(line)
        lines.put("")

    lines = queue.SimpleQueue()
    threading.Thread(target=read, daemon=True).start()
    return lines


class Child:
    def __init__(self, process):
        self.process = process
        self._replies, self._errors = lines_of(process.stdout), lines_of(process.stderr)

    def send(self, text):
        self.process.stdin.write(text)
        self.process.stdin.flush()

    def reply(self):
        line = self._replies.get(timeout=PATIENCE)
        assert line, self.error()
        return json.loads(line)

    def error(self):
        return self._errors.get(timeout=PATIENCE)

    def ask(self, verb, **body):
        self.send(json.dumps({"verb": verb, **body}) + "\n")
        return self.reply()

    def result(self, verb, **body):
        reply = self.ask(verb, **body)
        assert "error" not in reply, reply["error"]["text"]
        return reply["result"]


@contextmanager
def child(*arguments, program=(*LEVELC, "serve"), **options):
    """It must stop cleanly when its input ends, with no error that the test hasn't read."""
    with started([*program, *map(str, arguments), "--stdio"], **PIPES, **options) as process:
        yield (running := Child(process))
        process.stdin.close()
        assert (process.wait(PATIENCE), running.error()) == (0, "")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Broker:
    """Mosquitto. It keeps nothing when it is stopped, and takes the same port again."""

    def __init__(self, folder, settings):
        path = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin", "/usr/local/sbin"])
        if not (program := shutil.which("mosquitto", path=path)):
            pytest.skip("this needs mosquitto")
        pytest.importorskip("paho.mqtt")
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"
        # As root it would become another user, who can't read the test's folder.
        user = "user root\n" * (os.name != "nt" and os.getuid() == 0)
        config = Path(folder, "mosquitto.conf").absolute()
        config.write_text(f"{user}listener {self.port} 127.0.0.1\n{settings}\n", "utf-8")
        self._command = [program, "-c", config]

    def start(self):
        def is_up():
            assert self._process.poll() is None
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self.port)) == 0

        self._process = subprocess.Popen(self._command, stderr=subprocess.DEVNULL)
        until(is_up)

    def kill(self):
        self._process.kill()
        self._process.wait()


@contextmanager
def broker(folder=".", settings="allow_anonymous true"):
    (running := Broker(folder, settings)).start()
    try:
        yield running
    finally:
        running.kill()


class Agent:
    """Another program on the bus, which hears all that the service publishes."""

    def __init__(self, client, topic):
        self._client, self._topic, subscribed = client, topic, threading.Event()
        self._heard = {
            name: queue.SimpleQueue() for name in ("map", "changes", "moves", "errors", "status")
        }
        client.on_connect = lambda *_: client.subscribe([(f"{topic}/{n}", 1) for n in self._heard])
        client.on_subscribe = lambda *_: subscribed.set()
        client.on_message = lambda _, __, m: self._heard[m.topic.split("/")[-1]].put(m.payload)
        client.loop_start()
        assert subscribed.wait(PATIENCE)

    def next(self, name):
        return json.loads(self._heard[name].get(timeout=PATIENCE))

    def send(self, content, retain=False):
        payload = content if isinstance(content, bytes) else json.dumps(content)
        sent = self._client.publish(f"{self._topic}/positions", payload, 1, retain)
        sent.wait_for_publish(PATIENCE)


@contextmanager
def agent(running, topic="levelc", **options):
    from paho.mqtt.client import CallbackAPIVersion, Client

    client = Client(CallbackAPIVersion.VERSION2, reconnect_on_failure=False, **options)
    client.connect("127.0.0.1", running.port)
    try:
        yield Agent(client, topic)
    finally:
        client.disconnect()
