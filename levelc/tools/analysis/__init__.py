"""Studying finished levels: measures, simulated matches, and the range of a grammar."""
