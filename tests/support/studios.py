"""Commands that run until Ctrl-C, and Chromium to look at a page with."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

import psutil
import pytest

LEVELC = [sys.executable, "-P", "-m", "levelc"]
STOP = signal.SIGTERM if os.name == "nt" else signal.SIGINT
LAPTOP = {"width": 1366, "height": 768}
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE = 90  # Seconds before a wait is taken for a hang.


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def heed_ctrl_c():
    """A shell's background jobs ignore it, and so would all that their tests start."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@contextmanager
def started(command, **options):
    """It is killed at the end if it still runs, so that a test fails and does not hang."""
    prepare = None if os.name == "nt" else heed_ctrl_c
    with subprocess.Popen(command, preexec_fn=prepare, encoding="utf-8", **options) as process:
        try:
            yield process
        finally:
            process.kill()


class Studio:
    def __init__(self, process):
        self.process = process
        self.address = re.search(r"http://\S+/", process.stdout.readline())[0]

    def workers(self):
        return psutil.Process(self.process.pid).children()


@contextmanager
def studio(grammar, *options, folder=None, verb="studio"):
    """It must stop cleanly, having printed no error. With `verb="serve"` it has no page."""
    command = [*LEVELC, verb, grammar, "--port", "0", *options]  # A later --port wins.
    with started(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            yield Studio(process)
        finally:
            process.send_signal(STOP)
            errors = process.communicate(timeout=PATIENCE)[1]
        assert not errors and (process.returncode == 0 or os.name == "nt"), errors


@contextmanager
def watching(*arguments):
    """What it prints goes to the file `log`."""
    command, log = [*LEVELC, "build", "--watch", *arguments], Path("log").absolute()
    with log.open("w") as file, started(command, stdout=file, stderr=file) as process:
        try:
            yield psutil.Process(process.pid)
        finally:
            process.send_signal(STOP)
            process.wait(PATIENCE)
    assert "Traceback" not in log.read_text("utf-8")


@contextmanager
def chromium():
    program = os.environ.get("LEVELC_CHROMIUM") or shutil.which("chromium")
    if not program:
        pytest.skip("this needs chromium on the PATH, or named in LEVELC_CHROMIUM")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        yield browser
        browser.close()


@contextmanager
def blank_tab(browser, **options):
    context = browser.new_context(**{"viewport": LAPTOP} | options)
    context.set_default_timeout(1000 * PATIENCE)
    with closing(context):
        yield context.new_page()


@contextmanager
def faultless(page, origin):
    """Nothing in it may throw, break its content policy, or ask for anything from elsewhere."""
    faults, own = [], (origin, f"blob:{origin}", "data:")
    listeners = {
        "pageerror": lambda error: faults.append(error.stack),
        "console": lambda line: "Content Security" in line.text and faults.append(line.text),
        "request": lambda sent: sent.url.startswith(own) or faults.append(sent.url),
    }
    for event, listener in listeners.items():
        page.on(event, listener)
    try:
        yield page
    finally:
        for event, listener in listeners.items():
            page.remove_listener(event, listener)
        assert not faults


@contextmanager
def tab(browser, origin, **options):
    with blank_tab(browser, **options) as page, faultless(page, origin):
        yield page
