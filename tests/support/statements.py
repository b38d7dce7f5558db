"""Certificates of any format as documents, and the numbers in what the checker says of them."""

import json
import re

from superlevel import checker
from superlevel.certificate import format_1
from support.places import ROOT
from support.soundness import corruptions


def retired(name):
    """A certificate of a kind that format 1 had."""
    return json.loads((ROOT / "tests/certificate/retired" / f"{name}.json").read_text())


def checked(document):
    is_old = format_1.is_format_1(document)
    return checker.check(format_1.translated(document).document if is_old else document)


def values_in(statement):
    listed = re.search(r"The values are: (.*?)\. Each of these holds", statement)[1]
    return dict(each.split(" = ") for each in listed.split("; "))


def assert_translated_soundly(document, still_true):
    """Each corruption of a format-1 document is refused, or says something that is still true."""
    assert still_true(document)
    refused = 0
    for path, forged in corruptions(document):
        try:
            statement = checked(forged)
        except checker.Invalid:
            refused += 1
        else:
            assert still_true(forged), f"accepted after a change at {path}: {statement}"
    assert refused
