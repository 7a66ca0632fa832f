"""Putting a level into a copy of its save, or into a running game."""

from __future__ import annotations

from pathlib import Path

from levelc.model.site import Site


def land_files(site: Site | None) -> list[Path]:
    """The files and folders of the terrain that a level is built on."""
    if site is None or site.world is None:
        return []
    from levelc.export.worlds.save_writer import inputs_of

    return inputs_of(site.world)
