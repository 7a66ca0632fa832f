"""The integer units of the simulator."""

TILE = 36_000
FPS = 60
