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
    parts = (
        list(data.values())
        if isinstance(data, dict)
        else data
        if isinstance(data, list | tuple)
        else ()
    )
    if len(flat) <= LINE_WIDTH or not (
        isinstance(data, dict) or any(isinstance(p, dict | list | tuple) for p in parts)
    ):
        return flat
    inner = indent + "  "
    keys = (
        [json.dumps(key, ensure_ascii=False) + ": " for key in data]
        if isinstance(data, dict)
        else [""] * len(parts)
    )
    lines = ",\n".join(
        inner + key + dumps(part, inner) for key, part in zip(keys, parts, strict=True)
    )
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


def check_record(record: Mapping[str, Any], kind: str, schema_file: Path, name: str) -> None:
    """A schema file has a definition for each of several formats, under its name."""
    definitions = json.loads(schema_file.read_text(encoding="utf-8"))["$defs"]
    try:
        validate(record, {"$defs": definitions, "$ref": f"#/$defs/{kind.partition('/')[0]}"})
    except ValueError as error:
        raise InputError(f"{name} is damaged: {error}") from None
