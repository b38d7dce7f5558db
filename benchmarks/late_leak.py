"""The late leak at full length: `superlevel verify benchmarks/late_leak.py`.

It takes about three CPU minutes, so the default `verify` leaves it out, and claims nothing from it.
"""

from superlevel.claims import Claim
from superlevel.theorems.nguyen2025 import _glossary as glossary
from superlevel.theorems.nguyen2025._experiments import LONG_LATE_LEAK

corruption_bonus_helps = Claim(
    title="The corruption bonus helps, on a long run",
    statement=(
        "On the late leak with $T = 2^{24}$ and $C^P = 4096$, the reconstruction with the "
        "practical preset has regret at most 24,000."
    ),
    given=("the late leak",),
    check=lambda _, evidence: LONG_LATE_LEAK.test(evidence),
    expects="consistent",
    timeout=1800,
    mutants=LONG_LATE_LEAK.mutants,
    notes=(glossary.LATE_LEAK, glossary.PRACTICAL, glossary.METHOD),
)
