"""Evolving recipes: a search over parameters and dice, for any grammar."""
