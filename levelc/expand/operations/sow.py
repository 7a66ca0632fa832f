"""The operation that puts features in an endless level. `expand.endless` does the work."""

from __future__ import annotations

from levelc.base.errors import InputError
from levelc.expand.call import SIZE, Call, operation
from levelc.language.signature import Signature

_PARAMETERS = ("every", *SIZE, "at?", "on?", "over?", "apart?", "variants?")


@operation(Signature("sow(8, 5, 7, 5, at = height + 1) { Tree }", _PARAMETERS, braces="body"))
def sow(call: Call) -> None:
    hint = "use `scatter`, or end the `level` line with `endless`"
    raise InputError("`sow` is for endless levels", hints=[hint])
