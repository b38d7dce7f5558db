"""The reconstruction again, as a plain numpy loop written from the manual.

The tests demand the same policies from it as from the compiled learner, and the benchmark times it.
"""

import math
from collections import Counter

import numpy as np

from superlevel.episodic import PRESETS


class NumpyLearner:
    def __init__(self, setting, preset="practical", tuning=None):
        self.layout = layout = setting.layout
        self.tuning = tuning or PRESETS[preset](layout, setting.episodes, setting.guess)
        self.certified, self.guess = preset == "certified", float(setting.guess)
        self.bonus_total = 0
        self.rows = [slice(here.start, here.stop) for here in layout.ranges[:-1]]
        self.score = np.zeros((layout.states - 1, layout.actions))
        self.count, self.count_at_epoch = np.zeros_like(self.score), np.zeros_like(self.score)
        shapes = zip(layout.layers, layout.layers[1:], strict=False)
        self.moves = [np.zeros((here, layout.actions, there)) for here, there in shapes]
        self.low = [np.zeros_like(block) for block in self.moves]
        self.high = [np.ones_like(block) for block in self.moves]
        self.bins = Counter()

    def policy(self):
        weights = np.exp(-self.tuning.eta * (self.score - self.score.min(axis=1, keepdims=True)))
        self.pi = np.floor(weights / weights.sum(axis=1, keepdims=True) * 2**24) / 2**24
        self.pi[np.arange(len(self.pi)), self.score.argmin(axis=1)] += 1 - self.pi.sum(axis=1)
        return self.pi

    def box_maximum(self, h, f):
        order = np.argsort(-f)
        low, room = self.low[h][..., order], (self.high[h] - self.low[h])[..., order]
        spare = 1 - low.sum(axis=2, keepdims=True)
        return (low + np.clip(spare - (room.cumsum(axis=2) - room), 0, room)) @ f[order]

    def reach(self, sign):
        bounds = [1.0]
        for layer in range(1, self.layout.horizon):
            for f in sign * np.eye(self.layout.layers[layer]):
                for h in reversed(range(layer)):
                    f = (self.pi[self.rows[h]] * self.box_maximum(h, f)).sum(axis=1)
                bounds.append(sign * f[0])
        return np.array(bounds)

    def local_bonuses(self, up, down):
        tuning, horizon, gamma = self.tuning, self.layout.horizon, self.tuning.gamma
        k, x = horizon - np.array(self.layout.layer_of), up[:, None] * self.pi
        if self.certified:
            self.w = np.maximum(0, x - tuning.eta * k[:, None]) / (x + gamma)
            local = tuning.beta * k * (1 - (self.pi * self.w).sum(axis=1) * down / up)
        else:
            spread = horizon * (3 * gamma + x - down[:, None] * self.pi) / (x + gamma)
            local = tuning.beta * (self.pi * spread).sum(axis=1)
        for s in range(1, len(up)):
            place = math.floor(math.log2(up[s] if self.certified else up[s] + gamma))
            self.bins[s, place] += 1
            if self.bins[s, place] <= math.ceil(self.guess / 2):
                height = 2.0**-place if self.certified else 2 / (up[s] + gamma)
                local[s] += tuning.beta_c * k[s] * height
        return local

    def observe(self, path):
        tuning, horizon, gamma = self.tuning, self.layout.horizon, self.tuning.gamma
        self.u = np.maximum(self.reach(1), tuning.rho)
        up, local = self.u[:, None] * self.pi, self.local_bonuses(self.u, self.reach(-1))
        w = np.zeros(1)
        for h in reversed(range(horizon)):
            bonus = local[self.rows[h], None] + (1 + tuning.theta) * self.box_maximum(h, w)
            self.score[self.rows[h]] -= bonus
            w = (self.pi[self.rows[h]] * bonus).sum(axis=1)
        self.bonus_total += w[0]
        ends = [step.state for step in path[1:]] + [self.layout.states - 1]
        for h, ((s, a, _), end) in enumerate(zip(path, ends, strict=True)):
            self.score[s, a] += sum(float(step.loss) for step in path[h:]) / (up[s, a] + gamma)
            self.count[s, a] += 1
            self.moves[h][s - self.rows[h].start, a, end - self.rows[h].stop] += 1
        if any(self.count[s, a] >= max(1, 2 * self.count_at_epoch[s, a]) for s, a, _ in path):
            self.begin_epoch()

    def begin_epoch(self):
        tuning, self.count_at_epoch = self.tuning, self.count.copy()
        for h, moves in enumerate(self.moves):
            count = self.count[self.rows[h], :, None]
            m = np.maximum(count, 1)
            p, flat = moves / m, tuning.c2 * tuning.log_factor + tuning.c3 * self.guess
            width = np.where(
                count > 0, tuning.c1 * np.sqrt(p * tuning.log_factor / m) + flat / m, 1
            )
            self.low[h], self.high[h] = np.clip(p - width, 0, 1), np.clip(p + width, 0, 1)
