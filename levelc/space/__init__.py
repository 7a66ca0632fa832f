"""Questions about a grid whose cells may still depend on open choices."""
