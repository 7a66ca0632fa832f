"""The studio: a page for writing a grammar, which it adds to the JSON service."""
