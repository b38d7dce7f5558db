"""The speed of the regret loop and of its certificates, and the reconstruction's behaviour.

Times are process CPU time on one core, after compilation. Our episodes per second are for a whole
`play`: the learner, the exact total loss and the certified comparator. The peer is the same learner
as a plain numpy loop (in tests/support), timed only inside its own two methods.
A certificate is checked from its file by the standard-library checker, parsing and digest included.

--calibrate counts how often one seed misses each statistical test, and how often a control passes,
on seeds kept for that purpose (about 15 CPU minutes). False-alarm rates are estimated from these.
"""

import argparse
import runpy
import statistics
import tempfile
import time
from fractions import Fraction
from importlib import import_module
from pathlib import Path

import numpy as np

from superlevel.checker import documents
from superlevel.checker.episodic import replay as episodic_replay
from superlevel.episodic import (
    FAMILIES,
    Adversary,
    Phase,
    Reconstruction,
    Robust,
    UnknownCorruption,
    best_policy,
    certify_bound,
    corruption,
    fork,
    ladder,
    lock,
    play,
    summarize,
    sweep,
    trials,
)
from superlevel.formats.episodes import read_adversary

PEER = runpy.run_path(str(Path(__file__).parents[1] / "tests/support/episodic_numpy_learner.py"))


def timed(function, *arguments, **options):
    start = time.process_time()
    result = function(*arguments, **options)
    return time.process_time() - start, result


def table(title, headers, rows):
    print(f"\n{title}\n\n| {' | '.join(headers)} |\n|{'---|' * len(headers)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def peer_rate(adversary):
    spent = []

    class Timed(PEER["NumpyLearner"]):
        def policy(self):
            seconds, policy = timed(super().policy)
            spent.append(seconds)
            return policy

        def observe(self, path):
            spent.append(timed(super().observe, path)[0])

    play(adversary, Timed)
    return adversary.episodes / sum(spent)


def loop_rows():
    for name, large, ours, theirs in ("small", False, 2**20, 2000), ("large", True, 2**16, 500):
        rate = ours / timed(play, ladder(ours, swapped=100, large=large), Reconstruction(100))[0]
        peer = peer_rate(ladder(theirs, swapped=100, large=large))
        yield f"{name} ladder", f"{peer:,.0f}", f"{rate:,.0f}", f"{rate / peer:.0f}x"


def checked(certificate):
    """The file's size, the time to check it, and its statement."""
    episodic_replay.play.cache_clear()
    with tempfile.TemporaryDirectory() as folder:
        path = certificate.save(Path(folder, "run.json"))
        seconds, statement = timed(lambda: documents.verdict(documents.read(path)))
        return f"{path.stat().st_size / 1e3:,.1f} kB", f"{seconds:.1f} s", statement


def bound_rows():
    for name, power in ("fork", 12), ("fork", 14), ("fork", 16), ("fork", 18), ("ladder", 18):
        run = certify_bound(fork(2**power) if name == "fork" else ladder(2**power, swapped=64))
        size, seconds, statement = checked(run.certificate)
        uniform = Fraction(statement.partition("uniform policy's is ")[2].partition(";")[0])
        figures = (run.regret, run.bound, run.largest.value, uniform)
        yield name, f"2^{power}", *(f"{round(x):,}" for x in figures), size, seconds


def log_rows():
    for name, episodes in ("small", 10**4), ("small", 10**5), ("large", 10**4):
        adversary = ladder(episodes, swapped=episodes // 100, large=name == "large")
        run = play(adversary, Reconstruction(episodes // 100), log=True)
        yield f"{name} ladder", f"{episodes:,}", *checked(run.certificate)[:2]


def hindsight_rows():
    """Random tables on the large ladder's layout, with one model in 90% of the episodes or none."""
    source, layers = np.random.default_rng(0), ladder(1, large=True).layout
    widths = [len(layers.successors(s)) for s in range(layers.states - 1)]
    for count, first in (2, 9), (4, 27), (8, 63), (8, 1), (32, 1):
        document = {
            "layers": layers.layers,
            "actions": layers.actions,
            "kernels": [
                [source.multinomial(64, np.ones(n) / n, layers.actions) / 64 for n in widths]
                for _ in range(count)
            ],
            "losses": source.integers(0, 17, (count, len(widths), layers.actions)) / 16,
        }
        models = read_adversary(document)
        schedule = [Phase(1 if k else first, [(k, k)]) for k in range(count)]
        adversary = Adversary(layers, models.kernels, models.losses, schedule)
        (search, best), (program, level) = (
            timed(best_policy, adversary),
            timed(corruption, adversary),
        )
        yield (
            f"{count} kernels, {'one in 90%' if first > 1 else 'equally often'}",
            f"{best.nodes:,}",
            f"{search:.2f} s{'' if best.exact else ', an interval'}",
            f"{program:.2f} s{'' if level.exact else ', an interval'}",
        )


def spans(summaries):
    return [f"{float(each.low):,.0f} to {float(each.high):,.0f}" for each in summaries]


def growth_rows(lengths):
    for preset, seeds in ("practical", 5), ("certified", 1), ("tight", 1), ("theory", 1):
        planned = trials(
            FAMILIES["ladder"], {"": Robust(preset)}, episodes=lengths, seeds=range(seeds)
        )
        means = [float(each.mean) for each in summarize(sweep(planned))]
        slope = statistics.linear_regression(np.log(lengths), np.log(means)).slope
        yield preset, seeds, *(f"{mean:,.0f}" for mean in means), f"{slope:.2f}"


def leak_rows():
    learners = {"plain": Reconstruction(), "robust": Robust(), "unknown": UnknownCorruption()}
    for power in 16, 18, 20:
        found = summarize(sweep(trials(FAMILIES["leak"], learners, episodes=[2**power])))
        yield f"2^{power}", f"{float(found[0].corruption.value):,.0f}", *spans(found)


def lock_rows():
    points = []
    for locked in 0, 2**10, 2**11, 2**12, 2**13:
        adversary = lock(2**15, locked=locked)
        level = corruption(adversary).value
        points.append((float(level), float(play(adversary, Reconstruction(level)).regret)))
        yield f"{locked:,}", *(f"{number:,.0f}" for number in points[-1])
    levels, regrets = zip(*points, strict=True)
    slope = statistics.linear_regression(levels, regrets).slope
    yield "fit", f"slope {slope:.3f}", f"R^2 = {statistics.correlation(levels, regrets) ** 2:.5f}"


def calibration_rows(names):
    tests = import_module("superlevel.theorems.nguyen2025._experiments")
    for name in names or ("unknown", "late_leak", "vault", "tide", "long_late_leak"):
        experiment = getattr(tests, name.upper())
        runs = experiment.calibration[1]
        entrants = [("the learner", experiment.learner, runs)]
        entrants += [(*control, runs // 10) for control in experiment.controls.items()]
        for label, learner, count in entrants:
            played = [experiment.play(learner, 2**44 + i) for i in range(count)]
            regrets = [round(each.rows[-1].regret.value) for each in played]
            misses = sum(not each.passed for each in played)
            yield name, label, count, misses, f"{min(regrets):,} to {max(regrets):,}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calibrate", nargs="*", metavar="TEST")
    if (names := parser.parse_args().calibrate) is not None:
        headers = ("Test", "Learner", "Seeds", "Misses", "The last run's R_T")
        table("Misses of single seeds", headers, calibration_rows(names))
        return
    play(ladder(10), Reconstruction())
    table("Episodes per second", ("Model", "Plain numpy", "superlevel", "Ratio"), loop_rows())
    headers = ("Model", "T", "R_T", "U", "Largest regret", "Uniform policy", "File", "Check")
    table("Certified bounds, seed 0", headers, bound_rows())
    table("Certificates of a logged run's regret", ("Model", "T", "File", "Check"), log_rows())
    headers = ("S = 22, A = 4", "Nodes", "Best policy, checked", "C^P, checked")
    table("The comparator and the corruption level", headers, hindsight_rows())
    powers = range(12, 21, 2)
    headers = ("Preset", "Seeds", *(f"T = 2^{n}" for n in powers), "Slope")
    table(
        "The reconstruction's mean regret on the ladder",
        headers,
        growth_rows([2**n for n in powers]),
    )
    headers = ("T", "C^P", "Plain", "Robust", "Not told C^P")
    table("Its regret on the leak: practical preset, range over 5 seeds", headers, leak_rows())
    table("Its regret on the lock, with T = 2^15", ("Locked episodes", "C^P", "R_T"), lock_rows())


if __name__ == "__main__":
    main()
