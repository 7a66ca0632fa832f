"""Minecraft Java Edition: its blocks, and what they mean to a level."""
