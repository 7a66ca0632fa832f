"""The `movement` line."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from functools import partial

from levelc.base import limits
from levelc.base.errors import InputError, suggest_or_list
from levelc.language import values as v
from levelc.language.names import Names
from levelc.language.signature import bind
from levelc.language.states import States
from levelc.language.tree import Expr, located
from levelc.language.values import Range, Value
from levelc.model.edges import EDGE_CHOICES
from levelc.model.level import Movement
from levelc.movement.kinds import MOVERS

_HITBOX = ("half_width", "height", "crouch", "endures")


def given_settings(call: Expr) -> dict[str, Expr]:
    if (kind := call.value) not in MOVERS:
        raise InputError(f"unknown movement `{kind}`", call.span, suggest_or_list(kind, MOVERS))
    return bind(kind, [f"{name}?" for name in MOVERS[kind].settings], call, call.span)


def _place_among(words: tuple[str, ...], value: Value) -> int:
    if not isinstance(value, str) or value not in words:
        raise v.mismatch(" or ".join(f'"{word}"' for word in words), value)
    return words.index(value)


def build_movement(names: Names, states: States, changes: Expr | None = None) -> Movement:
    """The grammar's own, or that with the `changes` that a line makes after `with`."""
    call = names.grammar.single["movement"].fields["call"]
    kind, given = call.value, given_settings(call)
    mover = MOVERS[kind]
    if changes:
        if changes.value != kind:
            hint = f"write `with {kind}(...)`, and the settings that differ"
            raise InputError(f"this level's movement is `{kind}`", changes.span, [hint])
        given, call = given | given_settings(changes), changes
    traits = {key for tile in names.grammar.declared("tile") for key in tile.fields}
    traits |= {line.fields["call"].value for line in names.grammar.imports}

    def setting(name: str, values: Mapping[str, Value]) -> Fraction:
        *numbers, unit, words = mover.settings[name]
        default, least, most = map(Fraction, numbers)
        if (expr := given.get(name)) is None:
            return default
        env = names.env("movement", name, values=values)
        if words:
            return Fraction(env.get(expr, partial(_place_among, words)))
        # `air_jumps = boots` reads well, so a count too may be true or false, for 1 or 0.
        counted = unit in ("flag", "count")
        value = Fraction(env.get(expr, lambda n: n if counted and type(n) is bool else v.number(n)))
        if unit == "seconds" and expr.kind == "literal" and expr.span.text.endswith("s"):
            value /= v.FRAMES_PER_SECOND
        if not least <= value <= most or (counted and value.denominator > 1):
            allowed = "true or false" if unit == "flag" else f"in {v.show(Range(least, most))}"
            raise InputError(f"`{name}` must be {allowed}, and {v.show(value)} is not", expr.span)
        return value

    def constants(values: Mapping[str, Value]) -> Mapping[str, int]:
        return mover.constants({name: setting(name, values) for name in mover.settings}, traits)

    with located(call.span):
        usual, when = states.cases(given.values(), constants)
    if any(other.get(key) != usual.get(key) for _, other in when for key in _HITBOX):
        raise InputError(
            "`width`, `height`, `crouch` and `endures` can't depend on state", call.span
        )
    if any(other.get(key) != usual.get(key) for _, other in when for key in EDGE_CHOICES):
        raise InputError("the level's edges can't depend on state", call.span)
    if len({tuple(other.items()) for _, other in when}) >= limits.MOVEMENTS:
        raise InputError(f"state gives this more than {limits.MOVEMENTS} movements", call.span)
    return Movement(kind, usual, when)
