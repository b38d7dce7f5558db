"""Random statements: do the three readings agree, and is any both proved and refuted?

    python benchmarks/random_statements.py [--count 3000] [--first 0]

Seven in ten are true lemmas about drawn terms, most with one small change. The others relate
unrelated terms. The prover and the search both run on each, and the checker reads every
certificate. Each fault is printed with its seed, and makes the exit status 1.
"""

import argparse
import random
import sys
import time
import traceback
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from superlevel.statement.typesetting import sentence
from support.lemmas import statements


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--count", type=int, default=3000)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--proof-work", type=float, default=40_000)
    parser.add_argument("--search-work", type=float, default=15_000)
    options = parser.parse_args()
    counts = Counter()
    for seed in range(options.first, options.first + options.count):
        statement = statements.drawn(seed)
        try:
            statements.compare_readings(statement, random.Random(seed))
            counts[
                statements.verdict(statement, seed, options.proof_work, options.search_work)
            ] += 1
        except Exception:
            counts["fault"] += 1
            print(f"seed {seed}: {sentence(statement, latex=False)}")
            print(traceback.format_exc(limit=-3), flush=True)
    print("| Outcome | Statements |\n|---|--:|")
    for outcome, count in counts.most_common():
        print(f"| {outcome} | {count} |")
    print(f"\n{time.process_time():.0f} CPU seconds")
    sys.exit(counts["fault"] > 0)


if __name__ == "__main__":
    main()
