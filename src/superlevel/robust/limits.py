"""The largest problems that get an exact answer. With a width, each may be WIDER times as large."""

WIDER = 10

MINIMAX_STATES = 2_500
EUCLIDEAN_STATES = 500
POISONING_STATES = 400
CHOICES = 10_000
FREE_REWARDS = 4_000  # choices, where the program has a variable for each
ENTRIES = 2_000_000  # of the transitions, or of the reward set

DIGITS = 300_000_000  # over all the numbers of an exact answer
HITTING_STEPS = 200_000_000  # to a width: states times the target's transitions
