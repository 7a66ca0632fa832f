"""Graphs, arrays, noise, erosion and quilting. Nothing here knows what a level is."""
