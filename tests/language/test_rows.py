"""Remembered records, and the functions for lists."""

import pytest
from conftest import build

from levelc import InputError

PEOPLE = """
let person = (name = "", age = 0, friend = false)
let pet = (name = "")
People(next) -> let ada = new(person(name = "Ada", age = 36))  let rex = new(pet(name = "Rex"))
    let bob = new(person(name = "Bob", age = 9, friend = ada))  let cy = new(person(name = "Cy", age = 36))
    next
Main -> People(Steps)
"""


def said(steps, more=""):
    level = build(f"{PEOPLE}Steps -> {steps}\n{more}", (4, 2))
    return [region.attributes["it"] for region in level.regions]


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("select(person, give = it.name)", ["Ada", "Bob", "Cy"]),
        ("select(person(age = 5), it.age > 10, give = it.name)", ["Ada", "Cy"]),
        ("select(person, score = -it.age, most = 2, give = it.name)", ["Bob", "Ada"]),
        ("select(person, it.friend != false, give = it.friend.name)", ["Ada"]),
        ("select(person, give = number(select(pet, it.name != ada.name)))", [1, 1, 1]),
        ("select((3, 1, 2), it > 1) + 7 + (8, 9)", [3, 2, 7, 8, 9]),
        ("sum(select(person, give = it.age))", 81),
        ("sum(select(person, false))", 0),
        ("listed(select(person, give = it.name))", "Ada, Bob and Cy"),
        ("listed(select(pet, give = it.name)) + listed(select(pet, false))", "Rex"),
        ("(bob in select(person, it.age < 10), ada == cy)", [True, False]),
    ],
)
def test_lists_are_searched(expression, value):
    assert said(f"region note(it = {expression}) nothing") == [value]


def test_a_change_is_seen_through_every_link_and_in_later_stages():
    steps = """later last region note(it = bob.friend.age) nothing
        each(select(person, it.age > 10)) update(it, age = it.age + index + parts)"""
    assert said(steps, "stage last") == [38]


def test_a_try_of_settle_that_is_undone_leaves_nothing_remembered():
    steps = """settle(count(solid) == 99, otherwise = Unchanged) { let extra = new(pet)  update(ada, age = 1) }
        region note(it = (number(select(pet)), ada.age)) nothing"""
    assert said(steps, "Unchanged -> nothing") == [[1, 36]]


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ("update(ada, aeg = 3)", "has no `aeg`"),
        ("update(person, age = 3)", "`new` has remembered"),
        ("optional update(ada, age = 3)", "inside an open choice"),
        ("let one = pick(select(person, false))", "this list is empty"),
        ("let one = new(3)", "expected a record"),
        ("let some = select(person, it.age)", "true or false"),
        ("times 10001 { let one = new(pet) }", "at most 10,000 records"),
    ],
)
def test_a_mistake_is_named(steps, words):
    with pytest.raises(InputError, match=words):
        said(steps)
