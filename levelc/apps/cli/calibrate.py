"""`levelc calibrate`."""

from __future__ import annotations

import math
import re
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

import click

from levelc.base import files, write_guard
from levelc.base.errors import Unsatisfied

if TYPE_CHECKING:
    from levelc.tools.calibration.calibrator import Calibration

_WIDTH, _FRAMES_SHOWN = 96, 4
_PURPOSES = {
    "can": 'Safe only for "a player can", as in reachable, winnable and no_dead_ends.',
    "cant": 'Safe only for "a player can\'t", as in no_bypass, only_after and require not.',
}


def _positive(context: click.Context, option: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 1e-6 < value < math.inf:
        raise click.BadParameter("it must be a number above 0")
    return value


def _size(context: click.Context, option: click.Parameter, text: str) -> tuple[float, float]:
    if not (found := re.fullmatch(r"\s*(\d*\.?\d+)\s*[xX,\u00d7]\s*(\d*\.?\d+)\s*", text)):
        raise click.BadParameter("give a width and a height, as in 10x14")
    return float(found[1]), float(found[2])


@click.command()
@click.argument("recording")
@click.option(
    "--tile",
    type=float,
    required=True,
    callback=_positive,
    metavar="PIXELS",
    help="The size of a tile, in the units of x and y.",
)
@click.option(
    "--hitbox",
    required=True,
    callback=_size,
    metavar="WxH",
    help="The player's hitbox, in the same units.",
)
@click.option(
    "--fps",
    type=float,
    callback=_positive,
    metavar="N",
    help="Frames in a second, if the recording has no times.",
)
@click.option("--y-up", is_flag=True, help="The game's y points up, not down.")
@click.option("-o", "output", metavar="FILE", help="Write one line as a grammar, for `use`.")
@click.option(
    "--for",
    "claim",
    type=click.Choice(list(_PURPOSES)),
    default="can",
    show_default=True,
    help="Which line to write: for proofs that a player can, or can't.",
)
def calibrate(
    recording: str,
    tile: float,
    hitbox: tuple[float, float],
    fps: float | None,
    y_up: bool,
    output: str | None,
    claim: str,
) -> int:
    """Fit a `movement` line to RECORDING, a CSV of a game's frames, keys and positions."""
    from levelc.tools.calibration import calibrator, line_file

    with files.recording(recording):
        if output:
            line_file.check_replaceable(Path(output))
        found = calibrator.calibrate(Path(recording), tile, hitbox, fps, y_up)
        lines = {
            name: calibrator.movement_line(settings) if settings else None
            for name, settings in (("can", found.can), ("cant", found.cant))
        }
        click.echo("\n".join(_report(found, lines)))
        if not (line := lines[claim]):
            words = "can" if claim == "can" else "can't"
            raise Unsatisfied(f'no movement line is safe for "a player {words}" in this game')
        if output:
            write_guard.write([(output, line_file.encode(_PURPOSES[claim], line))])
            click.echo(f"wrote {output}")
    return 0


def _report(found: Calibration, lines: dict[str, str | None]) -> list[str]:
    report = [f"{found.frames} frames, at {found.rate:.4g} a second"]
    if found.cuts:
        report += _item(f"Skipped as a respawn or a break in the recording{_at(found.cuts)}.")
    for name, line in lines.items():
        none = "// None, because of what is marked below."
        report += ["", f"// {_PURPOSES[name]}", line or none]
    if found.differences:
        report += ["", "Where the game does something that the model doesn't:"]
    for text, frames, can_holds, cant_holds in found.differences:
        marks = [' No line is safe for "can".'] * (not can_holds)
        marks += [' No line is safe for "can\'t".'] * (not cant_holds)
        report += _item(f"{text[:-1]}{_at(list(frames))}.{''.join(marks)}")
    if found.unseen:
        report += ["", "Each line assumes its worst case until you also record these:"]
        report += [row for advice in found.unseen for row in _item(f"{advice.capitalize()}.")]
    untested = "wall jumps, dashes or other abilities"
    if not any("climb" in (settings or ()) for settings in (found.can, found.cant)):
        untested = f"ladders, {untested}"
    return [
        *report,
        "",
        f"Not measured: {untested}.",
        "Travel times are estimates with either line.",
    ]


def _at(frames: list[int]) -> str:
    shown = ", ".join(map(str, frames[:_FRAMES_SHOWN]))
    more = f" and {len(frames) - _FRAMES_SHOWN} more" * (len(frames) > _FRAMES_SHOWN)
    return f" (frame{'s' * (len(frames) > 1)} {shown}{more})" if frames else ""


def _item(text: str) -> list[str]:
    return textwrap.wrap(text, _WIDTH, initial_indent="  - ", subsequent_indent="    ")
