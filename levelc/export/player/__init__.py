"""The player that runs in a browser, and what it is given."""
