"""How small a plain `@given` makes a counterexample to the README's conjecture.

The smallest has 2 states and 2 actions. Hypothesis alone finds and shrinks it, with no database.
"""

import argparse
import statistics
import time
from collections import Counter
from contextlib import suppress

from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings

from superlevel import gain, strategies, tabular


def final_shape(number):
    shapes = []

    @seed(number)
    @settings(
        max_examples=10_000,
        database=None,
        deadline=None,
        phases=[Phase.generate, Phase.shrink],
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    @given(strategies.with_policies(strategies.mdps(), 2))
    def midpoint(case):
        mdp, one, other = case
        shapes.append(f"{mdp.states}x{mdp.actions}")
        assert gain(mdp, tabular.mix(one, other)) >= min(gain(mdp, one), gain(mdp, other))

    with suppress(AssertionError):
        midpoint()
        return "not refuted", len(shapes)
    return shapes[-1], len(shapes)  # Hypothesis ends by running its smallest case again


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=40)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    start = time.process_time()
    runs = [final_shape(options.first_seed + n) for n in range(options.seeds)]
    seconds = (time.process_time() - start) / len(runs)
    for shape, count in Counter(shape for shape, _ in runs).most_common():
        print(f"{shape}: {count} of {len(runs)} seeds")
    calls = statistics.median(calls for _, calls in runs)
    print(f"A run takes {seconds:.1f} CPU seconds on average, and a median of {calls:,.0f} cases.")
