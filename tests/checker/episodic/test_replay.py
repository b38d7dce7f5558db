"""The certified learner's run is part of the format, so each of its sums is pinned to the unit."""

import hashlib

import pytest

from superlevel.checker.episodic import replay
from superlevel.episodic import certify_bound, fork, tide

RUNS = {
    "eb4a053983b5": fork(600, swapped=1),
    "53033345f415": tide(300, horizon=4, width=2, swapped=0),
}


@pytest.mark.parametrize("digest", RUNS)
def test_a_run_has_the_sums_that_it_always_had(digest, monkeypatch):
    """delta is large, so that the boxes narrow within a short run."""
    seen, need_events = [], replay.Sums.need_events

    def recording(sums, settings, logs, scores):
        seen.extend([sums.estimates, sums.targets, sums.weighted_targets, sums.second_order])
        seen.extend([sums.mean_bonus, logs, scores])
        need_events(sums, settings, logs, scores)

    monkeypatch.setattr(replay.Sums, "need_events", recording)
    replay.play.cache_clear()
    run = certify_bound(RUNS[digest], seed=1, delta="9/10")
    seen.extend([run.loss, run.bound, run.certificate.statement])
    assert hashlib.sha256(repr(seen).encode()).hexdigest()[:12] == digest
