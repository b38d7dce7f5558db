"""How tight the classic bounds are: the least factor c by which each can be multiplied.

`lower` is a factor that a certified case refutes, and `upper` one that is proved. Every bound
holds with 1, so a lower end near 1 means that it is tight. With --unprovable, cut each factor to 1%
below its saved lower end instead, and confirm that the prover proves none of these false bounds.
"""

import argparse
import json
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from superlevel.errors import InputError
from superlevel.prover.outcome import prove
from superlevel.refuter.hunting import SECOND
from superlevel.runner import find, tighten

LOWER_ENDS = Path(__file__).parents[1] / "tests/theorems/classics_lower_ends.json"
CUT = Fraction(99, 100)


def with_factor(statement, number):
    """One conclusion of the statement, counted from 1, with its right side times a Constant."""
    relation, factor = statement.conclusions[number - 1], len(statement.terms)
    return replace(
        statement,
        terms=(*statement.terms, ("input", "c", "Real"), ("multiply", factor, relation.right)),
        conclusions=(replace(relation, right=factor + 1),),
        constant=factor,
    )


def bounds(targets):
    """The upper bounds of proved lemmas."""
    for entry in find(targets):
        if entry.claim.expects == "proved":
            for number, relation in enumerate(entry.claim.formula.conclusions, 1):
                if relation.sign == "<=":
                    yield entry, number


def saved_ends():
    return json.loads(LOWER_ENDS.read_text("utf-8"))


def cut_below(name, lower):
    """A false statement: the bound named ID#NUMBER, with a factor below its lower end."""
    claim_id, _, number = name.partition("#")
    (entry,) = find([claim_id])
    return with_factor(entry.claim.formula, int(number)).with_constant(CUT * Fraction(lower))


def measure(targets, seconds, seed):
    lower_ends = {}
    print(f"{'bound':48}{'lower':>10}{'upper':>8}  formula")
    for entry, number in bounds(targets):
        name = f"{entry.id}#{number}"
        scaled = entry.claim.restated(with_factor(entry.claim.formula, number))
        try:
            found = tighten(scaled, seconds=seconds, seed=seed)
        except InputError:  # a bound that can be negative gets no weaker with a larger factor
            print(f"{name:48}{'no factor applies':>18}", flush=True)
            continue
        lower, upper = found.lower or 0, min(found.upper or 1, 1)
        print(f"{name:48}{float(lower):10.6f}{upper!s:>8}  {found.formula or ''}", flush=True)
        if lower > 0:
            lower_ends[name] = str(lower)
    return lower_ends


def count_false_proofs(seconds):
    ends, count = saved_ends(), 0
    for name, lower in ends.items():
        is_proved = prove(cut_below(name, lower), seconds * SECOND).is_proved
        print(f"{name:48}{'PROVED, but false' if is_proved else 'not proved'}", flush=True)
        count += is_proved
    print(f"{count} of {len(ends)} false bounds were proved")
    return count


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=["classics"], help="ids, or their prefixes")
    parser.add_argument("--time", type=float, default=3, help="seconds of work for each bound")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--save", action="store_true", help=f"update {LOWER_ENDS.name}")
    parser.add_argument("--unprovable", action="store_true")
    options = parser.parse_args()
    if options.unprovable:
        raise SystemExit(count_false_proofs(options.time) > 0)
    ends = measure(options.targets, options.time, options.seed)
    if options.save:
        text = json.dumps(saved_ends() | ends, indent=2, sort_keys=True)
        LOWER_ENDS.write_text(f"{text}\n", "utf-8")


if __name__ == "__main__":
    main()
