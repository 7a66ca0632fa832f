"""Errors, limits, files, dice and seed codes: what every other package may use."""
