"""Putting a level into a copy of its save, or into a running game."""
