"""Small models that the tests of several formats share."""

from superlevel import MDP
from support.places import ROOT

EXAMPLES = ROOT / "examples" / "models"
MACHINE = (EXAMPLES / "machine.csv").read_text()
QUEUE = (EXAMPLES / "queue.drn").read_text()
PUTERMAN = MDP([[["1/2", "1/2"], [0, 1]], [[0, 1], None]], [[5, 10], [-1, None]])
HEADER = "state,action,next_state,probability,reward\n"
