"""Movement: from physics to moves, and from moves to a graph of places."""
