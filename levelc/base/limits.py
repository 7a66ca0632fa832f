"""Every stated limit. docs/reference/commands.md lists them for users."""

SOURCE_BYTES = 1_000_000
LEVEL_FILE_BYTES = 64_000_000
LEVEL_SIDE = 2048
LEVEL_CELLS = 131_072  # Of a level 1 deep.
LEVEL_BLOCKS = 512 * 80 * 512
RULE_DEPTH = 200
STEPS = 200_000  # Of one stage. Land allows two for each column, if that is more.
NESTING = 100
COPIES = 256  # That nested mirrors, copies and turns make of one cell.
NUMBER = 10**9
TEXT = 20_000
VALUE_PARTS = 2000
ROWS = 10_000  # Records that `new` remembers.
TILE_KINDS = 4096
STATE_VALUES = 4096
DEVICES = 1000  # Platforms, hazards, links and the like, in one level.
USED_UP = 30  # Pickups and doors. They are the bits of one of clingo's integers.
MOVEMENTS = 16
CHANGES = 12  # In one repair.
ROOMS = 400
PACK_SEEDS = 400
PLACED = 500
PLAYERS = 16
OPEN_CHOICES = 20_000
FACTS = 2_000_000
MATCHES = 100_000
PATCHES = 40_000  # Of one quilt, or blocks of one `wang`.
STRETCH = 16  # Cells that a block can grow by, each way.
SAMPLES = 100  # That `learn` reads.
POOL_MAPS = 100
POPULATION = 100
GENERATIONS = 10_000
MATCH_PLACES = 1500
PICTURE_PIXELS = 40_000_000
IMAGE_PIXELS = 4097 * 4097  # Of one that a grammar reads.
AREA_SIDE = 2048  # Of the part of a world that is read.
CHUNK = 16  # Columns a side.
LATTICE = 1_000_000  # The side of a square of `sow`.
FEATURE_SIDE = 256
FEATURES_ABREAST = 16
VARIANTS = 256

SECONDS = 30.0
MEGABYTES = 1024
LAND_SECONDS = 300.0
LAND_MEGABYTES = 2048

# These are part of what a seed means: changing one changes levels.
DRAFTS = 40
LATER_DRAFTS = 4
LAND_DRAFTS = 12  # Instead of DRAFTS. Each is costly, so its later stages get one try.
UNIT_DRAFTS = 6  # Of one `settle`.
FAILED_UNITS = 16  # Within one first draft.
