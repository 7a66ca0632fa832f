"""A pool's report: one HTML file that needs nothing else. All text goes through `escape`."""

from __future__ import annotations

import base64
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

from levelc.base.snapshot import stored_at

_STYLE = """
body { background: #14121f; color: #f0eef8; font: 16px/1.5 system-ui, sans-serif; margin: 0 }
main { max-width: 1024px; margin: auto; padding: 1rem }
img { max-width: 100%; image-rendering: pixelated }
h2 { margin-top: 3rem } h2 b, a { color: #ffd75e }
table { border-collapse: collapse; margin: 1rem 0; display: block; overflow-x: auto }
th, td { padding: .2rem .7rem; border-bottom: 1px solid #353050; text-align: left }
th, small { color: #9a96b4; font-weight: normal } td { overflow-wrap: anywhere }
.figures td { white-space: nowrap }
"""
_KEY = (
    "Times are in frames, at 60 a second, and positions count from the bottom left. Exposure is "
    "the share of the ground that can see the spawn. Exits are the ledges one move away. Verdicts "
    "are about travel times; wins are from simulated matches between bots, with 95% intervals."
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


def _map(entry: Mapping[str, Any], preview: bytes) -> str:
    spawns, verdicts, matches = entry["spawns"], entry["verdicts"], entry["matches"]
    wins = (
        [f"{s:.1%} ({low:.1%} to {high:.1%})" for s, low, high in matches["shares"]]
        if matches
        else [None] * len(spawns)
    )
    columns: dict[str, Iterable[object]] = {
        "Spawn": range(1, len(spawns) + 1),
        "At": (tuple(s["at"][:2]) for s in spawns),
        "Team": (s["team"] for s in spawns),
        "To the centre": (s["to_centre"] for s in spawns),
        "To an opponent": (s["nearest_opponent"] for s in spawns),
        "Height": (s["height"] for s in spawns),
        "Exposure": (f"{s['exposure']:.0%}" for s in spawns),
        "Exits": (s["exits"] for s in spawns),
        "Wins": wins,
    }
    teams = (" v ".join("+".join(map(str, side)) for side in split) for split in verdicts["teams"])
    facts = {
        "1v1 is fair at spawns": ", ".join(f"{a} v {b}" for a, b in verdicts["1v1"]) or "no pair",
        "Teams are fair as": ", ".join(teams) or "no split",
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
    links = " ".join(f'<a href="#map-{int(e["number"])}">{int(e["number"])}</a>' for e in maps)
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{title}</title><style>{_STYLE}</style>\n<main><h1>{title}</h1>\n"
        f"{_facts(facts)}<p>Maps: {links}</p><p><small>{_KEY}</small></p>\n"
        + "".join(_map(entry, previews[entry["number"]]) for entry in maps)
        + "</main></html>\n"
    )
