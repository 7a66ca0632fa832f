"""Moves among things that move, slope, push and vanish, found by playing them.

A *hop* goes from one spot to the next, such as from a ledge onto a lift. A chain of hops from one
place to another is a move. It may have to start on a *cue*, which a player waits for in safety.
"""
