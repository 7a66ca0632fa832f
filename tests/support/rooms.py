"""A fair grammar that is quick to build, for tests in which the level is not the point."""

ROOM = """
use platformer
level Room size (14, 7)
Room -> frame(border) mirror x { box bottom (100%, 3) repeat x 1 { Column } }
Column -> box bottom (1, 1..2) surface | ladder | nothing
place 2 spawn on ground apart 9 mirrored
place 2 powerup on ground apart 3 mirrored
require reachable
require fair(powerup)
"""
