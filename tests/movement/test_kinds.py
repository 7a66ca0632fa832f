"""Every kind of movement is known to the model, to the rules and to saved levels."""

import json

from levelc.model.level import MOVEMENT_KINDS
from levelc.movement.kinds import MOVERS
from levelc.sources.level_json import SCHEMA


def test_the_lists_of_kinds_agree():
    saved = json.loads(SCHEMA.read_text("utf-8"))["properties"]["movement"]["properties"]["kind"]
    assert list(MOVERS) == list(MOVEMENT_KINDS) == saved["enum"]
