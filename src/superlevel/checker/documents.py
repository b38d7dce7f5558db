"""Certificate files: strict parsing, and the digest that names a problem."""

import hashlib
import json
from pathlib import Path
from typing import Any

from . import check
from .refusal import Invalid, need

MAX_BYTES = 1 << 30


def read(path: str | Path) -> Any:
    with Path(path).open("rb") as file:
        # A pipe or a device has no size until it is read.
        content = b"" if Path(path).stat().st_size > MAX_BYTES else file.read(MAX_BYTES)
        need(not file.read(1), f"the file is larger than {MAX_BYTES} bytes")
    try:
        return json.loads(
            content, object_pairs_hook=_object, parse_float=_refuse, parse_constant=_refuse
        )
    except RecursionError:
        raise Invalid("the file is nested too deeply") from None
    except ValueError as error:
        raise Invalid(f"the file is not complete, valid JSON: {error}") from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        need(key not in found, f"the key {key[:40]!a} is repeated")
        found[key] = value
    return found


def _refuse(written: str) -> None:
    raise Invalid(f'{written[:40]} is not exact; write an integer or a "p/q" string')


def verdict(certificate: Any) -> str:
    """The statement of a certificate read from a file, with its problem's SHA-256."""
    return f"{check(certificate)} {digest(certificate['problem'])}"


def digest(problem: Any) -> str:
    written = json.dumps(problem, sort_keys=True, separators=(",", ":"))
    return f"[problem SHA-256 {hashlib.sha256(written.encode()).hexdigest()}]"
