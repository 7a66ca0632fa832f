"""Where the doors and teleports of a map lead."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from pathlib import PurePosixPath

from levelc.base.errors import InputError
from levelc.model.devices import TO
from levelc.model.level import Json
from levelc.model.properties import Reference
from levelc.sources.maps.map_file import LEVELC, MapFile, MapMarker, lookup, spelled

_TARGETS, _MAPS = (TO, "target", "destination"), ("map", "level")


def _first(names: Sequence[str], properties: Mapping[str, Json]) -> Json:
    return next(filter(None, (lookup(name, properties) for name in names)), None)


def _stem(name: str) -> str:
    path = PurePosixPath(spelled(name).replace("\\", "/").casefold())
    return path.stem if path.suffix in (".tmx", ".tmj", ".json", ".xml") else path.name


class Links:
    """`marks` are the objects that are entities, and `kinds` the names of the grammar's kinds."""

    def __init__(self, opened: MapFile, marks: Sequence[MapMarker], kinds: Collection[str]) -> None:
        self._opened, self._kinds = opened, kinds
        self._keyed = {mark.key: mark for mark in marks if mark.key is not None}
        self._named: dict[str, list[MapMarker]] = {}
        for mark in marks:
            self._named.setdefault(spelled(mark.name), []).append(mark)
        self.notes: list[str] = []

    def _map_of(self, mark: MapMarker) -> str:
        return _stem(mark.room.name if mark.room else self._opened.name)

    def target(self, mark: MapMarker, kind: str) -> MapMarker | str | None:
        """Another entity, or the name of a kind. It is "" if the link leads out of the level."""
        own, door = mark.properties, f"the `{kind}` {self._opened.place_of(mark)}"
        said, map_name = _first(_TARGETS, own), _first(_MAPS, own)
        if LEVELC in self._opened.properties:  # An export's other references are for the game.
            said = own.get(TO)
        elif said is None:
            said = next((value for value in own.values() if isinstance(value, Reference)), None)
        if isinstance(said, Reference):
            if said.key in self._keyed or said.key is None:
                return self._keyed.get(said.key)
            self.notes.append(f"{door} leads nowhere, as what it refers to is no entity here")
            return ""
        if not isinstance(said, str) or not said.strip():
            return None
        name = said
        if "#" in said and spelled(said) not in self._named:
            map_name, _, name = said.rpartition("#")
        found = [other for other in self._named.get(spelled(name), ()) if other is not mark]
        if isinstance(map_name, str) and map_name:
            found = [other for other in found if self._map_of(other) == _stem(map_name)]
            said = f"{map_name}#{name}"
        else:
            found = [other for other in found if other.room == mark.room] or found
        if len(found) == 1:
            return found[0]
        if said in self._kinds:
            return said
        if found:
            places = " and ".join(map(self._opened.place_of, found[:2]))
            hint = f'rename one, or name its map too: "{self._map_of(found[0])}#{name}"'
            raise InputError(f'{door} leads to "{said}", and there is one {places}', hints=[hint])
        self.notes.append(f'{door} leads nowhere, as no entity here is called "{said}"')
        return ""
