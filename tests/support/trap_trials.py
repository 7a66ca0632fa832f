"""Comparing `winnable` with brute force, on one random level with keys, doors and switches."""

from __future__ import annotations

import json
import random
import tempfile
from collections import Counter
from pathlib import Path

from judges.soft_locks import soft_locks

from levelc.compile import compiler, level_reader
from levelc.export.formats import Output
from support.random_levels import random_sample


def trial(seed: int) -> Counter[str]:
    """Counts of verdicts and faults. Three levels in four have state."""
    _, grammar, drawn = random_sample(seed, coarse=True, state=seed % 4 > 0)
    free = [index for index, char in enumerate(drawn) if char == "."]
    at = random.Random(seed).choice(free[len(free) // 2 :])
    counts = Counter(maps=1)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "map.txt").write_text(f"{drawn[:at]}G{drawn[at + 1 :]}", encoding="utf-8")
        for flag in ("false", "true"):
            lender = Path(folder, f"{flag}.lg")
            lender.write_text(f"{grammar}require winnable(only_reached = {flag})", encoding="utf-8")
            level = compiler.check(level_reader.read(f"{folder}/map.txt", str(lender), {}), False)
            (verdict,) = level.report.requirements.values()
            counts[f"passed, only_reached = {flag}"] += bool(verdict.ok)
            reasons = {violation.reason for violation in verdict.violations}
    if "no_way" in reasons:
        return counts
    saved = json.loads(Output("json").encode(level))
    goals = [tuple(entity["at"][:2]) for entity in saved["entities"] if entity["kind"] == "goal"]
    is_locked = any(soft_locks(saved, level.spawns[0][:2], goals))
    counts["can be won"], counts["with a soft lock"] = 1, int(is_locked)
    counts["false ok"] = is_locked * sum(n for key, n in counts.items() if key.startswith("passed"))
    counts["failed, with no soft lock found"] = int(bool(reasons) and not is_locked)
    return counts
