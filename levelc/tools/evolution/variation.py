"""Mutation and crossover: ways to make a new genome from those that have been built."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from levelc.base.dice import Dice, option_at
from levelc.expand.dice_overrides import Roll
from levelc.model.overrides import WHOLE_RANGE
from levelc.tools.evolution.genomes import Genome, Tree, is_rule, kind_of, parent_of
from levelc.tools.evolution.parameters import VariedParameter

T = TypeVar("T")
_SEEDS = 10**9


class Mating(NamedTuple):
    """The child takes after `parent`. `mate` may be the same tree."""

    parent: Tree
    mate: Tree
    varied: Sequence[VariedParameter]
    dice: Dice

    def any_of(self, options: Sequence[T]) -> T:
        return options[self.dice.below(len(options))]


def random_genome(
    given: Mapping[str, str], varied: Sequence[VariedParameter], dice: Dice
) -> Genome:
    drawn = {param.name: param.text(dice.below(param.sides)) for param in varied}
    return Genome(str(dice.below(_SEEDS)), {**given, **drawn})


def _new_map(mating: Mating) -> Genome:
    """Half of these keep the parameters that have been found so far."""
    varied = mating.varied if mating.dice.below(2) else ()
    return random_genome(mating.parent.genome.given, varied, mating.dice)


def _moved(value: int, sides: int, halvings: int, dice: Dice) -> int:
    """Another of the numbers below `sides`, within its range halved that often, if any is."""
    reach = max(1, sides >> halvings)
    step = (1 + dice.below(reach)) * (1 if dice.below(2) else -1)
    if value == (sides - 1 if step > 0 else 0):
        step = -step
    return min(max(value + step, 0), sides - 1)


def _rolled_again(roll: Roll, halvings: int, dice: Dice) -> int:
    """A pin that gives another outcome: near the last, if outcomes have an order."""
    if roll.weights:
        taken = option_at(roll.value, roll.weights)
        others = [weight * (index != taken) for index, weight in enumerate(roll.weights)]
        index = dice.weighted(others) if any(others) else taken
        return _pin(sum(roll.weights[:index]), roll.weights[index], roll.sides)
    if not roll.sides:
        return dice.below(WHOLE_RANGE)
    if roll.sides > WHOLE_RANGE:
        return _moved(roll.at, WHOLE_RANGE, halvings, dice)
    return _pin(_moved(roll.value, roll.sides, halvings, dice), 1, roll.sides)


def _pin(first: int, count: int, sides: int) -> int:
    """The pin in the middle of a run of a die's sides."""
    return (2 * first + count) * WHOLE_RANGE // (2 * sides)


def _pinned(mating: Mating, rolls: Sequence[tuple[str, int]], halvings: int) -> Genome:
    genome, genes = mating.parent.genome, mating.parent.genes
    pins = {(n, r): _rolled_again(genes[n].rolls[r], halvings, mating.dice) for n, r in rolls}
    overrides = genome.overrides
    return genome._replace(overrides=overrides._replace(pins={**overrides.pins, **pins}))


def _rolls(tree: Tree, node: str, ordered: bool) -> list[tuple[str, int]]:
    rolls = tree.genes[node].rolls.items()
    return [(node, n) for n, roll in rolls if bool(roll.sides and not roll.weights) == ordered]


def _any_roll(mating: Mating, ordered: bool) -> tuple[str, int] | None:
    """A step that rolls a great deal, such as `scatter`, doesn't crowd out the others."""
    tree = mating.parent
    groups = [rolls for node in tree.rolling if (rolls := _rolls(tree, node, ordered))]
    if not groups:
        return None
    return mating.any_of(groups[mating.dice.weighted([min(len(g), 4) for g in groups])])


def _nudge(mating: Mating, halvings: int, together: bool = False) -> Genome | None:
    """Move one number, or `together` with it some others of the same rule."""
    if not (roll := _any_roll(mating, ordered=True)):
        return None
    tree = mating.parent
    nodes = tree.children[parent_of(roll[0])] if together else []
    near = [other for node in nodes for other in _rolls(tree, node, ordered=True) if other != roll]
    if together and not near:
        return None
    rolls = [roll, *(other for other in near if mating.dice.below(max(4, len(near))) < 3)]
    return _pinned(mating, rolls, halvings + mating.dice.below(2))


def _choose_again(mating: Mating) -> Genome | None:
    roll = _any_roll(mating, ordered=False)
    return _pinned(mating, [roll], 0) if roll else None


def _turn(mating: Mating, halvings: int) -> Genome | None:
    """Move one or two parameters, or all the numbers at once, as they often pull together."""
    if not mating.varied:
        return None
    genome, dice, first = mating.parent.genome, mating.dice, mating.any_of(mating.varied)
    given, odds = dict(genome.given), mating.any_of((len(mating.varied) + 1, 1))
    for param in mating.varied:
        if param.sides > 1 and (param is first or not dice.below(odds + len(param.menu))):
            now = param.place_of(given[param.name])
            given[param.name] = param.text(
                (now + 1 + dice.below(param.sides - 1)) % param.sides
                if param.menu
                else _moved(now, param.sides, halvings + dice.below(2), dice)
            )
    return genome._replace(given=given)


def _extrapolate(mating: Mating) -> Genome:
    """Go on the way from the mate's parameters to the parent's, or part of the way back."""
    genome, quarters = mating.parent.genome, mating.any_of((-2, 2, 4, 6))
    given = dict(genome.given)
    for param in (param for param in mating.varied if not param.menu):
        own, theirs = (
            param.place_of(t.genome.given[param.name]) for t in (mating.parent, mating.mate)
        )
        if own != theirs:
            moved = own + (own - theirs) * quarters // 4
            given[param.name] = param.text(min(max(moved, 0), param.sides - 1))
    return genome._replace(given=given)


def _any_subtree(mating: Mating) -> str | None:
    nodes = mating.parent.movable
    rules = [node for node in nodes if is_rule(node)]
    return mating.any_of(rules if rules and mating.dice.below(4) else nodes) if nodes else None


def _reseeded(genome: Genome, node: str, dice: Dice) -> Genome:
    kept, key = genome.overrides.without(node), Dice(dice.bits().to_bytes(8)).key
    return genome._replace(overrides=kept._replace(dice={**kept.dice, node: key}))


def _derive_again(mating: Mating) -> Genome | None:
    node = _any_subtree(mating)
    return _reseeded(mating.parent.genome, node, mating.dice) if node else None


def _graft(mating: Mating) -> Genome | None:
    """Put a subtree of the mate's, from anywhere in it, in the place of one of its kind."""
    node = _any_subtree(mating)
    if node is None or not (sources := mating.mate.kinds.get(kind_of(node))):
        return None
    return mating.parent.grafted(mating.parent.genome, node, mating.mate, mating.any_of(sources))


def _grow(mating: Mating) -> Genome | None:
    """Put a use of a rule that calls itself around a subtree, which becomes a part of it."""
    parent, mate = mating.parent, mating.mate
    if not mate.nestings:
        return None
    outer, inner = mating.any_of(mate.nestings)
    if not (nodes := parent.kinds.get(kind_of(outer))):
        return None
    node = mating.any_of(nodes)
    genome = parent.grafted(parent.genome, node, mate, outer)
    for other in mate.children[outer] if mating.dice.below(2) else ():
        if is_rule(other):
            genome = _reseeded(genome, node + other[len(outer) :], mating.dice)
    return parent.grafted(genome, node + inner[len(outer) :], parent, node)


def _differences(mating: Mating, top: str, depth: int) -> Iterator[str]:
    """Subtrees in the same place that differ. Those with other keys are split `depth` times."""
    parent, mate = mating.parent, mating.mate
    shared = [node for node in parent.children[top] if node in mate.genes]
    for node in shared:
        own, theirs = parent.genes[node], mate.genes[node]
        if own.rolls != theirs.rolls and not parent.children[node]:
            yield node
        elif own.key == theirs.key or node in parent.genome.overrides.drafts:
            yield from _differences(mating, node, depth)
        elif depth and parent.children[node]:
            yield from _differences(mating, node, depth - (len(parent.children[node]) > 1))
        else:
            yield node


def _cross(mating: Mating) -> Genome | None:
    """Take some of what is different in the mate, in place. This joins two relatives' gains."""
    parent, mate, dice = mating.parent, mating.mate, mating.dice
    nodes = list(_differences(mating, "", dice.below(3)))
    names = [name for name, text in mate.genome.given.items() if text != parent.genome.given[name]]
    if (count := len(nodes) + len(names)) < 2:
        return None
    genome = parent.genome
    for index in dice.order(count)[: 1 + dice.below(min(count - 1, 8))].tolist():
        if index < len(nodes):
            genome = parent.grafted(genome, nodes[index], mate, nodes[index])
        else:
            name = names[index - len(nodes)]
            genome = genome._replace(given={**genome.given, name: mate.genome.given[name]})
    return genome


# An operator gives None if it has nothing to work on.
Operator = Callable[[Mating], Genome | None]
ON_PARAMETERS: dict[str, Operator] = {
    "large turn": partial(_turn, halvings=1),
    "turn": partial(_turn, halvings=3),
    "small turn": partial(_turn, halvings=5),
    "tiny turn": partial(_turn, halvings=7),
    "extrapolate": _extrapolate,
}
OPERATORS: dict[str, Operator] = {
    "new map": _new_map,
    "derive again": _derive_again,
    "choose again": _choose_again,
    "large nudge": partial(_nudge, halvings=1),
    "nudge": partial(_nudge, halvings=3),
    "small nudge": partial(_nudge, halvings=5),
    "nudge a rule": partial(_nudge, halvings=3, together=True),
    **ON_PARAMETERS,
    "graft": _graft,
    "grow": _grow,
    "cross": _cross,
}
