"""A recipe's overrides: where a build's dice differ from those that its seed would give."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

WHOLE_RANGE = 1_000_000  # A roll is pinned to so many millionths of its range.


def is_under(node: str, top: str) -> bool:
    return node == top or node.startswith(top + "/")


class Overrides(NamedTuple):
    """A node is a stream of dice, named by its path, such as `layout/Main.1/let height.1`.

    `drafts` has the one attempt to make at a stage, `dice` has nodes' keys, from which all
    beneath them follows, and `pins` has single rolls, by node and number.
    """

    drafts: Mapping[str, int]
    dice: Mapping[str, bytes]
    pins: Mapping[tuple[str, int], int]

    def without(self, top: str) -> Overrides:
        return Overrides(
            self.drafts,
            {node: key for node, key in self.dice.items() if not is_under(node, top)},
            {roll: at for roll, at in self.pins.items() if not is_under(roll[0], top)},
        )

    def to_json(self) -> list[dict[str, Any]]:
        return [
            *({"stage": stage, "draft": draft} for stage, draft in sorted(self.drafts.items())),
            *({"node": node, "dice": key.hex()} for node, key in sorted(self.dice.items())),
            *({"node": n, "roll": roll, "at": at} for (n, roll), at in sorted(self.pins.items())),
        ]

    @classmethod
    def from_json(cls, entries: Iterable[Mapping[str, Any]]) -> Overrides:
        """Those that `rebuild` adds are not about dice, and are left out."""
        entries = list(entries)
        return cls(
            {e["stage"]: e["draft"] for e in entries if "draft" in e},
            {e["node"]: bytes.fromhex(e["dice"]) for e in entries if "dice" in e},
            {(e["node"], e["roll"]): e["at"] for e in entries if "at" in e},
        )


NO_OVERRIDES = Overrides({}, {}, {})
