"""A pool's report: one HTML file that needs nothing else. All text goes through `escape`."""

from __future__ import annotations

import base64
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

from levelc.base.snapshot import stored_at
from levelc.query.matches import KIND_LEEWAY
from levelc.tournament.line_ups import FAIR

_STYLE = """
body { background: #14121f; color: #f0eef8; font: 16px/1.5 system-ui, sans-serif; margin: 0 }
main { max-width: 1024px; margin: auto; padding: 1rem }
img { max-width: 100%; image-rendering: pixelated }
h2 { margin-top: 3rem } h2 b, a { color: #ffd75e }
table { border-collapse: collapse; margin: 1rem 0; display: block; overflow-x: auto }
th, td { padding: .2rem .7rem; border-bottom: 1px solid #353050; text-align: left }
th, small { color: #9a96b4; font-weight: normal } td { overflow-wrap: anywhere }
.figures td { white-space: nowrap }
h1 { font-size: 1.5rem; margin: 0 }
code { font-size: .85rem; user-select: all; word-break: break-all }
.fair { color: #7fe08a } .doubtful { color: #ff9d8a }
@media (max-width: 44rem) {
  .summary tbody { display: block } .summary th, .summary td { border: 0; padding: .1rem 0 }
  .summary tr { display: grid; grid-template-columns: 3rem 1fr 1fr; gap: 0 .5rem;
                padding: .4rem 0; border-bottom: 1px solid #353050 }
  .summary tr > :last-child { grid-column: 2 / -1 }
}
"""
_KEY = (
    "Times are in frames, at 60 a second, and positions count from the bottom left. Exposure is "
    "the share of the ground that can see the spawn. Exits are the ledges one move away. Wins are "
    "those of levelc simulate, with 95% intervals, and then for each kind of bot. Twins are spawns "
    "that a symmetry of the map swaps, so their wins are pooled."
)


def _table(headings: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    def line(tag: str, cells: Sequence[object]) -> str:
        shown = ("none" if cell is None else escape(str(cell)) for cell in cells)
        return "<tr>" + "".join(f"<{tag}>{cell}</{tag}>" for cell in shown) + "</tr>\n"

    body = "".join(line("td", row) for row in rows)
    return f'<table class="figures">{line("th", headings)}{body}</table>\n'


def _facts(facts: Mapping[str, object]) -> str:
    rows = (
        f"<tr><th>{escape(name)}</th><td>{escape(str(fact))}</td></tr>\n"
        for name, fact in facts.items()
        if fact
    )
    return f"<table>{''.join(rows)}</table>\n"


def _listed(pairs: Mapping[str, object]) -> str:
    return ", ".join(f"{name} {value}" for name, value in pairs.items() if value is not None)


def _best_spawn(matches: Mapping[str, Any] | None) -> str:
    if not matches or matches["draws"] == matches["played"]:
        return "unknown"
    shares = [share for share, _, _ in matches["shares"]]
    best = [str(n) for n, share in enumerate(shares, start=1) if share == max(shares)]
    return f"{'all' if len(best) == len(shares) else ', '.join(best)} at {max(shares):.1%}"


def _summary(maps: Sequence[Mapping[str, Any]]) -> str:
    """On a narrow screen, each code goes on a line of its own."""
    rows = "".join(
        f'<tr><td><a href="#map-{int(entry["number"])}">{int(entry["number"])}</a></td>'
        f'<td class="{"fair" if entry["verdict"] == FAIR else "doubtful"}">'
        f"{escape(entry['verdict'])}</td><td>{escape(_best_spawn(entry['matches']))}</td>"
        f"<td><code>{escape(entry['code'])}</code></td></tr>\n"
        for entry in maps
    )
    headings = "".join(f"<th>{name}</th>" for name in ("Map", "Verdict", "Best spawn", "Code"))
    bands = sorted({(m["sides"], m["band"]) for entry in maps if (m := entry["matches"])})
    rules = "".join(
        f" With {int(sides)} sides, each must also win within {100 * band:.1f} points of "
        f"{1 / sides:.1%} of the simulated matches, and within {100 * KIND_LEEWAY * band:.1f} "
        "points for each kind of bot."
        for sides, band in bands
    )
    return (
        f'<table class="summary"><tr>{headings}</tr>\n{rows}</table>\n'
        f"<p><small>On a fair map, the sides' travel times tie.{rules}</small></p>\n"
    )


def _wins(matches: Mapping[str, Any] | None) -> str:
    if not matches:
        return ""
    rows = (
        (
            spawn + 1,
            f"{share:.1%} ({low:.1%} to {high:.1%})",
            *(f"{shares[spawn]:.1%}" for shares in matches["kinds"].values()),
        )
        for spawn, (share, low, high) in enumerate(matches["shares"])
    )
    return _table(["Spawn", "Wins", *map(str.capitalize, matches["kinds"])], rows)


def _map(entry: Mapping[str, Any], preview: bytes) -> str:
    spawns, verdicts = entry["spawns"], entry["verdicts"]
    columns: dict[str, Iterable[object]] = {
        "Spawn": range(1, len(spawns) + 1),
        "At": (tuple(s["at"][:2]) for s in spawns),
        "Team": (s["team"] for s in spawns),
        "To the centre": (s["to_centre"] for s in spawns),
        "To an opponent": (s["nearest_opponent"] for s in spawns),
        "Height": (s["height"] for s in spawns),
        "Exposure": (f"{s['exposure']:.0%}" for s in spawns),
        "Exits": (s["exits"] for s in spawns),
    }
    teams = (" v ".join("+".join(map(str, side)) for side in split) for split in verdicts["teams"])
    twins = entry["matches"]["twins"] if entry["matches"] else ()
    facts = {
        "Verdict": entry["verdict"],
        "Twins": "; ".join(", ".join(map(str, group)) for group in twins),
        "1v1 is fair at spawns": ", ".join(f"{a} v {b}" for a, b in verdicts["1v1"]) or "no pair",
        "Teams are fair as": ", ".join(teams) or "no split" * (len(spawns) >= 4),
        "Free-for-all": "fair" if verdicts["free_for_all"] else "not fair",
        "Style": _listed(entry["measures"]),
        "Replaces": entry["replaces"] and f"map {entry['replaces']}",
        "Code": entry["code"],
        "Fingerprint": entry["fingerprint"],
    }
    number, image = int(entry["number"]), base64.b64encode(preview).decode()
    return (
        f'<h2 id="map-{number}"><b>{number}</b> {escape(entry["words"])}</h2>\n'
        f'<img alt="Map {number}" src="data:image/png;base64,{image}">\n'
        + _wins(entry["matches"])
        + _table(list(columns), zip(*columns.values(), strict=True))
        + _table(
            ["Time to the power-up at", *(tuple(at[:2]) for at in entry["powerups"])],
            ((f"from spawn {n}", *s["to_powerups"]) for n, s in enumerate(spawns, start=1)),
        )
        + _facts(facts)
        + _table(
            ["Spawn rotation", *(f"entrant {n + 1}" for n in range(len(spawns)))],
            ((f"game {n}", *row) for n, row in enumerate(entry["rotation"], start=1)),
        )
    )


def report(manifest: Mapping[str, Any], previews: Mapping[int, bytes]) -> str:
    plan, maps = manifest["plan"], [entry for entry in manifest["maps"] if not entry["vetoed"]]
    title = escape(f"Map pool: {stored_at(plan['grammar']).stem}")
    unlike = manifest["unlikeness"]
    facts = {
        "Made by": f"levelc {plan['version']}",
        "Parameters": _listed(plan["parameters"]),
        "Style bands": _listed(manifest["bands"]),
        "Chosen from": f"{manifest['candidates']} candidates",
        "The two most alike, as drawn": unlike
        and f"differ in {unlike / 10}% of the cells that either has to stand on or climb",
        "Commitment": manifest["commitment"],
        **{f"From {name}": value or "nothing" for name, value in manifest["contributions"].items()},
        "Public value": plan["beacon"] and f"{plan['beacon']}: {manifest['beacon_value']}",
        "Vetoed": ", ".join(map(str, manifest["vetoes"])),
    }
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{title}</title><style>{_STYLE}</style>\n<main><h1>{title}</h1>\n"
        f"{_summary(maps)}{_facts(facts)}<p><small>{_KEY}</small></p>\n"
        + "".join(_map(entry, previews[entry["number"]]) for entry in maps)
        + "</main></html>\n"
    )
