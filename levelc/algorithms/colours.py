"""Colours, from text to channels."""

from __future__ import annotations

Rgba = tuple[int, int, int, int]


def rgba(colour: str, alpha: int | None = None) -> Rgba:
    red, green, blue, own_alpha = bytes.fromhex((colour[1:] + "ff")[:8])
    return red, green, blue, own_alpha if alpha is None else alpha
