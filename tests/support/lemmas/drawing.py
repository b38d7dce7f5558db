"""Seeded draws of well-sorted terms, and of exact cases with degenerate ones among them."""

from collections import defaultdict
from fractions import Fraction
from itertools import product

from superlevel.checker import Invalid
from superlevel.checker.lemma import sorts
from superlevel.checker.lemma.instance import Sizes
from superlevel.checker.lemma.sorts import FEATURES, NUMBER

OPERATIONS = sorted({*sorts.POINTWISE, *sorts.SIGNATURES, *sorts.ON_KERNELS})
SHAPES = [(1, 1), (1, 2), (2, 1), (1, 3), (2, 2), (2, 2), (2, 2), (3, 1), (3, 2), (3, 2), (2, 3)]
LITERALS = [Fraction(x) for x in ("0", "1", "1", "2", "-1", "1/2", "1/2", "1/3", "9/10")]
_SORTS = list(sorts.WORDS)
_DISCOUNTED = {"value", "occupancy", "resolvent", "td_fixed_point", "optimal_policy"}
_DISCOUNTED |= {"optimal_value", "soft_optimal_value", "constrained_value", "constrained_policy"}
_COMMON = ("add", "subtract", "multiply", "apply")


def _signatures(operation):
    """Every list of sorts that the operation takes, with the sort that it then gives."""
    if operation in sorts.SIGNATURES:
        wanted = sorts.SIGNATURES[operation][:-1]
        choices = [[sort for sort in _SORTS if sorts.fits(sort, each)] for each in wanted]
    else:
        choices = [_SORTS] * (sorts.POINTWISE | sorts.ON_KERNELS)[operation]
    for given in product(*choices):
        try:
            yield given, sorts.result_sort(operation, given)
        except Invalid:
            continue


TAKES = {operation: [given for given, _ in _signatures(operation)] for operation in OPERATIONS}
TAKES["power"] = [given for given in TAKES["power"] if given[1] == NUMBER]
TAKES["exceeds_at"] = [
    (K, L, point)
    for K, L, point in TAKES["exceeds_at"]
    if point == sorts.PAIR_DISTRIBUTION or (point == sorts.DISTRIBUTION and max(K, L).level < 2)
]
GIVES = defaultdict(dict)
for _operation, _listed in TAKES.items():
    for _given in _listed:
        GIVES[sorts.result_sort(_operation, _given)].setdefault(_operation, []).append(_given)


class Grower:
    """Adds terms to a table. Most arguments suit their place, so most terms have a meaning."""

    def __init__(self, terms, chance, operations=sorts.IN_STATEMENTS):
        self.terms, self.chance, self.operations = terms, chance, operations

    def input(self, kind):
        return self.terms.add("input", f"{kind}{self.chance.choice([1, 1, 2])}", kind)

    def number(self, value):
        return self.terms.add("number", Fraction(value))

    def of_sort(self, sort, depth):
        chance = self.chance
        usable = [name for name in GIVES[sort] if name in self.operations]
        if depth > 0 and usable and chance.random() < 0.7:
            operation = chance.choices(usable, [3 if name in _COMMON else 1 for name in usable])[0]
            return self.call(operation, depth, chance.choice(GIVES[sort][operation]))
        if sort == NUMBER and chance.random() < 0.4:
            return self.number(chance.choice(LITERALS))
        return self.input(chance.choice([k for k, (s, _) in sorts.INPUTS.items() if s == sort]))

    def of_kind(self, kind, depth):
        """A term that keeps the promise of this kind of input."""
        sort, promise = sorts.INPUTS[kind]
        if not promise:
            return self.of_sort(sort, depth)
        if depth <= 0 or self.chance.random() < 0.6:
            return self.input(kind)
        first, second = self.input(kind), self.input(kind)
        if kind in ("Rewards", "Share", "Discount"):
            return self.terms.add("multiply", first, second)
        if kind == "ErgodicTransitions" or kind in sorts.POSITIVE:
            weight = self._weight(self.chance.randint(0, sort.level))
            mixture = self.terms.add("mix", first, second, weight)
            return mixture if kind in sorts.POSITIVE or mixture in self.terms.ergodic else first
        return first

    def call(self, operation, depth, given=None):
        given = self.chance.choice(TAKES[operation]) if given is None else given
        used = [self._argument(operation, i, given, depth - 1) for i in range(len(given))]
        return self.terms.add(operation, *used)

    def _argument(self, operation, place, given, depth):
        sort, is_last = given[place], place == len(given) - 1
        if place == 0 and operation in sorts.NEED_ERGODIC:
            return self.of_kind("ErgodicTransitions", 1)
        if place == sorts.NEED_STATE.get(operation) or (operation == "exceeds_at" and is_last):
            return self._point(sort, depth)
        if operation == "power" and is_last:
            return self.number(self.chance.choice([0, 1, 2, 2, 3]))
        if is_last and self.chance.random() < 0.9:
            if operation in _DISCOUNTED:
                return self.of_kind("Discount", depth)
            if operation == "mix":
                return self._weight(sort.level)
            if operation in ("divide", "reciprocal", "log", "sqrt") and self.chance.random() < 0.7:
                return self._weight(sort.level)
        return self.of_sort(sort, depth)

    def _point(self, sort, depth):
        if sort == sorts.PAIR_DISTRIBUTION:
            return self.call("pair_peak", depth)
        at_a_peak = "peak" in self.operations and self.chance.random() < 0.5
        return self.call("peak", depth) if at_a_peak else self.input("State")

    def _weight(self, level):
        """A function with values in [0, 1]."""
        if level == 0:
            return self.input(self.chance.choice(["Share", "Share", "Discount"]))
        if level == 2 and self.chance.random() < 0.5:
            return self.input("Rewards")
        kernel = self.of_sort([sorts.DISTRIBUTION, sorts.POLICY][level - 1], 1)
        return self.terms.add("probabilities", kernel)


class Inputs:
    """Exact inputs of one shape. Few values are drawn, so zeros, ties and repeats are common."""

    def __init__(self, chance, shape=None):
        self.chance = chance
        self.states, self.actions = shape or chance.choice(SHAPES)
        self.sizes = Sizes(self.states, self.actions)
        self._earlier = {}

    def drawn(self, kind):
        sort = sorts.INPUTS[kind][0]
        repeats = sort in self._earlier and self.chance.random() < 0.15
        while True:
            value = self._earlier[sort] if repeats else self._candidate(kind, sort)
            try:
                self.sizes.read_input(value, kind, kind)
            except Invalid:
                repeats = False
            else:
                self._earlier[sort] = value
                return value

    def case(self, statement):
        case = {"states": self.states, "actions": self.actions}
        case |= {name: self.drawn(kind) for name, kind in statement.inputs.values()}
        return case | {name: self.drawn("Policy") for name in statement.ties.values()}

    def _candidate(self, kind, sort):
        chance, states = self.chance, range(self.states)
        if sort == FEATURES:
            count = max(1, self.states - 1)
            return tuple(self._candidate("Values", sorts.OF_STATES) for _ in range(count))
        if kind == "Aggregation":
            block = [chance.randrange(2) for _ in states]
            weights = [chance.choice([0, 1, 2]) for _ in states]
            return tuple(_row([weights[t] * (block[t] == b) for t in states]) for b in block)
        pool = {
            "Discount": ("1/10", "1/2", "1/2", "2/3", "9/10", "99/100"),
            "Share": ("0", "1", "1/2", "1/3", "9/10"),
            "Rewards": ("0", "1", "0", "1", "1/2", "1/5"),
        }.get(kind, ("0", "1", "-1", "1/2", "-7/3", "5", "1"))

        def entry():
            if not sort.over:
                return Fraction(chance.choice(pool))
            outcomes = range(self.sizes.outcomes(sort))
            if kind in sorts.DETERMINISTIC:
                chosen = chance.choice(outcomes)
                return _row([i == chosen for i in outcomes])
            weights = (1, 1, 2, 9) if kind in sorts.POSITIVE else (0, 0, 1, 1, 2, 9)
            return _row([chance.choice(weights) for _ in outcomes])

        def by_action():
            return tuple(entry() for _ in range(self.actions)) if sort.level == 2 else entry()

        return tuple(by_action() for _ in states) if sort.level else entry()


def _row(weights):
    return tuple(Fraction(weight, sum(weights) or 1) for weight in weights)
