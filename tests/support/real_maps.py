"""Other people's maps, each with a grammar that states its game's physics."""

# Jump 'n Bump's rabbit is 16 pixels square, which the game judges leniently.
RABBIT = """
use elements
import air(char = "0")
import surface(char = "1")
import water(char = "2")
import ice(char = "3")
import spring(char = "4")
movement runner(jump = 3.05, rise = 0.38, spring = 6.2, speed = 5.6, acceleration = 42,
                width = 0.94, height = 0.94, margin = 0.03)
require reachable(from = ground and x == 6 and y in 1..3)
require no_dead_ends(from = ground and x == 6 and y in 1..3)
"""
ARCADE = """
use platformer
import surface(layer = "Platforms")
import powerup(layer = "Coins")
import spike(layer = ("Don't Touch", "Player Death Zones"))
import ladder(layer = "Ladders")
import nothing
movement runner(jump = 4.6, rise = 0.33, speed = 6.5)
require reachable(from = ground and x == 1)
require no_dead_ends(from = ground and x == 1)
"""
SUNNY = """
use handmade
param jump = 4.3
import surface(value = (1, 3))
import spawn(type = "Player")
import powerup(type = "Chest")
import nothing
"""
WALLS = "use handmade\nimport surface(value = 1)"
MARIO = "use mario_levels\nparam ends = edges"

MAPS = {
    **{f"arenas/{name}.txt": RABBIT for name in ("jumpbump", "castle2", "green")},
    **{f"scrollers/mario-{name}.txt": MARIO for name in ("1-1", "1-3", "4-2")},
    **{f"tiled/{name}.json": ARCADE for name in ("map2_level_1", "map_with_ladders")},
    "ldtk/Typical_2D_platformer_example.ldtk": SUNNY,
    **{f"ldtk/SeparateLevelFiles.ldtk#World_Level_{n}": WALLS for n in range(3)},
}
