"""`levelc serve`."""

from __future__ import annotations

import signal
import sys
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from levelc.apps.cli import options
from levelc.base.budget import Budget
from levelc.base.errors import InputError, printable
from levelc.runtime import launcher, workers
from levelc.runtime.arguments import cores

if TYPE_CHECKING:
    from levelc.apps.service.message_bus import MessageBus

USUAL_PORT = 7341
_MODULES = {"studio": ("starlette", "uvicorn"), "mqtt": ("paho",), "bundle": ("PyInstaller",)}

host_option = click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    metavar="ADDRESS",
    help="Where to listen. Anyone who can reach it can use it.",
)


def need_extra(extra: str, message: str, *hints: str) -> None:
    if not all(map(find_spec, _MODULES[extra])):
        hint = f"install levelc with its `{extra}` extra, as in: pip install '.[{extra}]'"
        if launcher.IS_BUNDLE:
            hint = f"this bundle was made without levelc's `{extra}` extra"
        raise InputError(message, hints=[hint, *hints])


def _refuse_idle_options(context: click.Context) -> None:
    given = [
        option.opts[0]
        for option in context.command.params
        if isinstance(option, click.Option)
        and context.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE
    ]
    for flag in given:
        if "--bundle" in given and flag != "--bundle":
            hints = ["give it to the bundle's program, when you start that"]
            raise InputError(f"{flag} doesn't go with --bundle", hints=hints)
        if "--stdio" in given and flag in ("--host", "--port"):
            raise InputError(f"{flag} doesn't go with --stdio, which opens no port")
        if "--mqtt" not in given and flag in ("--topic", "--place"):
            raise InputError(f"{flag} needs --mqtt")


def _as_ctrl_c(number: int, frame: FrameType | None) -> None:
    """A game or a service manager stops its child with SIGTERM, and that is no failure."""
    handler = signal.getsignal(signal.SIGINT)
    (handler if callable(handler) else signal.default_int_handler)(number, frame)


def _tell(news: str) -> None:
    with suppress(OSError):  # The game may have closed it.
        click.echo(news, err=True)


def _bus(address: str, topic: str, places: tuple[str, ...]) -> MessageBus:
    need_extra("mqtt", "--mqtt needs paho-mqtt")
    from levelc.apps.service.location_monitor import LocationMonitor
    from levelc.apps.service.message_bus import MessageBus

    return MessageBus(address, topic, LocationMonitor(places), _tell)


def _bundle(source: str, folder: Path) -> None:
    need_extra("bundle", "--bundle needs PyInstaller")
    from levelc.apps.bundle.maker import make_bundle

    made = make_bundle(source, folder, click.echo)
    click.echo(f"wrote {printable(str(folder))}, {made.size / 1e6:,.0f} MB")
    click.echo(f"start it with: {printable(str(made.program))} --stdio")


@click.command()
@click.argument("source", metavar="FOLDER")
@click.option("--stdio", is_flag=True, help="Speak on standard input and output, with no port.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=USUAL_PORT,
    show_default=True,
    help="0 takes any that is free.",
)
@host_option
@click.option("--mqtt", metavar="HOST:PORT", help="Publish maps and players' moves to this broker.")
@click.option(
    "--topic", default="levelc", show_default=True, help="What the names of topics start with."
)
@click.option(
    "--place",
    "places",
    multiple=True,
    metavar="TYPE",
    help="Publish moves only between regions of this type. Repeatable.",
)
@click.option(
    "--bundle",
    type=click.Path(path_type=Path),
    metavar="NEW_FOLDER",
    help="Don't serve, but write the service and the grammars as a program that needs no Python.",
)
@click.option(
    "--jobs", type=click.IntRange(1), help="Requests to work on at once.  [default: all cores]"
)
@options.budget
def serve(
    source: str,
    stdio: bool,
    port: int,
    host: str,
    mqtt: str | None,
    topic: str,
    places: tuple[str, ...],
    bundle: Path | None,
    jobs: int | None,
    budget: Budget,
) -> int:
    """Answer a game's requests for levels, from the grammars in FOLDER, or from one grammar."""
    _refuse_idle_options(click.get_current_context())
    if bundle is not None:
        _bundle(source, bundle)
        return 0
    if stdio and not (sys.stdin and sys.stdout):
        raise InputError("--stdio needs standard input and output to be open")
    if not stdio:
        need_extra("studio", "HTTP needs Starlette and Uvicorn", "--stdio needs no extra")
    workers.warm_up()
    import asyncio

    from levelc.apps.service.job_runner import JobRunner
    from levelc.apps.service.served import Served
    from levelc.apps.service.service import Service

    served = Served.at(source)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        before = signal.signal(signal.SIGTERM, _as_ctrl_c)
        stack.callback(signal.signal, signal.SIGTERM, before)
        if not stdio:
            from levelc.apps.service import http_server

            listener = stack.enter_context(http_server.listen(host, (port,)))
        publish = None if mqtt is None else stack.enter_context(_bus(mqtt, topic, places)).publish
        service = Service(served, JobRunner(budget, jobs or cores()), publish)
        if stdio:
            from levelc.apps.service.stdio import serve_streams

            asyncio.run(serve_streams(service))
        else:
            news = f"the service is at {http_server.address_of(listener)}; Ctrl-C stops it"
            asyncio.run(http_server.serve_http(listener, host, service, lambda: click.echo(news)))
    return 0
