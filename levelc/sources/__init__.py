"""Reading what users give: saved levels, maps, schematics and worlds."""
