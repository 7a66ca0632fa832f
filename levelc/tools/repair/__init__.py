"""Finding the fewest changes that make a finished level meet its requirements."""
