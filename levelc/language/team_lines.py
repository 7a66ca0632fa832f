"""`own` and `enemy`: a line that uses them is judged once for each team."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce

from levelc.base.errors import InputError
from levelc.language.lp_header import Header
from levelc.model.entities import Placed, mislabelled
from levelc.model.level import Requirement, Setting
from levelc.model.properties import TEAM
from levelc.model.selection import SPAWN, Op, Selection

_RELATIVE = (Op.OWN, Op.ENEMY)


def is_relative(selection: Selection) -> bool:
    return any(part.op in _RELATIVE for part in selection.walk())


def misjudged_spawns(
    requirement: Requirement, header: Header, setting: Setting, entities: Sequence[Placed]
) -> list[int]:
    """The cells of those that state another team than the one that this line takes them for."""
    by_number = any(TEAM in part.properties for s in requirement.selections for part in s.walk())
    return mislabelled(setting, entities, by_number) if by_number or header.compares_teams else []


def for_each_team(requirement: Requirement, header: Header, setting: Setting) -> list[Requirement]:
    """In each of the results, any spawns that aren't an `enemy`'s are that team's alone."""
    if not any(map(is_relative, requirement.selections)):
        return [requirement]
    if setting.teams < 2:
        raise InputError("`own` and `enemy` need teams", hints=["add a line such as `teams 2`"])
    if header.compares_teams:
        hint = "give every team the same bounds: require time(spawn, enemy(flag)) in 5s..6s"
        message = f"`{header.name}` compares the teams itself, so it can't take `own` or `enemy`"
        raise InputError(message, hints=[hint])

    def seen_by(team: int) -> Requirement:
        arguments = {
            name: value.rewritten(as_seen_by(team, setting))
            if isinstance(value, Selection)
            else value
            for name, value in requirement.arguments.items()
        }
        return requirement._replace(arguments=arguments, text=f"{requirement.text}, team {team}")

    return [seen_by(team) for team in range(1, setting.teams + 1)]


def as_seen_by(team: int, setting: Setting) -> Callable[[Selection], Selection | None]:
    def change(part: Selection) -> Selection | None:
        if part.op == Op.ENEMY:
            others = (n for n in range(1, setting.teams + 1) if n != team)
            each: list[Selection] = [part.args[0].with_properties({TEAM: n}) for n in others]
            return reduce(lambda a, b: Selection(Op.OR, (a, b)), each)
        if part.op == Op.OWN:
            own: Selection = part.args[0].with_properties({TEAM: team})
            return own
        if part.op == Op.ENTITY and setting.is_a(part.args[0], SPAWN):
            return part if TEAM in part.properties else part.with_properties({TEAM: team})
        return None

    return change
