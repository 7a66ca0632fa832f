"""Operations that say something: to a later rule, or to the user."""

from __future__ import annotations

from levelc.base.errors import InputError
from levelc.expand.call import Call, operation
from levelc.language import values as v


@operation('tell("The mill was built.", order = 12)', ("text", "chapter?", "order?"))
def tell(call: Call) -> None:
    call.require_decided()
    line = (
        call.get("chapter", v.text, ""),
        call.get("order", v.thousandths, 0),
        call.need("text", v.show),
    )
    story = call.canvas.story
    call.canvas.story = story._replace(lines=(*story.lines, line))


@operation('refuse("there is no dry land here")', ("message", "hint?"))
def refuse(call: Call) -> None:
    hints = [call.need("hint", v.show)] if "hint" in call.given else []
    raise InputError(call.need("message", v.show), hints=hints)
