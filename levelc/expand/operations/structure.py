"""Operations that name a scope, or put work off until a later stage."""

from __future__ import annotations

from levelc.base.errors import InputError
from levelc.expand.call import Call, operation
from levelc.expand.expander import DeferredSteps
from levelc.language import values as v
from levelc.language.values import Value
from levelc.model.selection import Op, Selection


def region_names(value: Value) -> list[str]:
    if not isinstance(value, Selection) or any(
        p.op not in (Op.OR, Op.REGION) for p in value.walk()
    ):
        raise v.mismatch("the name of a region, or several joined by `or`", value)
    return [part.args[0] for part in value.walk() if part.op == Op.REGION]


@operation("region tower { Tower }", ("**",), braces="optional", names="region", idle="")
def region(call: Call) -> None:
    call.expander.run(call.step.body or (), call.frame._replace(regions=add_region(call)))


def add_region(call: Call) -> tuple[int, ...]:
    attributes = {name: call.need(name, v.to_json) for name in call.given}
    copies = call.canvas.copies(call.canvas.cells_of(call.scope), call.scope.copying)
    return call.canvas.regions.add(call.words[0], copies, call.frame.regions, attributes)


@operation("later decor { Grass }", braces="body", names="stage", idle="")
def later(call: Call) -> None:
    stages = call.expander.program.grammar.stages
    stage, now = stages.index(call.words[0]), call.expander.stage
    if stage <= now:
        raise InputError(
            f"this runs in the stage `{stages[now]}`, and `{call.words[0]}` isn't later"
        )
    options = call.canvas.write_log.options if call.canvas.write_log else ()
    body, guard = call.step.body or (), call.canvas.choices.guard
    call.expander.waiting.append(DeferredSteps(stage, body, call.frame, call.dice, guard, options))
