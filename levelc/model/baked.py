"""A field that has been worked out for the whole plan, and its form in a saved level."""

from __future__ import annotations

import base64
import zlib

import numpy as np

from levelc.algorithms.grid import Array
from levelc.base import limits

_MOST_BYTES = 8 * limits.LEVEL_SIDE**2


class Baked:
    """`values` are in millionths."""

    def __init__(self, values: Array) -> None:
        self.values = values

    def to_json(self) -> dict[str, object]:
        packed = zlib.compress(np.ascontiguousarray(self.values, "<i8").tobytes())
        return {"shape": list(self.values.shape), "values": base64.b64encode(packed).decode()}

    @classmethod
    def from_json(cls, shape: list[int], values: str) -> Baked:
        """Raises ValueError."""
        try:
            data = zlib.decompressobj().decompress(base64.b64decode(values), _MOST_BYTES)
        except zlib.error:
            raise ValueError("a stored field can't be unpacked") from None
        return cls(np.frombuffer(data, "<i8").reshape(shape))
