"""The studio: a page for writing a grammar, and the JSON API that goes with it."""
