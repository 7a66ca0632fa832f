"""The level in play, the place that each player is in, and the messages that tell of changes."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from levelc.apps.service.faults import error_json
from levelc.apps.service.map_messages import MapUpdate, difference
from levelc.apps.service.request_body import parse, validate
from levelc.base.errors import InputError, suggest_or_list
from levelc.model.level import Json

MAP, CHANGES, MOVES, ERRORS = "map", "changes", "moves", "errors"
_MOST_BYTES, _MOST_PLAYERS = 65_536, 10_000
Message = tuple[str, Json]  # A topic, and what to publish there.


class _Whereabouts(NamedTuple):
    """The last position that counted, and the id of its region."""

    position: Sequence[float]
    place: str | None


class LocationMonitor:
    """With `types`, only regions of those types are places, as in `SemanticMap.changes`."""

    def __init__(self, types: Collection[str] = ()) -> None:
        self._types, self._revision = types, 0
        self._current: MapUpdate | None = None
        self._players: dict[str | int, _Whereabouts] = {}

    @property
    def document(self) -> Json:
        return self._current and {"revision": self._revision, **self._current.document}

    def on_level(self, update: MapUpdate) -> list[Message]:
        """A rebuild of the level in play is a change to it. Any other level replaces it."""
        old, self._current = self._current, update
        self._revision += 1
        if not (old and update.change and update.change["previous"] == old.document["fingerprint"]):
            self._players.clear()
            return [(MAP, self.document), *self._unknown_types(update)]
        # Regions may have been renumbered, which must not pass for a move.
        for player, (position, _) in self._players.items():
            self._players[player] = _Whereabouts(position, self._place_at(position))
        change = {
            "revision": self._revision,
            "fingerprint": update.document["fingerprint"],
            **update.change,
            **difference(old.document, update.document),
            "players": [{"player": p, "place": at.place} for p, at in self._players.items()],
        }
        return [(CHANGES, change), (MAP, self.document)]

    def on_position(self, payload: bytes) -> list[Message]:
        if len(payload) > _MOST_BYTES:
            raise InputError(f"a position is larger than the limit of {_MOST_BYTES:,} bytes")
        sent = validate(parse(payload), "position")
        player, position = sent["player"], sent["position"]
        left = known.place if (known := self._players.get(player)) else None
        if position is None:
            entered = None
            self._players.pop(player, None)
        elif not known and len(self._players) >= _MOST_PLAYERS:
            hints = ["when a player leaves, send a `position` of null"]
            raise InputError(f"there are more than {_MOST_PLAYERS:,} players", hints=hints)
        elif (entered := self._place_at(position)) is None and self._types:
            return []
        else:
            self._players[player] = _Whereabouts(position, entered)
        if entered == left:
            return []
        move = {"player": player, "left": left, "entered": entered, "position": position}
        return [(MOVES, {**move, "time": sent.get("time"), "revision": self._revision})]

    def _place_at(self, position: Sequence[float]) -> str | None:
        if not self._current:
            raise InputError("no level has been published yet", hints=["ask for a build first"])
        world = self._current.world
        place = world.region_at(position)
        while place and self._types and place.type not in self._types:
            place = world.regions.get(place.parent or "")
        return place.id if place else None

    def _unknown_types(self, update: MapUpdate) -> list[Message]:
        known = sorted({place.type for place in update.world.regions.values()})
        faults = (
            InputError(f"no region is of the type `{name}`", hints=suggest_or_list(name, known))
            for name in self._types
            if name not in known
        )
        return [(ERRORS, error_json(fault)) for fault in faults]
