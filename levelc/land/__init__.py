"""Terrain that a level is built on: where it comes from, and what a survey finds there."""
