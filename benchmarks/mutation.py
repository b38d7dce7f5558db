"""Mutation testing: would the tests notice a fault in the trusted checker?

    python benchmarks/mutation.py [FOLDER ...] [--seconds 90] [--again REPORT.md]

A mutant is one change inside one function: a `need`, `require`, `check` or `raise` is disabled, a
comparison or the sign of a proof's line becomes its neighbour, or min/max, low/high, any/all,
and/or or +/- change places. No file is edited. The tests are collected once, and each mutant is a
forked copy of this process with that function's code replaced. The folders are the checker's, with
`.` for the files that they share; the default is `mdp robust neural`.

A first run records, for each test, the checker's functions that it enters and the rules that it
sets off. A disabled rule meets the tests that set it off, and any other mutant those that enter its
function, cheapest first and until one fails. A mutant that exhausts its time or memory is caught.
Every disabled rule is run. The others follow in a fixed shuffled order until `--seconds` of CPU
time are spent. The survivors are listed under the table. A test that reads a cached statement
does not enter the function, so a survivor may yet fail the whole suite. It needs `fork`.
"""

import argparse
import ast
import contextlib
import copy
import gc
import importlib
import inspect
import multiprocessing
import os
import random
import resource
import sys
import time
from collections import Counter, defaultdict
from functools import reduce
from itertools import permutations
from pathlib import Path
from types import CodeType
from typing import NamedTuple

import pytest

from superlevel import checker

TESTS = Path(__file__).parent.parent / "tests"
MODEL_TESTS = [
    *(f"checker/{name}" for name in ("mdp", "robust", "neural", "test_meter.py")),
    *(f"tabular/test_{name}.py" for name in ("paths", "ascents", "walls_and_gaps")),
]
STATEMENT_TESTS = ["checker/tables", "checker/episodic", "certificate", "episodic/test_bound.py"]
TESTS_OF = {
    ".": ["checker"],
    "lemma": ["checker/lemma", "prover"],
    **dict.fromkeys(("mdp", "robust", "neural"), MODEL_TESTS),
    **dict.fromkeys(("tables", "episodic"), STATEMENT_TESTS),
}
# Two start another interpreter, which cannot see a mutant. The rest are slow, and aim at no rule.
LEFT_OUT = "runs_alone or only_the_files or planted or both_proved or changed or fuzzed"
FOLDER = Path(checker.__file__).parent
SIGNS = {">": ">=", ">=": ">", "==": ">=", "<": "<=", "<=": "<"}
OPERATORS = [
    (ast.Lt, ast.LtE),
    (ast.Gt, ast.GtE),
    (ast.Add, ast.Sub),
    (ast.And, ast.Or),
]
NEIGHBOURS = {a: [b] for pair in OPERATORS for a, b in (pair, pair[::-1])}
NEIGHBOURS |= {ast.Eq: [ast.LtE, ast.GtE], ast.NotEq: [ast.Lt, ast.Gt]}
NAMES = [("min", "max"), ("any", "all"), ("add", "sub"), ("le", "ge")]
OPPOSITES = {a: b for pair in NAMES for a, b in (pair, pair[::-1])}
ENDS = {
    f"{at}{a}": f"{at}{b}" for at in ("", "intervals.") for a, b in permutations(("low", "high"))
}
MEMORY = 4 << 30


class Mutant(NamedTuple):
    file: str
    function: str
    node: ast.AST
    changed: ast.AST

    @property
    def disables(self):
        return isinstance(self.changed, ast.Pass)

    def __str__(self):
        before, after = (ast.unparse(node)[:110] for node in (self.node, self.changed))
        return f"{self.file}:{self.node.lineno}:{self.node.col_offset}: `{before}` to `{after}`"


def is_rule(node):
    call = node.value if isinstance(node, ast.Expr) else None
    called = ast.unparse(call.func).split(".")[-1] if isinstance(call, ast.Call) else ""
    verb = called.lstrip("_").partition("_")[0]
    return isinstance(node, ast.Raise) or verb in ("need", "require", "check")


def changes(node):
    def but(**parts):
        changed = copy.copy(node)
        vars(changed).update(parts)
        return changed

    if is_rule(node):
        yield ast.copy_location(ast.Pass(), node)
    elif isinstance(node, ast.Compare):
        for i, operator in enumerate(node.ops):
            for other in NEIGHBOURS.get(type(operator), ()):
                yield but(ops=[*node.ops[:i], other(), *node.ops[i + 1 :]])
    elif isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign):
        yield from (but(op=other()) for other in NEIGHBOURS.get(type(node.op), ()))
    elif isinstance(node, ast.Name) and node.id in OPPOSITES:
        yield but(id=OPPOSITES[node.id])
    elif isinstance(node, ast.Attribute) and node.attr in ("min", "max"):
        yield but(attr=OPPOSITES[node.attr])
    elif isinstance(node, ast.Call) and (called := ast.unparse(node.func)) in ENDS:
        other = ast.parse(ENDS[called], mode="eval").body
        yield but(func=other)
    elif isinstance(node, ast.Constant) and node.value in SIGNS:
        yield but(value=SIGNS[node.value])


def functions(tree):
    for node in tree.body:
        prefix, inner = (f"{node.name}.", node.body) if type(node) is ast.ClassDef else ("", [node])
        yield from ((prefix + f.name, f) for f in inner if isinstance(f, ast.FunctionDef))


def module_of(file):
    return importlib.import_module(
        f"superlevel.checker.{file[:-3].replace('/', '.')}".removesuffix(".__init__")
    )


def install(mutant, tree):
    class Replace(ast.NodeTransformer):
        def visit(self, node):
            return mutant.changed if node is mutant.node else self.generic_visit(node)

    def inner(code, name):
        return next(c for c in code.co_consts if isinstance(c, CodeType) and c.co_name == name)

    module, names = module_of(mutant.file), mutant.function.split(".")
    for name in {"add", "sub", "le", "ge"} - vars(module).keys():
        setattr(module, name, getattr(importlib.import_module("operator"), name))
    compiled = compile(Replace().visit(tree), str(FOLDER / mutant.file), "exec")
    function = reduce(getattr, names, module)
    function = getattr(function, "fget", getattr(function, "func", function))  # of a property
    inspect.unwrap(function).__code__ = reduce(inner, names, compiled)


def forked(work, seconds):
    """What `work` returns in a copy of this process, or None if that dies."""

    def child():
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
        sender.send(work())

    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    sender.close()
    try:
        return receiver.recv()
    except EOFError:
        return None
    finally:
        process.join()


def passes(test):
    test.ihook.pytest_runtest_protocol(item=test, nextitem=None)
    return not test.session.testsfailed


def survey(tests):
    """Each test's cost; the tests by function entered and by line refused at; and the imports."""
    costs, users, prefix = [], defaultdict(set), str(FOLDER)

    def entered(frame, *_):
        seen.add(frame.f_code)

    def refused(*_):
        frame = sys._getframe()
        while frame := frame.f_back:
            if frame.f_code.co_filename.startswith(prefix):
                users[frame.f_code.co_filename, frame.f_lineno].add(len(costs))

    checker.Invalid.__init__ = refused
    for test in tests:
        seen, started = set(), time.process_time()
        sys.settrace(entered)
        passed = passes(test)
        sys.settrace(None)
        if not passed:
            return test.nodeid
        for code in seen:
            if code.co_filename.startswith(prefix):
                users[code.co_filename, code.co_qualname].add(len(costs))
        costs.append(time.process_time() - started)
    return costs, users, list(sys.modules)


def spent():
    return sum(os.times()[:4])


class Campaign:
    def __init__(self, seconds, earlier, folders):
        self.seconds, self.counts, self.survivors = seconds, defaultdict(Counter), []
        paths = sorted(path for folder in folders for path in (FOLDER / folder).glob("*.py"))
        self.trees = {
            path.relative_to(FOLDER).as_posix(): ast.parse(path.read_text()) for path in paths
        }
        self.mutants = [
            Mutant(file, name, node, changed)
            for file, tree in self.trees.items()
            for name, function in functions(tree)
            for node in ast.walk(function)
            for changed in changes(node)
        ]
        if earlier:
            listed = set(earlier.read_text().splitlines())
            self.mutants = [mutant for mutant in self.mutants if f"- {mutant}" in listed]
        random.Random(0).shuffle(self.mutants)
        self.mutants.sort(key=lambda mutant: not mutant.disables)

    def pytest_runtestloop(self, session):
        tests = session.items
        found = forked(lambda: survey(tests), 600)
        if session.testsfailed or not isinstance(found, tuple):
            pytest.exit(f"the tests must pass without mutants: {found}", 1)
        costs, users, modules = found
        for name in modules:  # or else every copy would import them again
            with contextlib.suppress(ImportError):
                importlib.import_module(name)
        gc.freeze()
        for mutant in self.mutants:
            count, group = self.counts[mutant.file], "rules" if mutant.disables else "operators"
            count[group] += 1
            if not mutant.disables and spent() > self.seconds:
                continue
            lines = range(mutant.node.lineno, mutant.node.end_lineno + 1)
            places = lines if mutant.disables else [mutant.function]
            chosen = set().union(*(users[str(FOLDER / mutant.file), place] for place in places))
            chosen = sorted(chosen, key=costs.__getitem__)
            allowed = 5 + int(sum(costs[i] for i in chosen))
            count[f"{group} run"] += 1
            if self.survives(mutant, [tests[i] for i in chosen], allowed):
                self.survivors.append(mutant)
                print(f"survived: {mutant}", file=sys.stderr, flush=True)
            else:
                count[f"{group} caught"] += 1
        return True

    def survives(self, mutant, tests, seconds):
        def work():
            install(mutant, self.trees[mutant.file])
            return all(map(passes, tests))

        return forked(work, seconds)

    def report(self):
        columns = ("rules", "rules caught", "operators", "operators run", "operators caught")
        print("| File | Rules disabled | Caught | Operator mutants | Run | Caught |")
        print("|---|--:|--:|--:|--:|--:|")
        whole = sum(self.counts.values(), Counter())
        for file, count in [*sorted(self.counts.items()), ("all", whole)]:
            print(f"| {file} | {' | '.join(str(count[column]) for column in columns)} |")
        print(f"\n{spent():.0f} CPU seconds. Survivors:\n")
        for mutant in sorted(self.survivors, key=lambda m: (m.file, m.node.lineno)):
            print(f"- {mutant}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=90, help="CPU time to spend in all")
    parser.add_argument("--again", type=Path, help="run only the survivors in this earlier output")
    parser.add_argument("folders", nargs="*", help=f"some of: {' '.join(TESTS_OF)}")
    options = parser.parse_args()
    folders = options.folders or ["mdp", "robust", "neural"]
    if unknown := set(folders) - TESTS_OF.keys():
        parser.error(f"the checker has no folder {unknown.pop()}")
    campaign = Campaign(options.seconds, options.again, folders)
    files = sorted({str(TESTS / name) for folder in folders for name in TESTS_OF[folder]})
    arguments = ["--tb=no", "--capture=sys", "-p", "no:cacheprovider", "-k", f"not ({LEFT_OUT})"]
    with Path(os.devnull).open("w") as nowhere, contextlib.redirect_stdout(nowhere):
        status = pytest.main([*arguments, *files], plugins=[campaign])
    if status:
        sys.exit(status)
    campaign.report()


if __name__ == "__main__":
    main()
