"""What is bred: a genome, the tree of dice that it gave, and how good its level is."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from levelc.base.snapshot import canonical, digest
from levelc.expand.dice_overrides import RESUMED, DiceOverrider, Roll
from levelc.model.overrides import NO_OVERRIDES, Overrides, is_under


class Genome(NamedTuple):
    """`given` has the parameters that are set, as they are typed after -D."""

    seed: str
    given: Mapping[str, str]
    overrides: Overrides = NO_OVERRIDES

    @property
    def mark(self) -> str:
        """Equal genomes have equal marks."""
        return digest(canonical(self.to_json()))[:16]

    def finished(self, stand_ins: Collection[str]) -> Genome:
        """Without the parameters that were set only for breeding."""
        return self._replace(
            given={n: text for n, text in self.given.items() if n not in stand_ins}
        )

    def overrider(self) -> DiceOverrider | None:
        return DiceOverrider(self.overrides) if any(self.overrides) else None

    def to_json(self) -> dict[str, Any]:
        return {
            "seed": self.seed,
            "parameters": dict(self.given),
            "overrides": self.overrides.to_json(),
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Genome:
        return cls(str(data["seed"]), data["parameters"], Overrides.from_json(data["overrides"]))


class Gene(NamedTuple):
    """What is kept of a `dice_overrides.Stream`."""

    key: bytes
    natural: bytes
    rolls: Mapping[int, Roll]
    in_bulk: bool


def parent_of(node: str) -> str:
    return node.rpartition("/")[0]


def is_rule(node: str) -> bool:
    return node.rpartition("/")[2][:1].isupper()


def kind_of(node: str) -> str:
    """Nodes of one kind can take each other's place: uses of a rule, or of one of its steps."""
    parent, _, label = node.rpartition("/")
    if is_rule(node):
        return label.rpartition(".")[0]
    return f"{kind_of(parent)}/{label}" if parent else label


class Tree:
    """The nodes of one build that rolled anything, each before its children."""

    def __init__(self, genome: Genome, genes: Mapping[str, Gene]) -> None:
        self.genome, self.genes = genome, genes

    @cached_property
    def children(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {node: [] for node in ("", *self.genes)}
        for node in self.genes:
            found[parent_of(node)].append(node)
        return found

    @cached_property
    def rolling(self) -> list[str]:
        return [node for node, gene in self.genes.items() if gene.rolls or gene.in_bulk]

    @cached_property
    def movable(self) -> list[str]:
        """All but the stages, whose dice follow from the seed and the draft."""
        return [node for node in self.genes if node not in self.genome.overrides.drafts]

    @cached_property
    def kinds(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for node in self.movable:
            found.setdefault(kind_of(node), []).append(node)
        return found

    @cached_property
    def nestings(self) -> list[tuple[str, str]]:
        """Each use of a rule within itself, after the nearest such use that holds it."""
        found = []
        for kind, nodes in self.kinds.items():
            uses = set(nodes) if "/" not in kind else set()
            for node in nodes if len(uses) > 1 else ():
                found += [(above, node) for above in _ancestors(node) if above in uses][-1:]
        return found

    @cached_property
    def shape(self) -> frozenset[str]:
        """What tells apart trees whose rules call themselves."""
        return frozenset(inner for _, inner in self.nestings)

    def grafted(self, genome: Genome, node: str, donor: Tree, source: str) -> Genome:
        """A genome made from this tree's, in which `node` rolls as the donor's `source` did."""
        kept, theirs = genome.overrides.without(node), donor.genome.overrides
        dice, pins = dict(kept.dice), dict(kept.pins)
        dice[node] = donor.genes[source].key
        for path, gene in donor.genes.items():
            # What waited for a later stage has dice from that stage too, which must come along.
            if is_under(path, source) and (path in theirs.dice or path.endswith(f"/{RESUMED}")):
                dice[node + path[len(source) :]] = gene.key
        for (path, number), at in theirs.pins.items():
            if is_under(path, source):
                pins[node + path[len(source) :], number] = at
        own = self.genome.overrides.dice
        undisturbed = genome.seed == self.genome.seed and all(
            dice.get(above) == own.get(above) for above in _ancestors(node)
        )
        if undisturbed and node in self.genes and dice[node] == self.genes[node].natural:
            del dice[node]
        return genome._replace(overrides=Overrides(kept.drafts, dice, pins))


def _ancestors(node: str) -> list[str]:
    return [node[:end] for end, char in enumerate(node) if char == "/"]


class Candidate(NamedTuple):
    """A level that was built. `number` counts the evaluations, from 1."""

    number: int
    tree: Tree
    fingerprint: str
    scores: Mapping[str, float]

    @property
    def genome(self) -> Genome:
        return self.tree.genome
