"""The cells in which a device may meet a body, at one time or another."""

from __future__ import annotations

from functools import lru_cache

from levelc.algorithms.grid import Vec, Wrap, cell_at
from levelc.model.devices import Device
from levelc.model.units import TILE
from levelc.movement.scenery import places_of


@lru_cache(maxsize=4096)
def _cells(device: Device, size: Vec, wrap: Wrap, low: int, high: int) -> list[int]:
    """From `low` to `high` above its bottom."""
    half, (width, height, _) = device.half_width, size
    boxes = {
        ((x - half) // TILE, (x + half - 1) // TILE, (y + low) // TILE, (y + high) // TILE)
        for x, y in places_of(device)
    }
    cells = {
        cell_at((column % width, row % height, 0), size)
        for left, right, bottom, top in boxes
        for column in range(left, right + 1)
        for row in range(bottom, top + 1)
        if (wrap[0] or 0 <= column < width) and (wrap[1] or 0 <= row < height)
    }
    return sorted(cells)


def touched_cells(device: Device, size: Vec, wrap: Wrap) -> list[int]:
    return _cells(device, size, wrap, 0, device.height - 1)


def top_cells(device: Device, size: Vec, wrap: Wrap) -> list[int]:
    """Those that hold the feet of a body on top of it."""
    return _cells(device, size, wrap, device.height, device.height)
