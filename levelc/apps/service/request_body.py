"""Reading the JSON of a request."""

from __future__ import annotations

import json
import unicodedata
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from levelc.base.errors import InputError, suggest_or_list
from levelc.base.json_text import definition
from levelc.runtime.arguments import typed

_SCHEMA = Path(__file__).with_name("requests.schema.json")


@cache
def _validator(kind: str) -> Any:
    from jsonschema import Draft202012Validator

    return Draft202012Validator(definition(_SCHEMA, kind))


def parse(body: bytes) -> Any:
    try:
        asked = json.loads(body)
        json.dumps(asked, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError) as error:
        raise InputError(f"the request is not valid JSON: {error}") from None
    return asked


def validate(asked: Any, kind: str) -> dict[str, Any]:
    for fault in _validator(kind).iter_errors(asked):
        where = ".".join(map(str, fault.absolute_path))
        reason = fault.message if len(fault.message) < 200 else f"...{fault.message[-120:]}"
        hints: Sequence[str] = ()
        if fault.validator == "additionalProperties":
            known = fault.schema.get("properties", {})
            hints = suggest_or_list(next(k for k in fault.instance if k not in known)[:100], known)
        raise InputError(f"in the request{f', `{where}`' if where else ''}: {reason}", hints=hints)
    return dict(asked)


def read(body: bytes, kind: str) -> dict[str, Any]:
    """With its `parameters` as they would be typed after -D, and its `seed` as text."""
    asked = validate(parse(body), kind)
    given = {
        unicodedata.normalize("NFC", name): unicodedata.normalize("NFC", value)
        for name, value in typed(asked.get("parameters")).items()
    }
    seed = asked.get("seed", 1)  # Some encoders write each number with a point.
    return {**asked, "parameters": given, "seed": seed if isinstance(seed, str) else f"{int(seed)}"}
