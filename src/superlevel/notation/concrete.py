"""The vocabulary on concrete models, with exact results."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from numbers import Integral
from typing import Any

import numpy as np
from flint import arb, ctx

from superlevel.checker import Invalid
from superlevel.checker.lemma import sorts
from superlevel.checker.lemma.instance import Sizes
from superlevel.checker.lemma.sorts import Sort
from superlevel.errors import InputError
from superlevel.exact.numbers import rational
from superlevel.notation.balls import Ball
from superlevel.notation.expressions import Expression, Symbol, literal
from superlevel.statement.arithmetic import EXACT, PRECISION, Array, Undecided, Undefined
from superlevel.statement.evaluation import plain, to_array, to_nested
from superlevel.statement.primitives import PRIMITIVES, Domain
from superlevel.tabular import MDP

_COMPARE = {"==": np.equal, "<=": np.less_equal, "<": np.less, ">=": np.greater_equal}
_COMPARE |= {">": np.greater}
_BY_DEPTH = {1: sorts.DISTRIBUTION, 2: sorts.POLICY, 3: sorts.TRANSITIONS}


class Quantity(Expression, Sequence[Any]):
    """A function or a kernel. Its entries are Fractions, or balls after a log, exp or sqrt."""

    def __init__(self, array: Array, sort: Sort, sizes: dict[str, int]) -> None:
        self.array, self.sort, self.sizes = array, sort, sizes

    @property
    def entries(self) -> Any:
        return to_nested(self.array, self.sort, _domain(self.sizes))

    def __getitem__(self, position: Any) -> Any:
        return self.entries[position]

    def __iter__(self) -> Iterator[Any]:
        yield from self.entries

    def __len__(self) -> int:
        return len(self.entries)

    def _related(self, sign: str, other: Any) -> bool:
        """Whether the relation holds at every point."""
        gap = computed("tv" if self.sort.over else "subtract", (self, other), None)
        if self.sort.over and sign != "==":
            raise InputError(f"kernels have no {sign}; compare probabilities(K), or tv(K, L)")
        gaps = quantity(gap).array
        possible = _COMPARE[sign](gaps, 0) | ~((gaps < 0) | (gaps > 0) | (gaps == 0))
        if possible.all() and not _COMPARE[sign](gaps, 0).all():
            raise InputError("the two sides are too close to compare")
        return bool(possible.all())

    def __repr__(self) -> str:
        return f"<{sorts.WORDS[self.sort]}: {np.array(self.entries, object).astype(str).tolist()}>"


@contextmanager
def _as_input_error() -> Iterator[None]:
    """What the checker refuses is here the user's input."""
    try:
        yield
    except Invalid as reason:
        raise InputError(str(reason)) from None


def _domain(sizes: dict[str, int]) -> Domain:
    return Domain(EXACT, sizes.get("states", 1), sizes.get("actions", 1))


def quantity(value: Any, wanted: Sort | None = None, is_kernel: bool = False) -> Quantity:
    """Nested lists, an array, a number or an MDP. Without `wanted`, the depth gives the sort."""
    if isinstance(value, Quantity):
        return value
    if isinstance(value, Symbol):
        raise InputError("a lemma's symbol is used outside that lemma")
    if isinstance(value, arb):
        return Quantity(np.full((1, 1, 1), value), sorts.NUMBER, {})
    is_kernel = is_kernel or bool(wanted and wanted.over)
    if isinstance(value, MDP):
        if len(value.pairs) < value.states * value.actions:
            raise InputError("the notation needs every action in every state")
        value = value.transitions if is_kernel else value.rewards
    table = np.array(value, object)
    if not table.size or any(isinstance(x, list | tuple) for x in table.flat):
        raise InputError("a table needs some entries, in rows of one length")
    if wanted == sorts.PAIR_DISTRIBUTION and table.ndim == 2:
        flat = quantity(table.reshape(-1), sorts.DISTRIBUTION).array
        return Quantity(flat, wanted, dict(zip(("states", "actions"), table.shape, strict=True)))
    sort = (wanted or _BY_DEPTH.get(table.ndim)) if is_kernel else Sort(table.ndim)
    if sort is None or sort not in sorts.WORDS or table.ndim != sort.level + bool(sort.over):
        raise InputError(f"a table {table.ndim} deep is not {sorts.WORDS.get(wanted or Sort(2))}")
    read = np.frompyfunc(lambda x: rational(x) if isinstance(x, str) else literal(x), 1, 1)
    table = np.asarray(read(table), object)
    axes = ["states", "actions"][: sort.level] + [sort.over] * bool(sort.over)
    if sort == sorts.FEATURES:
        axes.reverse()
    elif sort.over:
        rows = table.reshape(-1, table.shape[-1])
        if any(min(row) < 0 or sum(row) != 1 for row in rows):
            raise InputError("a row of a kernel is not a probability distribution")
    sizes = _merged([{axis: n} for axis, n in zip(axes, table.shape, strict=True)])
    return Quantity(to_array(table, sort), sort, sizes)


def of_kind(table: Any, kind: str) -> Any:
    """The table as that kind of input, if it keeps what the kind promises."""
    sort, promise = sorts.INPUTS[kind]
    value = quantity(table, sort)
    if promise:
        with _as_input_error():
            _Axes(_domain(value.sizes)).read_input(value.entries, kind, "the table")
    return value if any(sort) else value.entries


class _Axes(Sizes):
    """A user's own model is not held to the limits on a certificate's size."""

    def __init__(self, domain: Domain) -> None:
        self.states, self.actions = range(domain.states), range(domain.actions)
        self.pairs = list(product(self.states, self.actions))


def _merged(listed: list[dict[str, int]]) -> dict[str, int]:
    sizes: dict[str, int] = {}
    for axis, n in (item for each in listed for item in each.items() if item[0] != "features"):
        if sizes.setdefault(axis, n) != n:
            raise InputError(f"one table has {sizes[axis]} {axis}, and another has {n}")
    return sizes


def _chosen(actions: Sequence[Any], earlier: list[Quantity]) -> list[list[int]]:
    """A policy that is given as each state's action, as `solve` gives it."""
    every = range(_merged([each.sizes for each in earlier]).get("actions", 1))
    if not all(isinstance(a, Integral) and int(a) in every for a in actions):
        raise InputError("a policy is a row of probabilities for each state, or an action for each")
    return [[int(a == chosen) for a in every] for chosen in actions]


def computed(operation: str, given: Sequence[Any], like: Any) -> Any:
    if operation in sorts.SIGNATURES:
        values: list[Quantity] = []
        for value, sort in zip(given, sorts.SIGNATURES[operation], strict=False):
            is_choice = sort == sorts.POLICY and np.array(value, object).ndim == 1
            values.append(quantity(_chosen(value, values) if is_choice else value, sort))
    else:
        kernels = 0 if operation in sorts.POINTWISE else 1 if operation == "apply" else 2
        values = [quantity(value, is_kernel=i < kernels) for i, value in enumerate(given)]
    lent = [] if like is None else [quantity(like, is_kernel=np.ndim(like) == 3)]
    sizes = _merged([value.sizes for value in values + lent])
    on = _domain(sizes)
    on.sorts = [value.sort for value in values]
    meant = "actions" if operation in ("actions", "uniform_policy") else "states"
    if not given and meant not in sizes:
        raise InputError("outside a lemma, pass a model whose size is meant")
    if operation in sorts.NEED_STATE and 1 not in values[sorts.NEED_STATE[operation]].array:
        raise InputError(f"{operation} needs a State: a distribution that sits on one state")
    try:
        with _as_input_error(), ctx.workprec(PRECISION):
            sort = sorts.result_sort(operation, on.sorts)
            array = PRIMITIVES[operation](on, *(value.array for value in values))
    except (Undefined, Undecided) as reason:
        advice = "; it is for ergodic models, and superlevel.solve and evaluate take any"
        advice *= operation in sorts.NEED_ERGODIC
        raise InputError(f"{operation} has no value here: {reason}{advice}") from None
    if sort != sorts.NUMBER:
        return Quantity(array, sort, sizes)
    number = plain(array.flat[0])
    return Ball(number) if isinstance(number, arb) else number
