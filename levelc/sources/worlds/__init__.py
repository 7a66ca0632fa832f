"""Terrain to build on: Minecraft saves, running games, heightmaps and schematics."""
