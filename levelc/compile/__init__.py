"""The pipeline from a grammar and a seed to a verified level, and its report and recipe."""
