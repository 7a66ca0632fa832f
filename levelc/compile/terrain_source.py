"""Finding the terrain for a level that is built on land."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from levelc.algorithms.fixed_point import ONE
from levelc.algorithms.grid import Array
from levelc.base.dice import Dice
from levelc.base.errors import InputError
from levelc.compile.pipeline import generate
from levelc.land.land import Land
from levelc.land.plot import Plot, plot_in, plot_of
from levelc.land.survey import survey
from levelc.language import values as v
from levelc.language.checked_grammar import CheckedGrammar
from levelc.language.names import Names
from levelc.language.program import Program
from levelc.minecraft.catalogue import block_ids
from levelc.model.geometry import Geometry
from levelc.model.site import Site
from levelc.query.top_view import TopView
from levelc.sources.worlds.source import Excerpt


def plot_for(
    checked: CheckedGrammar, given: Mapping[str, str], seed: str, site: Site | None
) -> Plot:
    line = checked.grammar.single["level"]
    names = Names(checked, given, Dice(seed.encode()))
    if not names.version:
        raise InputError("only Minecraft has land", line.span, ["add the line `use minecraft`"])
    if site is None:
        excerpt = _generated(Program(checked, given, seed, for_terrain=True))
        return plot_of(excerpt, survey(excerpt, inhabited=False), names.size[1])

    def score(land: Land) -> Array:
        if "by" not in line.fields:
            return land.open * np.int64(ONE)
        env = Names(checked, given, Dice(seed.encode()), plot=Plot(land)).env("level")
        plan = TopView(Geometry((len(land.open), 1, land.open.shape[1]), is_flat=False), land)
        return env.get(line.fields["by"], lambda field: plan.values(v.field_tree(field)))

    from levelc.sources.worlds.opener import open_source

    source = open_source(site)
    plot = plot_in(source, names.size, score)
    # In a partly upgraded world, the commonest tree may be newer than the oldest chunk.
    if f"{plot.land.wood}_planks" not in block_ids(plot.version or names.version):
        plot = plot._replace(land=replace(plot.land, wood="oak"))
    return plot._replace(site=site._replace(area=source.area), warnings=source.warnings)


def _generated(program: Program) -> Excerpt:
    terrain = generate(program)[1].world.terrain
    setting, columns = terrain.setting, terrain.size[::2]
    order = [setting.air, *(n for n in range(len(setting.tiles)) if n != setting.air)]
    return Excerpt(
        origin=(0, 0, 0),
        grid=np.argsort(order).astype(np.uint16)[terrain.cells],
        palette=tuple(setting.tiles[number].name for number in order),
        biomes=np.zeros(columns, np.uint16),
        biome_names=("",),
        present=np.ones(columns, dtype=bool),
    )
