"""Corrupt every field of a certificate: each result is rejected, or says something still true."""

import copy
import json
from fractions import Fraction

from superlevel import checker

WRONG_TYPES = (None, True, [], {}, "", "1/0", "NaN", -1)


def places(value, path=()):
    yield path, value
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places(item, (*path, key))


def as_number(value):
    try:
        return Fraction(int(value, 16) if "0x" in str(value) else value)
    except (TypeError, ValueError):
        return None


def replacements(value):
    yield from WRONG_TYPES
    if isinstance(value, dict):
        yield {**value, "extra": 0}
        yield from ({k: v for k, v in value.items() if k != gone} for gone in value)
    elif isinstance(value, list):
        yield from (value[1:], value[:-1], value + value[-1:], value[::-1])
    elif isinstance(value, bool):
        yield not value
    elif (number := as_number(value)) is not None:
        changed = (number + 1, number - 1, -number, 2 * number, Fraction(0))
        yield from (int(n) if isinstance(value, int) else str(n) for n in changed)
        yield str(number + Fraction(1, 10**30))


def corruptions(document):
    for path, value in places(document):
        for replacement in replacements(value) if path else ():
            if replacement == value and type(replacement) is type(value):
                continue
            forged = parent = copy.copy(document)
            for key in path[:-1]:
                parent[key] = parent = copy.copy(parent[key])
            parent[path[-1]] = replacement
            yield path, forged


def assert_sound(certificate, still_true):
    """`still_true(document)` recomputes, without the checker, what an accepted document asserts."""
    document = json.loads(certificate.to_json())
    assert checker.check(document) == certificate.statement
    assert still_true(document)
    rejected = 0
    for path, forged in corruptions(document):
        try:
            statement = checker.check(forged)
        except checker.Invalid:
            rejected += 1
        else:
            assert still_true(forged), f"accepted after a change at {path}: {statement}"
    assert rejected
