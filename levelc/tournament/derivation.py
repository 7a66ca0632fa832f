"""From a plan and its secrets to the seeds of the maps. pool-derivation.md specifies it."""

from __future__ import annotations

import hmac
import unicodedata
from collections.abc import Mapping
from typing import Any

from levelc.base.snapshot import canonical

Plan = Mapping[str, Any]


def tidy(text: str) -> str:
    """One spelling for a public value, so that nobody can shop among its spellings."""
    return " ".join(unicodedata.normalize("NFC", text).lower().split())


def is_plain(value: str) -> bool:
    """Beyond ASCII there are invisible marks and look-alikes, and so endless spellings."""
    return value.isascii() and value.isprintable()


def _mac(key: bytes, message: list[Any]) -> bytes:
    return hmac.digest(key, canonical(message).encode(), "sha256")


def commitment(plan: Plan, seed: str, salt: str) -> str:
    return _mac(bytes.fromhex(salt), ["commitment", plan, seed]).hex()


def pool_key(
    plan: Plan, seed: str, salt: str, contributions: Mapping[str, str], beacon_value: str
) -> bytes:
    values = [tidy(contributions[name]) for name in plan["contributors"]]
    return _mac(bytes.fromhex(salt), ["key", plan, seed, values, tidy(beacon_value)])


def candidate_seed(key: bytes, candidate: int) -> str:
    return str(int.from_bytes(_mac(key, ["map", candidate])[:8]))
