"""Terrain as arrays of integers over the plan. Nothing here knows the language."""
