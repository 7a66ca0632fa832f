"""JSON as levelc's own files have it: laid out to be read, and checked as it is opened."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from levelc.base.errors import InputError, Source, Span

LINE_WIDTH = 100


def dumps(data: Any, indent: str = "") -> str:
    """Indented, but with rows of numbers and other short things on one line each."""
    flat = json.dumps(data, ensure_ascii=False)
    if len(flat) <= LINE_WIDTH:
        return flat
    inner = indent + "  "
    if isinstance(data, dict):
        parts = [f"{dumps(key)}: {dumps(part, inner)}" for key, part in data.items()]
    elif isinstance(data, list | tuple) and any(isinstance(p, dict | list | tuple) for p in data):
        parts = [dumps(part, inner) for part in data]
    else:
        return flat
    lines = ",\n".join(inner + part for part in parts)
    return f"{flat[0]}\n{lines}\n{indent}{flat[-1]}"


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Readers disagree about which of two equal keys counts."""
    if len(found := dict(pairs)) < len(pairs):
        keys = [key for key, _ in pairs]
        raise InputError(
            f'the key "{Counter(keys).most_common(1)[0][0]}" appears twice in one object'
        )
    return found


def parse(source: Source, wanted: str) -> dict[str, Any]:
    """The object in a file, if its `format` is the wanted one."""
    try:
        # Some tools write whole numbers as 3.0.
        data = json.loads(
            source.text,
            object_pairs_hook=_once_each,
            parse_float=lambda t: int(f) if (f := float(t)).is_integer() else f,
        )
    except json.JSONDecodeError as error:
        raise InputError(
            f"this is not valid JSON: {error.msg}", Span(source, error.pos, error.pos + 1)
        ) from None
    except (ValueError, RecursionError):
        raise InputError(
            f"{source.name} has a number too long, or nesting too deep, to read"
        ) from None
    found, family = data.get("format") if isinstance(data, dict) else None, wanted.partition("/")[0]
    if found != wanted:
        if isinstance(found, str) and found.startswith(f"{family}/"):
            raise InputError(
                f"{source.name} is in the format {found}", hints=["install a newer levelc"]
            )
        what = family.partition("-")[2] or "level"
        raise InputError(f'{source.name} is not a levelc {what}: it has no "format": "{wanted}"')
    return dict(data)


def validate(data: Any, schema: Any) -> None:
    import jsonschema

    if error := jsonschema.exceptions.best_match(
        jsonschema.Draft202012Validator(schema).iter_errors(data)
    ):
        raise ValueError(f"at {error.json_path}, {error.message[:200]}")


def encode(record: Mapping[str, Any]) -> bytes:
    return (dumps(record) + "\n").encode()


def definition(schema_file: Path, name: str) -> dict[str, Any]:
    """One of the schemas that a file defines."""
    definitions = json.loads(schema_file.read_text(encoding="utf-8"))["$defs"]
    return {"$defs": definitions, "$ref": f"#/$defs/{name}"}


def check_record(record: Mapping[str, Any], kind: str, schema_file: Path, name: str) -> None:
    try:
        validate(record, definition(schema_file, kind.partition("/")[0]))
    except ValueError as error:
        raise InputError(f"{name} is damaged: {error}") from None
