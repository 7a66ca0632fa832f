"""The JSON service: over HTTP, over standard streams and on a message bus. The studio uses it."""
