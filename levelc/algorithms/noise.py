"""Smooth random fields, the same on every machine and in every window.

Features are about `size` cells across, and `tall` cells high. Each further octave has half the
size, while that is a cell or more, and `roughness` of the strength. That and `ridges` are in
thousandths.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from levelc.algorithms import gradient_noise
from levelc.algorithms.fixed_point import FINE, ONE
from levelc.algorithms.grid import Array
from levelc.base.dice import Dice

_STRIP = 1 << 15  # So many cells at a time stay in the processor's cache.
_BITS = 16
_FULL = 1 << _BITS


def _weights(count: int, roughness: int) -> list[int]:
    weights = [(roughness**octave << 15) // ONE**octave for octave in range(count)]
    return [weight // math.gcd(*weights) for weight in weights if weight]


def _plain(octaves: list[Array], weights: list[int], peak: int) -> Array:
    total = sum(octave * np.int64(weight) for octave, weight in zip(octaves, weights, strict=True))
    # Independent octaves add in squares, so this keeps the spread the same for any count.
    strength = math.isqrt(peak**2 * sum(weight**2 for weight in weights))
    return np.asarray(np.clip(FINE * total // strength, -FINE, FINE))


def _ridged(octaves: list[Array], weights: list[int], peak: int) -> Array:
    """Crests lie where an octave is 0. Each shows less where the last was low, as in valleys."""
    total, shown = np.array(0), np.array(_FULL)
    for octave, weight in zip(octaves, weights, strict=True):
        crest = np.maximum(_FULL - np.abs(octave) * np.int64(_FULL) // peak, 0)
        crest = crest * crest * shown >> 2 * _BITS
        total, shown = total + weight * crest, np.minimum(3 * crest >> 1, _FULL)
    return np.asarray(2 * FINE * total // (_FULL * sum(weights)) - FINE)


def _fractal(
    one_octave: Callable[[Dice, Sequence[Array], Sequence[int]], Array],
    places: Sequence[Array],
    sizes: Sequence[int],
    key: str,
    octaves: int = 1,
    roughness: int = ONE // 2,
    ridges: int = 0,
) -> Array:
    shape = np.broadcast(*places).shape
    places = [np.array(along, np.int64, copy=None, ndmin=max(1, len(shape))) for along in places]
    weights = _weights(max(1, min(octaves, sizes[0].bit_length(), 16)), roughness)
    is_flat_perlin = one_octave is gradient_noise.perlin_flat
    peak = gradient_noise.PERLIN_PEAK if is_flat_perlin else gradient_noise.PEAK
    dice, spacing = Dice(key.encode()), [size * ONE for size in sizes]
    values = np.empty(shape or 1, np.int64)
    rows = max(1, _STRIP * len(values) // max(1, values.size))
    for start in range(0, len(values) if values.size else 0, rows):
        strip = [along[start : start + rows] if len(along) > 1 else along for along in places]
        layers = [
            one_octave(dice.fork(octave), [along << octave for along in strip], spacing)
            for octave in range(len(weights))
        ]
        part = _plain(layers, weights, peak) if ridges < ONE else 0
        if ridges:
            part = part + (_ridged(layers, weights, peak) - part) * ridges // ONE
        values[start : start + rows] = part
    return values.reshape(shape)


def noise(x: Array, z: Array, key: str, size: int, *style: int) -> Array:
    """`style` is the octaves, the roughness and the ridges, here and below."""
    return _fractal(gradient_noise.perlin_flat, (x, z), (size, size), key, *style)


def simplex(x: Array, z: Array, key: str, size: int, *style: int) -> Array:
    return _fractal(gradient_noise.simplex, (x, z), (size, size), key, *style)


def noise3(x: Array, y: Array, z: Array, key: str, size: int, tall: int, *style: int) -> Array:
    return _fractal(gradient_noise.perlin_solid, (x, y, z), (size, tall, size), key, *style)


def simplex3(x: Array, y: Array, z: Array, key: str, size: int, tall: int, *style: int) -> Array:
    return _fractal(gradient_noise.simplex, (x, y, z), (size, tall, size), key, *style)
