"""Records that a level remembers and can change, and the functions that search lists."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from levelc.base import limits
from levelc.base.errors import InputError
from levelc.language import values as v
from levelc.language.builtins import Caller
from levelc.language.builtins.story import memory_of
from levelc.language.tree import Expr
from levelc.language.values import Record, Row, Value

if TYPE_CHECKING:
    from levelc.language.evaluate import Env

ITEM = "it"  # The name of each item in turn.


def new(caller: Caller, record: Value) -> Value:
    if not isinstance(record, Record):
        raise v.mismatch('a record, such as `(name = "Ada", age = 30)`', record)
    memory = memory_of(caller)
    if len(rows := memory.story.rows) >= limits.ROWS:
        raise InputError(f"a level can remember at most {limits.ROWS:,} records")
    memory.story = memory.story._replace(rows=(*rows, record))
    return Row(len(rows))


def record_of(caller: Caller, row: Row) -> Record:
    """As it now stands."""
    return memory_of(caller).story.rows[row.number]


def _items(env: Env, of: Value) -> tuple[Value, ...]:
    if not isinstance(of, Record):
        return v.items(of)
    rows = memory_of(env).story.rows
    return tuple(Row(number) for number, row in enumerate(rows) if row.kind is of.kind)


def select(
    env: Env,
    of: Expr,
    test: Expr | None = None,
    score: Expr | None = None,
    most: Expr | None = None,
    give: Expr | None = None,
) -> Value:
    """Its arguments come unevaluated, as most are worked out for each item."""
    names = dict(env.values)
    inner = type(env)(env.surroundings, names, env.dice)

    def for_item(expr: Expr, convert: Callable[[Value], Value]) -> Callable[[Value], Value]:
        def work_out(item: Value) -> Value:
            names[ITEM] = item
            return inner.get(expr, convert)

        return work_out

    found = list(_items(env, env.evaluate(of)))
    if test:
        found = list(filter(for_item(test, v.truth), found))
    if score:
        found.sort(key=for_item(score, v.number), reverse=True)
    if most:
        del found[max(0, env.get(most, v.whole)) :]
    return tuple(map(for_item(give, lambda value: value), found) if give else found)


def total(caller: Caller, numbers: Value) -> Value:
    return v.fixed(sum(map(v.number, v.items(numbers))))


def listed(caller: Caller, items: Value) -> Value:
    *others, last = list(map(v.show, v.items(items))) or [""]
    return f"{', '.join(others)} and {last}" if others else last
