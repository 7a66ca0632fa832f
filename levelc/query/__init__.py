"""Asking questions of a level or a draft: selections, fields, light and simulated matches."""
