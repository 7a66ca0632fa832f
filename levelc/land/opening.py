"""From what the user named to a source of terrain."""

from __future__ import annotations

from pathlib import Path

from levelc.errors import InputError
from levelc.land.anvil import Save
from levelc.land.source import Source
from levelc.level.site import Site


def open_source(site: Site) -> Source:
    if site.world is None:
        raise InputError("an area is a part of a world, and no world is given")
    path = Path(site.world)
    try:
        if not path.exists():
            raise InputError(f"{path} doesn't exist")
        return Save(path, site.area)
    except OSError as error:
        raise InputError(f"can't read {path}: {error.strerror}") from None
