"""Levels, reports and messages in the terminal. Users' text is never read as markup."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import Vec
from levelc.base.errors import printable
from levelc.export.formats.text_file import lines_of
from levelc.export.pictures.pixels import PLAIN, team_colour
from levelc.model.level import Level
from levelc.model.report import RULINGS, Report
from levelc.model.selection import LIQUID, SOLID
from levelc.model.surface import surface_of

if TYPE_CHECKING:
    from levelc.api import GrammarInfo

_VIOLATIONS_SHOWN = 8
_COLUMN_WIDTH = 10
_KINDS_ACROSS = 3
_HEIGHTS_ACROSS = 64
_SHADES = ".:-=+*#%@"


def console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def say(out: Console, text: str, style: str = "") -> None:
    out.print(Text(printable(text), style), soft_wrap=True)


def show_map(out: Console, level: Level) -> None:
    """In colour with two columns to a cell, or as a plain text map where that can't be shown."""
    if level.size[2] > 1:
        say(out, "to see it, add -o level.png")
        return
    is_plain = not out.is_terminal or out.color_system is None or out.no_color
    if level.heights is not None:
        _show_heights(out, level, is_plain)
        return
    lines = lines_of(level)
    if is_plain:
        for line in lines:
            say(out, line)
        return
    setting, spawns = level.setting, level.spawns
    sky = setting.look.get("sky", ["#000000"])[0][:7]
    kinds = {at: setting.kind_named[kind] for kind, at, _ in level.entities}
    columns = 2 if 2 * level.size[0] <= out.width else 1
    for y, line in zip(reversed(range(level.size[1])), lines, strict=True):
        row = Text()
        for x, char in enumerate(map(printable, line)):
            tile, at = level.tile(x, y), (x, y, 0)
            if at in spawns:
                colour = team_colour(setting, setting.team_of(spawns.index(at), len(spawns)))
                row.append(f"{char}{spawns.index(at) + 1}"[:columns], f"bold black on {colour[:7]}")
            elif at in kinds:
                row.append(
                    char.ljust(columns), f"bold {kinds[at].look.get('color', PLAIN)[:7]} on {sky}"
                )
            elif SOLID in tile.traits:
                row.append(" " * columns, f"on {tile.look.get('color', PLAIN)[:7]}")
            else:
                row.append((char if tile.traits else " ") * columns, f"bright_white on {sky}")
        out.print(row, soft_wrap=True)


def _show_heights(out: Console, level: Level, is_plain: bool) -> None:
    """Shrunk to fit. A character is as tall as two are wide."""
    from levelc.export.pictures.ground import GroundColours

    step = -(-max(level.size) // min(_HEIGHTS_ACROSS, max(1, out.width)))
    heights, tiles = (part[::step, ::step] for part in surface_of(level))
    if is_plain:
        rises = heights[::2] - np.int64(heights.min())
        chars = np.array(list(_SHADES))[rises * len(_SHADES) // (rises.max() + 1)]
        chars[level.setting.having(LIQUID)[tiles[::2]]] = "~"
        for line in chars.tolist():
            say(out, "".join(line))
    else:
        pixels = np.array(GroundColours(level.setting, tiles, heights, step).lit(1, "top"))
        colours = [[f"#{bytes(pixel).hex()}" for pixel in row] for row in pixels.tolist()]
        for upper, lower in zip(colours[::2], [*colours[1::2], colours[-1]], strict=False):
            halves = (("\u2580", f"{a} on {b}") for a, b in zip(upper, lower, strict=True))
            out.print(Text.assemble(*halves), soft_wrap=True)
    assert level.heights is not None
    low, high = level.heights.min() / ONE, level.heights.max() / ONE
    say(out, f"heights from {low:g} to {high:g}; to see it all, add -o level.png")


def show_title(out: Console, level: Level) -> None:
    made = f"{level.recipe['grammar']}, seed {level.recipe['seed']}, " if level.recipe else ""
    size = "x".join(map(str, level.geometry.shown(level.size)))
    say(out, f"{made}{size}, fingerprint {level.fingerprint[:16]} ({level.words})", "bold")
    if level.code:
        say(out, f"code {level.code}")


def show_site(out: Console, level: Level) -> None:
    """Of a level on land: its chronicle's title, and where to find it."""
    from levelc.export.formats.chronicle_file import chronicle_of

    assert level.base
    if title := chronicle_of(level).partition("\n")[0]:
        say(out, title)
    x, z = (level.grid != level.base.grid).any(axis=1).nonzero()
    if len(x):
        x, z = x + level.origin[0], z + level.origin[2]
        middle = f"x {round(x.mean())}, z {round(z.mean())}"
        say(out, f"built around {middle}, within {x.min()},{z.min()},{x.max()},{z.max()}")


def _at(at: Vec) -> str:
    return f"({at[0]}, {at[1]})" if not at[2] else str(at)


def show_report(out: Console, report: Report) -> None:
    for verdict in report.requirements.values():
        if verdict.fails:
            mark, style = "FAILS", "bold red"
        elif verdict.ok:
            mark, style = "ok", "green"
        else:
            mark, style = "dropped" if verdict.judged else "skipped", "yellow"
        out.print(Text.assemble((f"  {mark:8}", style), printable(verdict.text)), soft_wrap=True)
        if verdict.missing:
            say(out, f"{'':12}nothing to judge: {verdict.missing}")
        for violation in verdict.violations[:_VIOLATIONS_SHOWN]:
            where = f"{_at(violation.at)} " if violation.at else ""
            ruling = f" ({RULINGS[violation.ruling]})" if violation.ruling else ""
            say(out, f"{'':12}{where}{violation.message}{ruling}")
        if (more := len(verdict.violations) - _VIOLATIONS_SHOWN) > 0:
            say(out, f"{'':12}and {more} more")
    if report.players:
        _show_players(out, report)


def _show_players(out: Console, report: Report) -> None:
    players = report.players
    in_teams = players[-1].team < len(players)
    kinds = list(players[0].nearest)
    if len(players) == 1 and len(kinds) > _KINDS_ACROSS:
        by_time = sorted(players[0].nearest.items(), key=lambda pair: (pair[1] is None, pair[1]))
        show_table(out, [f"nearest to {_at(players[0].spawn)}", "frames"], by_time)
        return
    headings = [
        "player",
        *["team"] * in_teams,
        "spawn",
        *(f"nearest {k}" for k in kinds),
        "nearest opponent",
        "first to",
    ]
    shown = len(headings) - 2 * (len(players) == 1)  # A lone player has no rivals to compare.
    rows = []
    for number, player in enumerate(players, start=1):
        times = [*map(player.nearest.get, kinds), player.nearest_opponent]
        cells = [number, *[player.team] * in_teams, _at(player.spawn), *times, player.first_to]
        rows.append(cells[:shown])
    table: list[Sequence[object]] = [headings[:shown], *rows]
    if _COLUMN_WIDTH * shown > out.width and len(rows) < shown:  # Turned, it is narrower.
        table = list(zip(*table, strict=True))
    show_table(out, list(map(str, table[0])), table[1:], "times in frames, at 60 a second")


def show_table(
    out: Console,
    headings: Sequence[str],
    rows: Iterable[Sequence[object]],
    caption: str | None = None,
) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, caption=caption)
    for heading in headings:
        table.add_column(Text(printable(heading)), justify="right", overflow="fold")
    for row in rows:
        table.add_row(*("-" if cell is None else Text(printable(str(cell))) for cell in row))
    out.print(table)


@contextmanager
def progress(what: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, and the function that tells it how much is done, of how much."""
    from rich.progress import MofNCompleteColumn, Progress

    errors, columns = console(stderr=True), (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns,
        console=errors,
        transient=True,
        disable=not errors.is_terminal,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task(what, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def show_decisions(out: Console, report: Report) -> None:
    counts = Counter(decision.outcome for decision in report.decisions)
    changes = ", ".join(
        f"{name} {counts[name]}" for name in ("kept", "dropped", "added", "swapped")
    )
    say(
        out,
        f"in draft {report.attempts} the solver {changes}, and left out {counts['unused']} spares",
        "bold",
    )
    styles = {"dropped": "red", "added": "green", "swapped": "yellow", "kept": ""}
    for outcome, style in styles.items():
        for decision in (d for d in report.decisions if d.outcome == outcome):
            where = f" at {_at(decision.cells[0])}" if decision.cells else ""
            say(out, f"  {outcome:8}{decision.what}{where}, from {decision.line}", style)


def show_repair(out: Console, before: Level, after: Level) -> None:
    changes = after.report.decisions
    if not changes:
        say(out, "nothing needs changing", "bold")
        return
    if after.size[2] == 1:
        _show_side_by_side(out, before, after)
    say(out, f"{len(changes)} change" + "s" * (len(changes) > 1), "bold")
    for outcome, what, cells, _ in changes:
        where = (
            f"from {_at(cells[0])} to {_at(cells[1])}"
            if outcome == "moved"
            else f"at {_at(cells[0])}"
        )
        say(out, f"  {outcome:8}{what} {where}")
    show_report(out, after.report._replace(players=()))


def _show_side_by_side(out: Console, before: Level, after: Level) -> None:
    changes = after.report.decisions
    # Only the part round the changes, if the two whole maps don't fit side by side.
    room = (out.width - 4) // 2
    left = max(
        0, min(min(at[0] for c in changes for at in c.cells) - room // 4, after.size[0] - room)
    )
    old, new = ([line[left : left + room] for line in lines_of(level)] for level in (before, after))
    say(out, f"{'before':{len(old[0])}}    after" + f" (from x = {left})" * bool(left), "bold")
    for was, now in zip(old, new, strict=True):
        row = Text(printable(f"{was:6}    "))
        for first, second in zip(was, now, strict=True):
            row.append(printable(second), "bold reverse green" if first != second else "")
        out.print(row, soft_wrap=True)


def show_grammar(out: Console, grammar: GrammarInfo) -> None:
    name, summary, parameters = grammar
    out.print(Text.assemble((printable(name), "bold"), "  ", printable(summary)), soft_wrap=True)
    for parameter in parameters:
        setting = f"{parameter.name}={parameter.default}"
        say(out, f"    {setting:19} {parameter.allowed:17} {parameter.comment}".rstrip())
