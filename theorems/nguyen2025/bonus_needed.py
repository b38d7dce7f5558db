from superlevel import Evidence, claim

from ._experiments import VAULT
from ._glossary import with_glossary
from ._instances import OURS


@claim(
    given=["the vault"],
    title="The reconstruction needs its exploration bonus",
    source=OURS,
    ours=True,
    expects="consistent",
    mutants=VAULT.mutants,
)
@with_glossary
def bonus_needed(evidence: Evidence) -> None:
    r"""On the vault with $T = 2^{16}$, the reconstruction with its dilated exploration bonus has
    regret at most $T/4$. Without the bonus it settles for giving up, and its regret is about $T/2$.

    Notes:
    <VAULT>

    The learner is tuned for the vault: $\eta$ is 16 times the practical preset's, $\gamma$ a
    quarter of it, and the bonus an eighth. <PRACTICAL>

    The learner also passes without the factor $1 + 1/H$ in the bonus's recursion, so that factor
    is not shown to be needed.

    <METHOD>
    """
    VAULT.test(evidence)
