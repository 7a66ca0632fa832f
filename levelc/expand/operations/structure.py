"""Operations that name a scope, or put work off until a later stage."""

from __future__ import annotations

from levelc.base.errors import InputError
from levelc.expand.call import Call, operation
from levelc.expand.expander import DeferredSteps
from levelc.language import values as v
from levelc.language.signature import Signature


@operation(Signature("region tower { Tower }", ("**",), braces="optional", names="region", idle=""))
def region(call: Call) -> None:
    attributes = {name: call.need(name, v.to_json) for name in call.given}
    numbers = call.canvas.name_region(call.words[0], call.scope, call.frame.regions, attributes)
    call.expander.run(call.step.body or (), call.frame._replace(regions=numbers))


@operation(Signature("later decor { Grass }", braces="body", names="stage", idle=""))
def later(call: Call) -> None:
    stages = call.expander.program.grammar.stages
    stage, now = stages.index(call.words[0]), call.expander.stage
    if stage <= now:
        raise InputError(
            f"this runs in the stage `{stages[now]}`, and `{call.words[0]}` isn't later"
        )
    options = call.canvas.write_log.options if call.canvas.write_log else ()
    call.expander.waiting.append(
        DeferredSteps(
            stage, call.step.body or (), call.frame, call.dice, call.canvas.guard, options
        )
    )
