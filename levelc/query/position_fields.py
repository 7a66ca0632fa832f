"""The fields that depend on position alone, so that any part of one matches any other.

Each takes the world's coordinates in thousandths, as arrays that broadcast, and then the
arguments of its node. It gives millionths.
"""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module

from levelc.algorithms.grid import Array

# Each node's name, with the module that has a function of that name.
SOURCES = dict.fromkeys(("noise", "simplex"), "levelc.algorithms.noise")  # Of the plan's two axes.
SOLID_SOURCES = dict.fromkeys(("noise3", "simplex3"), "levelc.algorithms.noise")  # Of x, y and z.
SOURCES["world"] = SOLID_SOURCES["solid_world"] = "levelc.expand.endless.reader"


def source(name: str) -> Callable[..., Array]:
    function: Callable[..., Array] = getattr(import_module((SOURCES | SOLID_SOURCES)[name]), name)
    return function
