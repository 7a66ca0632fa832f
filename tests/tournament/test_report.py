"""A pool's verdicts and figures follow the matches that `levelc simulate` plays."""

import re
from pathlib import Path

from conftest import run, write

from levelc import tournament
from levelc.tournament.assessment import assess_seed

GRAMMAR = """
use platformer
level Main size ({width}, 3)
Main -> box bottom (100%, 1) surface  box middle (100%, 1) stamp(Row)
block Row
  | {row} |
{lines}
"""
TIED = "require fair(simulated = false)"


def grammar(row, lines=TIED):
    return write("g.lg", GRAMMAR.format(width=len(row), row=row, lines=lines))


def test_the_report_opens_with_a_summary_and_agrees_with_simulate():
    # Every time ties, but the outer players are never in both of the first two fights.
    row = "S.P" + "." * 11 + "S.P" + "." * 9 + "P.S" + "." * 11 + "P.S"
    (entry,) = tournament.make(grammar(row), "pool", 1, reserve=0)["maps"]
    page, shown = Path("pool/report.html").read_text("utf-8"), run("simulate", "pool/maps/01.json")
    figures = re.findall(r"\) +([\d.]+%) +([\d.]+% to [\d.]+%)", shown.stdout)
    assert len(figures) == 4 and figures == figures[::-1] and "1, 4; 2, 3" in shown.stdout
    assert re.findall(r"<td>([\d.]+%) \((.*?)\)", page) == figures

    best = max(share for share, _ in figures)
    summary = re.sub(r"<.*?>", "|", page[page.index("<table") : page.index("</table>")])
    assert [cell for cell in summary.split("|") if cell.strip()] == [
        *("Map", "Verdict", "Best spawn", "Code"),
        *("1", "uneven wins", f"1, 4 at {best}", entry["code"]),
    ]
    assert float(best[:-1]) > 28.5 and not entry["verdicts"]["free_for_all"]
    assert [1, 4] in entry["verdicts"]["1v1"]


def test_a_line_up_is_fair_only_if_its_times_tie_and_its_wins_are_within_the_band():
    def verdicts(row, lines=TIED):
        entry = assess_seed(grammar(row, lines), "1", {}).entry
        return entry["verdict"], entry["verdicts"]["1v1"]

    # Both are 2 tiles from a power-up and first to 2, but the right one's second is a detour.
    row = "S.PP" + "." * 12 + "P.S" + "." * 24 + "P"
    assert verdicts(row) == ("uneven wins", [])
    assert verdicts(row, TIED + "\nprefer even_odds(30%)") == ("fair", [[1, 2]])
    assert verdicts("S.P.............P.S") == ("fair", [[1, 2]])
    assert verdicts("S.P.......P.......S", "prefer fair(odds = 30%)") == ("unequal start", [])
