"""Sentences for the notes and captions in which a reader meets an adversary, preset or method."""

import re
from collections.abc import Callable

LADDER = (
    "The ladder is a model of three steps, in which one action tends to keep the learner in the "
    "states that lose little."
)
TIDE = (
    "A tide is a layered model in which one action tends to keep the learner in the states that "
    r"lose little, but loses 1 in every eighth episode. Its first $\sqrt{T}/4$ episodes are "
    "corrupted."
)
LEAK = (
    "The leak is a choice between a safe state and a better gamble. In every fourth episode the "
    "gamble's losses are reversed, and the safe action may leak into it, so a learner that seldom "
    "chooses the gamble learns the wrong action there."
)
LATE_LEAK = (
    "The late leak is a choice between a safe state and a gamble. Once the learner has left the "
    "gamble, the safe action leaks into it now and then, just when the gamble's losses mislead."
)
LOCK = (
    "On the lock, only a secret code of 8 actions avoids a loss, and kernels that change at random "
    "hide whether the code is being followed."
)
FORK = (
    r"The fork is a model of two steps: one action leads to the better of two states with chance "
    r"$7/8$, and the other with chance $1/8$. Its first 64 episodes swap them, so $C^P = 96$."
)
VAULT = (
    "On the vault, nine right actions in a row lose nothing, any slip loses 1, and giving up at "
    "once loses $1/2$. It has no corruption."
)

PRACTICAL = (
    "A preset is a choice of the learner's constants. The practical preset's are tuned by us, and "
    "carry no guarantee."
)
THEORY = "The theory preset has the constants that we recall from earlier papers."
CERTIFIED = "The certified preset is the one for which we prove a bound."
TIGHT = (
    "A preset is a choice of the learner's constants. The tight preset has those that we recall "
    "from earlier papers, but narrower intervals, which makes this test harder to pass."
)

METHOD = (
    "A test plays seeds until those that pass, or miss, lead by a margin of 2 to 4. Its "
    "false-alarm rate is estimated, not derived: other seeds were played one by one, and the "
    "chance of a miss is taken as the upper end of its 99% Clopper-Pearson interval."
)
SYMBOLS = "The symbols are those of the manual's proof; regret-bound states the result."


def with_glossary(check: Callable[..., None]) -> Callable[..., None]:
    """Writes out each entry that the check's docstring names, as in <LADDER>."""
    check.__doc__ = re.sub(r"<([A-Z_]+)>", lambda name: globals()[name[1]], check.__doc__ or "")
    return check
