"""A search of the runner's physics, on frozen tiles.

A `Sweep` covers every input, and errs only in the player's favour, so it proves what a player
can't do. A `PlaySearch` follows one with a real body, and so proves what a player can.
"""
