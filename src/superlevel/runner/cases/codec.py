"""Cases as JSON, and back. Decoding builds only plain values, MDPs, and records: the dataclasses
and NamedTuples of the claim's own module or of superlevel's public packages.
"""

import dataclasses
import random
import zlib
from collections.abc import Iterator, Mapping
from fractions import Fraction
from importlib import import_module
from typing import Any

import numpy as np
from hypothesis.strategies import DataObject

from superlevel.claims.named_inputs import NamedCheck, fields_of
from superlevel.errors import InputError
from superlevel.exact.numbers import rational, text
from superlevel.runner.catalogue import Entry
from superlevel.strategies.tape import Grid, Size, Tape
from superlevel.tabular import MDP

_PACKAGES = ("tabular", "robust", "neural", "episodic", "strategies")
_COLLECTIONS: dict[str, Any] = {"list": list, "set": set, "frozenset": frozenset}


class Unsavable(Exception):
    """The case holds a value that has no saved form."""


def contents(value: Any) -> Iterator[Any]:
    """The value and everything in it, outermost first."""
    yield value
    inner = value if isinstance(value, dict | list | tuple) else fields_of(value) or ()
    for item in inner.values() if isinstance(inner, dict) else inner:
        yield from contents(item)


def fingerprint(value: Any) -> int:
    """A hash that equal cases share in every process, for counting the distinct ones."""
    if type(value) is Fraction or type(value) is int:
        return hash((2 * value.numerator, value.denominator))  # doubled, as hash(-1) == hash(-2)
    if isinstance(value, tuple | list):
        return hash(tuple(map(fingerprint, value)))
    if isinstance(value, MDP):
        return hash(value)
    if isinstance(value, set | frozenset):
        return hash(frozenset(map(fingerprint, value)))
    if (fields := value if isinstance(value, dict) else fields_of(value)) is not None:
        return fingerprint(list(fields.items()))
    if isinstance(value, DataObject | random.Random):
        raise InputError(
            "a case must be whole before its check runs. In place of st.data(), draw everything in "
            "an @st.composite; in place of st.randoms(), draw an integer and seed random.Random"
        )
    if (shown := repr(value)) == object.__repr__(value):  # an address, not the content
        return fingerprint(getattr(value, "__dict__", None))
    return zlib.crc32(shown.encode(errors="backslashreplace"))


def encode(value: Any) -> Any:
    """A tuple is a JSON list, a Fraction is a string, and other types are tagged objects."""
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        return value if abs(value) < 2**53 else {"integer": text(value)}
    if isinstance(value, Fraction):
        return text(value)
    if isinstance(value, str):
        return {"text": value}
    if isinstance(value, float):
        return {"float": value.hex()}
    if isinstance(value, MDP):
        return {"mdp": _model_fields(value)}
    if (fields := fields_of(value)) is not None:
        return {"record": type(value).__name__, "fields": {k: encode(v) for k, v in fields.items()}}
    if isinstance(value, tuple):
        return [encode(item) for item in value]
    if isinstance(value, dict):
        return {"dict": encode(tuple(value.items()))}
    if type(value).__name__ in _COLLECTIONS:
        return {type(value).__name__: encode(tuple(value))}
    if isinstance(value, np.ndarray) and value.dtype in (np.int64, np.float64, np.bool_, object):
        return {"array": encode(value.tolist())}
    raise Unsavable(f"it holds a {type(value).__name__}")


def _model_fields(mdp: MDP) -> dict[str, Any]:
    fields = {"transitions": encode(mdp.transitions), "rewards": encode(mdp.rewards)}
    if mdp.initial:
        fields["initial"] = list(map(text, mdp.start))
    for name in ("state_names", "action_names"):
        if names := getattr(mdp, name):
            fields[name] = list(names)
    return fields


def decode(encoded: Any, entry: Entry) -> Any:
    """A claim with named inputs needs no type for its case: a record's fields are its inputs."""
    namespace = entry.namespace
    try:
        match encoded:
            case {"record": str(name), "fields": dict(fields)}:
                check = entry.claim.check
                are_inputs = isinstance(check, NamedCheck) and fields.keys() & check.names
                if are_inputs and not _record_type(name, namespace):
                    return {key: _decode(item, namespace) for key, item in fields.items()}
        return _decode(encoded, namespace)
    except InputError:
        raise
    except RecursionError:
        raise InputError("the saved case is nested too deeply") from None
    except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError) as error:
        raise InputError(f"the saved case is malformed: {error}") from error


def _decode(encoded: Any, namespace: Mapping[str, Any]) -> Any:
    match encoded:
        case None | int():
            return encoded
        case str():
            return rational(encoded, "a number in the case")
        case list():
            return tuple(_decode(item, namespace) for item in encoded)
        case {"text": str(words)}:
            return words
        case {"integer": str(digits)}:
            return int(rational(digits, "an integer in the case"))
        case {"float": str(digits)}:
            return float.fromhex(digits)
        case {"mdp": dict(fields)}:
            mdp = MDP(fields["transitions"], fields["rewards"], initial=fields.get("initial"))
            mdp.state_names, mdp.action_names = map(fields.get, ("state_names", "action_names"))
            return mdp
        case {"record": str(name), "fields": dict(fields)}:
            values = {key: _decode(item, namespace) for key, item in fields.items()}
            if record := _record_type(name, namespace):
                return record(**values)
            raise InputError(
                f"the saved case holds a {name}, a type that the claim's module does not have"
            )
        case {"dict": list(pairs)}:
            return dict(_decode(pairs, namespace))
        case {"array": nested}:
            return np.array(_decode(nested, namespace))
        case dict() if len(encoded) == 1 and encoded.keys() <= _COLLECTIONS.keys():
            ((tag, items),) = encoded.items()
            return _COLLECTIONS[tag](_decode(items, namespace))
    raise InputError(f"the saved case holds {str(encoded)[:60]}, which is no known kind of value")


def encode_choices(tape: Tape, noise: bytes) -> dict[str, Any]:
    return {
        "sizes": [[*key, size.value] for key, size in tape.sizes.items()],
        "tables": [[*key, grid.levels.tolist()] for key, grid in tape.grids.items()],
        "noise": noise.hex(),
    }


def decode_choices(encoded: Any) -> tuple[Tape, bytes]:
    """A session fits these answers to what the strategy asks, so none needs to be trusted."""
    sizes = {(axis, n): Size(int(value), 0, 0) for axis, n, value in encoded["sizes"]}
    grids = {
        (name, n): Grid(np.array(levels, dtype=np.int64), (), 2**63)
        for name, n, levels in encoded["tables"]
    }
    return Tape(sizes, grids), bytes.fromhex(encoded["noise"])


def _record_type(name: str, namespace: Mapping[str, Any]) -> Any:
    def spaces() -> Iterator[Mapping[str, Any]]:
        yield namespace
        yield from (vars(import_module(f"superlevel.{package}")) for package in _PACKAGES)

    for space in spaces():
        found = space.get(name)
        is_named_tuple = isinstance(found, type) and issubclass(found, tuple)
        if is_named_tuple or (isinstance(found, type) and dataclasses.is_dataclass(found)):
            return found
    return None
