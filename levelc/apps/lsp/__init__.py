"""The language server. Only `server.py` knows the protocol, and nothing here runs a grammar."""
