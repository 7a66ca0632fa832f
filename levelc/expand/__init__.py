"""Expansion: running rules over scopes to draft a level."""
