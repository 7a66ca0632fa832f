"""The operation that gives a level's plan its heights."""

from __future__ import annotations

from levelc.algorithms.fixed_point import ONE
from levelc.expand.call import Call, operation
from levelc.expand.probe import Probe
from levelc.language import values as v
from levelc.language.signature import Signature


@operation(Signature("elevate(elevation + 20 * noise(32))", ("field",)))
def elevate(call: Call) -> None:
    call.require_decided()
    canvas, plan = call.canvas, Probe(call.canvas).plan
    at = call.frame.columns()
    field = call.need("field", lambda value: plan.at(v.field_tree(value), *at))
    heights = canvas.heights()
    heights[at] = (field + ONE // 2) // ONE
    canvas.elevate(heights)
