"""Layered episodic MDPs whose losses and kernels change: exact regret, C^P, and learners.

The built-in learner is a reconstruction of CR-UOB-REPS, not its authors' algorithm.
"""

from superlevel.episodic.adversary import Adversary, Phase, model_numbers, tables_document
from superlevel.episodic.bounds import CertifiedBounds
from superlevel.episodic.certified import CertifiedRun, certify_bound
from superlevel.episodic.comparator import BestPolicy, best_policy
from superlevel.episodic.corruption import Corruption, corruption, distances, layer_distances
from superlevel.episodic.decomposition import Episode, History, Terms
from superlevel.episodic.families import (
    FAMILIES,
    Family,
    fork,
    ladder,
    late_leak,
    leak,
    lock,
    lock_episode,
    tide,
    vault,
)
from superlevel.episodic.layout import Kernel, Layout
from superlevel.episodic.learners import PathStep, PythonLearner, Setting
from superlevel.episodic.reconstruction import (
    PRESETS,
    Reconstruction,
    Tuning,
    UnknownCorruption,
    certified_settings,
)
from superlevel.episodic.runs import LearnerRun, play
from superlevel.episodic.sweeps import (
    Robust,
    Summary,
    SweepLearner,
    Trial,
    TrialResult,
    figure_data,
    learner_name,
    rows_csv,
    summarize,
    sweep,
    trials,
)
from superlevel.episodic.values import (
    ValueFunctions,
    backward,
    evaluate,
    inner,
    occupancy,
    optimal_values,
    visits,
)

__all__ = [
    "FAMILIES",
    "PRESETS",
    "Adversary",
    "BestPolicy",
    "CertifiedBounds",
    "CertifiedRun",
    "Corruption",
    "Episode",
    "Family",
    "History",
    "Kernel",
    "Layout",
    "LearnerRun",
    "PathStep",
    "Phase",
    "PythonLearner",
    "Reconstruction",
    "Robust",
    "Setting",
    "Summary",
    "SweepLearner",
    "Terms",
    "Trial",
    "TrialResult",
    "Tuning",
    "UnknownCorruption",
    "ValueFunctions",
    "backward",
    "best_policy",
    "certified_settings",
    "certify_bound",
    "corruption",
    "distances",
    "evaluate",
    "figure_data",
    "fork",
    "inner",
    "ladder",
    "late_leak",
    "layer_distances",
    "leak",
    "learner_name",
    "lock",
    "lock_episode",
    "model_numbers",
    "occupancy",
    "optimal_values",
    "play",
    "rows_csv",
    "summarize",
    "sweep",
    "tables_document",
    "tide",
    "trials",
    "vault",
    "visits",
]
