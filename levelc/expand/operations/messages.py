"""Operations that say something: to a later rule, or to the user."""

from __future__ import annotations

from levelc.base.errors import InputError
from levelc.expand.call import Call, operation
from levelc.language import values as v
from levelc.language.tree import located
from levelc.language.values import Row, Value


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


def _row(value: Value) -> Row:
    if not isinstance(value, Row):
        raise v.mismatch("a record that `new` has remembered", value)
    return value


@operation("update(owner, wealth = owner.wealth + 1)", ("of", "**"))
def update(call: Call) -> None:
    call.require_decided()
    number = call.need("of", _row).number
    changes = {name: call.value(name) for name in call.given if name != "of"}
    rows = call.canvas.story.rows
    for name in changes:
        with located(call.given[name].span):
            rows[number].field(name)
    changed = rows[number].changed(changes)
    call.canvas.story = call.canvas.story._replace(
        rows=(*rows[:number], changed, *rows[number + 1 :])
    )


@operation('refuse("there is no dry land here")', ("message", "hint?"))
def refuse(call: Call) -> None:
    hints = [call.need("hint", v.show)] if "hint" in call.given else []
    raise InputError(call.need("message", v.show), hints=hints)
