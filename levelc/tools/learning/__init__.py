"""Writing a grammar that makes more levels like some hand-made ones."""
