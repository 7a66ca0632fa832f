"""Every operation, under the name that grammars call it by."""

from levelc.expand.expander import Operation
from levelc.expand.operations import (
    choices,
    masks,
    orientation,
    rewrite,
    scatter,
    split,
    structure,
    writes,
)

OPERATIONS: dict[str, Operation] = {
    "fill": writes.fill,
    "rest": writes.rest,
    "put": writes.put,
    "stamp": writes.stamp,
    "nothing": writes.nothing,
    "split": split.split,
    "repeat": split.repeat,
    "times": split.times,
    "box": masks.box,
    "add": masks.add,
    "cut": masks.cut,
    "inset": masks.inset,
    "frame": masks.frame,
    "oval": masks.oval,
    "where": masks.where,
    "each": masks.each,
    "mirror": orientation.mirror,
    "flip": orientation.flip,
    "rotate": orientation.rotate,
    "shift": orientation.shift,
    "scatter": scatter.scatter,
    "spot": scatter.spot,
    "rewrite": rewrite.rewrite,
    "optional": choices.optional,
    "spare": choices.spare,
    "either": choices.either,
    "region": structure.region,
    "later": structure.later,
}
SIGNATURES = {name: operation.signature for name, operation in OPERATIONS.items()}
