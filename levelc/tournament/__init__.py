"""Map pools that anyone can audit. docs/guides/tournaments.md is the organiser's guide."""

from levelc.tournament.audit import Audit, verify
from levelc.tournament.event import commit, draw, make, rebuild_map, reveal, veto

__all__ = ["Audit", "commit", "draw", "make", "rebuild_map", "reveal", "verify", "veto"]
