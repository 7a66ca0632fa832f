"""From declarations to a Setting: tiles, kinds of entity, movement and look."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import partial

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import AXES
from levelc.base import files, limits
from levelc.base.errors import InputError, Span, near_miss, suggest, suggest_or_list
from levelc.language import values as v
from levelc.language.drawings import drawn_rows
from levelc.language.loader import Grammar
from levelc.language.movement_line import build_movement
from levelc.language.names import Names
from levelc.language.states import States
from levelc.language.tile_mechanics import MECHANICS, mechanics_of
from levelc.language.tree import Declaration, Expr, located
from levelc.language.values import Named, Value, colour
from levelc.model.devices import ACTS_AS, PROPERTIES, device_of
from levelc.model.level import ART_SIDE, MOVEMENT_KINDS, PLAYER_INK, Json, Kind, Setting, Tile
from levelc.model.selection import AIR, Op, trait_char
from levelc.model.state import Effect

Converter = Callable[[Value], Json]
Converters = Mapping[str, Converter]


def build_setting(names: Names) -> Setting:
    grammar, looks = names.grammar, _Looks(names)
    declared = grammar.declared("tile")
    if len(declared) > limits.TILE_KINDS:
        raise InputError(f"more than {limits.TILE_KINDS:,} tiles are declared", declared[-1].span)
    wrap = grammar.single.get("wrap")
    for axis in wrap.words if wrap else ():
        if wrap and axis not in (*AXES, "none"):
            raise InputError(f"`{axis}` is not an axis", wrap.span, ["for example: wrap x, y"])
    teams = grammar.single.get("teams")
    _refuse_shared_chars(names)
    states, kinds = States(names), grammar.declared("entity")
    setting = Setting(
        tiles=tuple(_tile(declaration, names, looks, states) for declaration in declared),
        kinds=tuple(_kind(declaration, names, looks, states) for declaration in kinds),
        movement=build_movement(names, states),
        wrap=names.wrap,
        teams=names.env("teams").get(teams.fields["value"], _team_count) if teams else 0,
        look=looks.convert("look", grammar.keyed["look"], LEVEL_LOOKS, strict=True),
        states=states.declared,
        minecraft=names.version,
    )
    for kind, declaration in zip(setting.kinds, kinds, strict=True):
        with located(declaration.span):
            device_of(setting, (1, 1, 1), kind.name, 0, kind.properties)
    return setting


def _refuse_shared_chars(names: Names) -> None:
    owners: dict[str, tuple[str, Expr]] = {}
    for declaration in (*names.grammar.declared("tile"), *names.grammar.declared("entity")):
        expr = declaration.fields.get("char")
        if expr and (char := names.env(declaration.name).get(expr, _char)):
            owner, first = owners.setdefault(char, (declaration.name, expr))
            if owner != declaration.name:
                is_main = first.span.source == names.grammar.source != expr.span.source
                if is_main or files.is_bundled_source(expr.span.source):  # Blame the user's line.
                    owner, expr = declaration.name, first
                hint = f"choose another, or give `{owner}` a different `char`"
                if (path := expr.span.source.path) and files.is_bundled(path):
                    hint = "a library for a side view and one for a view from above don't mix"
                raise InputError(f"`{char}` already stands for `{owner}`", expr.span, [hint])


def _team_count(value: Value) -> int:
    return v.whole_between(value, 0, limits.PLAYERS, f"a number of teams up to {limits.PLAYERS}")


def _char(value: Value) -> str:
    """Empty for `false`, which takes away the character that a library gave."""
    if value is False:
        return ""
    if len(v.text(value)) != 1 or value in "?|" or value.isspace() or not value.isprintable():
        raise v.mismatch("one character, other than ? and |", value)
    return v.text(value)


def _mario_char(value: Value) -> str:
    if len(v.text(value)) != 1:
        raise v.mismatch("one character", value)
    return v.text(value)


def _radius(value: Value) -> int:
    return v.whole_between(value, 0, ART_SIDE // 2, f"a radius of 0 to {ART_SIDE // 2} pixels")


def _colours(value: Value) -> list[str]:
    return [colour(item) for item in v.items(value)]


def _sun(value: Value) -> list[int]:
    angles = [round(v.number(angle)) for angle in v.items(value)]
    if len(angles) != 2 or not 1 <= angles[1] <= 90:
        raise v.mismatch("a bearing and a height of 1 to 90, in degrees, such as (315, 35)", value)
    return [angles[0] % 360, angles[1]]


def _heights(value: Value) -> list[int]:
    ends = list(map(v.thousandths, value)) if isinstance(value, v.Range) else [0, 0]
    if not -2 * limits.NUMBER <= ends[0] < ends[1] <= 2 * limits.NUMBER:
        raise v.mismatch("a range of heights, such as -20..100", value)
    return ends


def _pace(value: Value) -> int | None:
    share = v.between(value, v.Percent(1, 20), 1, "a share from 5% to 100%")
    return v.thousandths(share) if share < 1 else None


# How each property that pictures read is checked. None stands for art.
ENTITY_LOOKS: Mapping[str, Converter | None] = {"color": colour, "art": None}
_TILE_LOOKS: Mapping[str, Converter | None] = {
    **dict.fromkeys(("color", "inner", "outline"), colour),
    **dict.fromkeys(("art", "top", "bottom", "side")),
    "round": _radius,
    "behind": v.truth,
    "clings": v.truth,
    "terrain": lambda value: str(value) if type(value) is int else v.text(value),
    "mario": _mario_char,
}
LEVEL_LOOKS: Converters = {
    **dict.fromkeys(("sky", "players", "relief"), _colours),
    "sun": _sun,
    "heights": _heights,
    "shadow": colour,
    "glow": lambda share: v.share(share) * 100 // ONE,
}
TILE_PROPERTIES = ("char", *_TILE_LOOKS, "costs", "pace", *MECHANICS)


def own_fields(tile: Declaration, grammar: Grammar) -> dict[str, Expr]:
    """The properties for the game. A bare word, or a near miss of one of levelc's, is a slip."""
    read = [*(trait.name for trait in grammar.declared("trait")), *TILE_PROPERTIES]
    fields = {key: expr for key, expr in tile.fields.items() if key not in read}
    for key, expr in fields.items():
        hints = near_miss(key, read)
        if expr.span.text == key and expr.kind == "literal":
            own = f"declare it with `trait {key}`, or for your game alone write `{key} = true`"
            hints = suggest(key, read) or (own,)
        elif key in Effect._fields:
            hints = ("a tile can have `costs`, and only an entity gives or toggles",)
        if hints:
            raise InputError(f"a tile has no trait or property called `{key}`", expr.span, hints)
    return fields


def _tile(declaration: Declaration, names: Names, looks: _Looks, states: States) -> Tile:
    name, fields = declaration.name, declaration.fields
    env = names.env(name)
    known = [trait.name for trait in names.grammar.declared("trait")]
    properties = {
        key: env.get(expr, v.to_json)
        for key, expr in own_fields(declaration, names.grammar).items()
    }
    given = {key: fields[key] for key in known if key in fields}

    def traits_under(values: Mapping[str, Value]) -> frozenset[str]:
        env = names.env(name, values=values)
        return frozenset(key for key, expr in given.items() if env.get(expr, v.truth))

    traits, when = states.cases(given.values(), traits_under)
    effect = states.effect({key: fields[key] for key in fields.keys() & {"costs"} - {*known}})
    if name == AIR and (traits or when or effect):
        raise InputError("`air` is the empty tile, and can't have traits", declaration.span)
    if effect and not (traits or when):
        message = f"`{name}` has no traits, so there is nothing to open"
        raise InputError(message, declaration.span, ["add `solid`"])
    usual = trait_char(traits)
    char = ("char" in fields and env.get(fields["char"], _char)) or usual
    pace = env.get(fields["pace"], _pace) if "pace" in fields.keys() - {*known} else None
    movement = names.grammar.single["movement"].fields["call"].value
    if pace and not (movement in MOVEMENT_KINDS and MOVEMENT_KINDS[movement].top_down):
        raise InputError("only a walker is slowed by a tile's `pace`", fields["pace"].span)
    if pace and (effect or name == AIR):
        raise InputError("`air` and doors are crossed at full pace", fields["pace"].span)
    look = looks.convert(name, fields, looks.of_tile)
    written = [key for key in fields if key in MECHANICS and key not in known]
    mechanics = mechanics_of({key: env.get(fields[key], MECHANICS[key]) for key in written})
    is_runner = movement in MOVEMENT_KINDS and MOVEMENT_KINDS[movement].side_view
    fault = mechanics.fault(traits, bool(when or effect))
    if mechanics.is_dynamic and (name == AIR or not is_runner):
        fault = f"`{written[0]}` is for a runner's tiles, other than `air`"
    if mechanics.single and not effect:
        fault = "only a door, which has `costs`, opens a `single` cell at a time"
    if fault:
        raise InputError(fault, declaration.span)
    return Tile(name, traits, char, look, when, effect, pace, properties, mechanics)


def _kind(declaration: Declaration, names: Names, looks: _Looks, states: States) -> Kind:
    family, fields = [], dict[str, Expr]()
    for ancestor in _ancestry(declaration, names):
        family.append(ancestor.name)
        fields = ancestor.fields | fields
    env = names.env(declaration.name)
    if "colour" in fields:
        raise InputError("pictures read `color`, not `colour`", fields["colour"].span)
    own = {key: expr for key, expr in fields.items() if key not in (*looks.of_entity, "char")}
    read = PROPERTIES if ACTS_AS in own else (ACTS_AS,)
    for key in [key for key in own if key not in read]:
        if hints := near_miss(key, read):
            raise InputError(f"an entity has no property called `{key}`", own[key].span, hints)
    effects = {key: own.pop(key) for key in list(own) if states.is_effect(key)}
    block_name = partial(v.name_of, Op.TILE)
    return Kind(
        name=declaration.name,
        family=tuple(family),
        char=("char" in fields and env.get(fields["char"], _char)) or "E",
        properties={
            key: env.get(expr, block_name if key == "block" and names.version else v.to_json)
            for key, expr in own.items()
        },
        look=looks.convert(declaration.name, fields, looks.of_entity),
        effect=states.effect(effects),
    )


def _ancestry(declaration: Declaration, names: Names) -> Iterator[Declaration]:
    kinds = {kind.name: kind for kind in names.grammar.declared("entity")}
    for _ in kinds:
        yield declaration
        if not declaration.words:
            return
        if (parent := declaration.words[0]) not in kinds:
            hints = suggest_or_list(parent, kinds)
            raise InputError(f"unknown kind of entity `{parent}`", declaration.span, hints)
        declaration = kinds[parent]
    raise InputError(f"`{declaration.name}` is a sort of itself", declaration.span)


class _Looks:
    """Works out the properties that pictures read."""

    def __init__(self, names: Names) -> None:
        self.names = names
        env = names.env("inks")
        self.inks = {key: env.get(e, colour) for key, e in names.grammar.keyed["inks"].items()}
        # An ink that the user's own art has is plainly for that, and isn't meant to recolour ours.
        own = (
            a for a in names.grammar.declared("art") if not files.is_bundled_source(a.span.source)
        )
        taken = {
            char for art in own for row in art.rows for char in row.text if char not in art.fields
        }
        kept = names.grammar.bundled_inks.items()
        self._bundled_inks = self.inks | {
            key: env.get(e, colour) for key, e in kept if key in taken
        }
        self.of_entity: Converters = {key: f or self.arts for key, f in ENTITY_LOOKS.items()}
        self.of_tile: Converters = {key: f or self.arts for key, f in _TILE_LOOKS.items()}

    def convert(
        self, owner: str, fields: Mapping[str, Expr], converters: Converters, strict: bool = False
    ) -> dict[str, Json]:
        look = {}
        for key, expr in fields.items():
            if key in converters:
                if expr.span.text != "false":  # `top = false` takes a library's art away.
                    look[key] = self.names.env(owner, key).get(expr, converters[key])
            elif strict:
                raise InputError(
                    f"a look has no `{key}`", expr.span, suggest_or_list(key, converters)
                )
        return look

    def arts(self, value: Value) -> list[Json]:
        return [art for item in v.items(value) for art in self._variants(item)]

    def _variants(self, value: Value) -> list[Json]:
        if not isinstance(value, Named) or value.kind != "art":
            raise v.mismatch("the name of an `art`", value)
        declaration = self.names.grammar.names[value.name]
        env = self.names.env(value.name)
        own = {key: env.get(e, colour) for key, e in declaration.fields.items() if len(key) == 1}
        is_bundled = files.is_bundled_source(declaration.span.source)
        inks, drawn = (
            (self._bundled_inks if is_bundled else self.inks) | own,
            drawn_rows(declaration)[0],
        )
        if max(len(drawn), len(drawn[0])) > ART_SIDE:
            raise InputError(f"art can't be larger than {ART_SIDE} by {ART_SIDE}", declaration.span)
        rows = ["".join([char for char, _ in row]) for row in drawn]
        chars = set("".join(rows)) - {".", PLAYER_INK}
        if not chars <= inks.keys():
            char, at = next(cell for row in drawn for cell in row if cell[0] in chars - inks.keys())
            span = Span(declaration.span.source, at, at + 1)
            raise InputError(f"there is no ink `{char}`", span, [f'add: inks "{char}" = "#808080"'])
        used = {char: inks[char] for char in sorted(chars)}
        flipped = [[row[::-1] for row in rows]] if "x" in declaration.words else []
        return [{"rows": variant, "inks": used} for variant in (rows, *flipped)]
