"""Certificates and their parts, written by hand or changed in a few places."""

import copy
import json
from fractions import Fraction

import pytest

from superlevel import checker
from superlevel.certificate import vector_document


def document(kind, problem, witness):
    return {"format": checker.FORMAT, "kind": kind, "problem": problem, "witness": witness}


def vector(*values):
    return vector_document(map(Fraction, values))


def matrix(*rows, denominator=1):
    return {"rows": list(map(list, rows)), "denominator": denominator}


def numerators(*tops, over=1):
    """A vector as written, in whatever terms."""
    return {"numerators": list(tops), "denominator": over}


def changed(certificate, changes):
    return edited(json.loads(certificate.to_json()), changes)


def edited(document, changes):
    """Each key is a dotted path into the document. A value of None removes what is there."""
    forged = copy.deepcopy(document)
    for path, value in changes.items():
        *parents, last = (int(key) if key.isdecimal() else key for key in path.split("."))
        place = forged
        for key in parents:
            place = place[key]
        place[last] = value
        if value is None:
            del place[last]
    return forged


def refusal(rule, *arguments, **options):
    with pytest.raises(checker.Invalid) as caught:
        rule(*arguments, **options)
    return str(caught.value)
