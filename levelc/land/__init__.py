"""The land under a level: its survey, its trees, and roads over it."""
