"""Solving: settling open choices so that every requirement holds."""
