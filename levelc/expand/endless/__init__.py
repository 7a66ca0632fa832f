"""Levels with no edge, of which any part can be built alone."""
