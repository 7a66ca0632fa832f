"""Pattern rewriting: wherever this is drawn, draw that."""

from __future__ import annotations

from levelc.expand.call import Call, operation
from levelc.expand.matcher import CellTest, Fit, Matcher, codes_of
from levelc.expand.operations.scatter import LIMITS, rounds
from levelc.language.drawings import Mark


@operation("rewrite(Grow, times = 20)", ("*patterns", *LIMITS), (("all",),))
def rewrite(call: Call) -> None:
    canvas = call.canvas

    def test_of(mark: Mark) -> CellTest:
        codes = codes_of(canvas, mark.test) if mark.test else range(canvas.tiles.outside + 1)
        return frozenset(codes), mark.write is not None

    patterns = call.need("patterns", lambda value: call.drawings(value, "pattern"))
    matcher = Matcher(canvas, call.scope, patterns, test_of)
    singles = matcher.draw(call.dice, repeats=True)
    for _ in rounds(call):
        if "all" in call.words:
            if not _rewrite_all(call, matcher):
                break
        elif fit := next(singles, None):
            _write(call, matcher, fit)
        else:
            break
    if unproved := [p for p in patterns if not call.expander.idle.has_worked(p.span)]:
        # One that the dice or a limit passed over isn't at fault.
        matching = {patterns[fit.drawing].name for fit in matcher.scan()}
        for name, span, *_ in unproved:
            why = f"the pattern `{name}` never matched: no cells looked like its left side"
            call.expander.idle.note(span, "" if name in matching else why)


def _write(call: Call, matcher: Matcher, fit: Fit) -> None:
    call.note_use(pattern := matcher.drawings[fit.drawing])
    call.expander.idle.note(pattern.span, "")
    call.write_all(matcher.cells_by_value(fit))


def _rewrite_all(call: Call, matcher: Matcher) -> bool:
    """One pass over every match at once. Of those that write the same cell, the dice pick one."""
    fits = [fit for fit in matcher.scan() if matcher.drawings[fit.drawing].weight]
    call.expander.spend(len(fits))
    before = call.canvas.tiles.seen.copy()
    taken: set[int] = set()
    for index in call.dice.order(len(fits)).tolist():
        if taken.isdisjoint(spots := matcher.written_spots(fits[index])):
            taken.update(spots)
            _write(call, matcher, fits[index])
    return bool((before != call.canvas.tiles.seen).any())
