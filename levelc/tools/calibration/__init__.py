"""Fitting a `movement` line to a recording from a game. Start at calibrator.py."""
