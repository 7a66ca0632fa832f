"""The units of fixed-point numbers. Levels are decided in integers, to be the same everywhere."""

from __future__ import annotations

ONE = 1000  # Fields, and the numbers that requirements see, count in thousandths.
FINE = 1_000_000  # Fields that only rules can read count in millionths, as terrain needs that.
