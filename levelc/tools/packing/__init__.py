"""Packs: many levels of one grammar, with one tileset and an index, to ship with a game."""
