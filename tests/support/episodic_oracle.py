"""What episodic certificates assert, recomputed by enumerating paths and policies."""

import math
import random
from fractions import Fraction
from itertools import cycle, pairwise, product

import numpy as np
from scipy.optimize import linprog

from superlevel.checker.reading import between, rounded
from superlevel.episodic import Layout, PathStep, Setting, Tuning
from support.episodic_numpy_learner import NumpyLearner
from support.statements import checked, values_in


def numbers(vector):
    bottom = int(str(vector["denominator"]), 0)
    return [Fraction(int(str(top), 0), bottom) for top in vector["numerators"]]


class World:
    """Each episode's kernel as {(s, a, successor): p}, and its losses as {(s, a): loss}."""

    def __init__(self, adversary):
        sizes, self.actions = adversary["layers"], range(adversary["actions"])
        self.layers = [range(sum(sizes[:h]), sum(sizes[: h + 1])) for h in range(len(sizes))]
        self.states, self.horizon = range(sum(sizes) - 1), len(sizes) - 1
        self.ahead = {s: there for here, there in pairwise(self.layers) for s in here}
        self.pairs = list(product(self.states, self.actions))
        self.entries = [(s, a, x) for s, a in self.pairs for x in self.ahead[s]]
        kernels = self.split(adversary["kernels"], self.entries)
        losses = self.split(adversary["losses"], self.pairs)
        if "phases" in adversary:
            self.episodes = [
                (kernels[phase["kernel_of"][t % len(phase["loss_of"])]], losses[i])
                for phase in adversary["phases"]
                for t, i in zip(range(phase["episodes"]), cycle(phase["loss_of"]))
            ]
            return
        repeats = adversary.get("repeats", [1] * len(adversary["loss_of"]))
        blocks = zip(adversary["kernel_of"], adversary["loss_of"], repeats, strict=True)
        self.episodes = [(kernels[k], losses[i]) for k, i, n in blocks for _ in range(n)]

    def split(self, vector, keys):
        flat, width = numbers(vector), len(keys)
        return [
            dict(zip(keys, flat[i : i + width], strict=True)) for i in range(0, len(flat), width)
        ]

    def paths(self, kernel, policy, state=0, previous=None):
        """`policy(previous, s, a)` is a probability."""
        if state not in self.states:
            yield Fraction(1), []
            return
        for a, x in product(self.actions, self.ahead[state]):
            if p := policy(previous, state, a) * kernel[state, a, x]:
                for q, rest in self.paths(kernel, policy, x, state):
                    yield p * q, [(state, a), *rest]

    def value(self, kernel, losses, policy, state=0):
        paths = self.paths(kernel, policy, state)
        return sum((p * sum(map(losses.get, path)) for p, path in paths), Fraction())

    def q(self, kernel, losses, table):
        v = {x: self.value(kernel, losses, markov(table), x) for x in range(len(self.states) + 1)}
        return {
            (s, a): losses[s, a] + sum(kernel[s, a, x] * v[x] for x in self.ahead[s])
            for s, a in self.pairs
        }

    def visits(self, kernel, table):
        paths = list(self.paths(kernel, markov(table)))
        return [sum(p for p, path in paths if s in dict(path)) for s in self.states]

    def fixed(self, chosen):
        return {(s, a): int(a == chosen[s]) for s, a in self.pairs}

    def total(self, policy):
        return sum(self.value(kernel, losses, policy) for kernel, losses in self.episodes)

    def best(self):
        policies = product(self.actions, repeat=len(self.states))
        return min(self.total(markov(self.fixed(chosen))) for chosen in policies)

    def weighed(self, weights, policy, table):
        return sum((weights[s] * policy[s, a] * table[s, a] for s, a in self.pairs), Fraction())

    def distances(self, kernel, reference):
        """By layer, {(s, a): L1 distance}."""
        return [
            {
                (s, a): sum(abs(kernel[s, a, x] - reference[s, a, x]) for x in there)
                for s, a in product(here, self.actions)
            }
            for here, there in pairwise(self.layers)
        ]

    def corruption(self):
        """In floats, with a program of another form: one constraint for each pattern of signs."""
        costs = list(product(range(len(self.episodes)), range(self.horizon)))
        rows, limits = [], []
        for t, h in costs:
            for s, a in product(self.layers[h], self.actions):
                for signs in product((1, -1), repeat=len(self.ahead[s])):
                    row = {(s, a, x): -sign for x, sign in zip(self.ahead[s], signs, strict=True)}
                    rows.append(
                        [row.get(e, 0) for e in self.entries] + [-(c == (t, h)) for c in costs]
                    )
                    limits.append(float(sum(n * self.episodes[t][0][e] for e, n in row.items())))
        sums = [[e[:2] == pair for e in self.entries] + [0] * len(costs) for pair in self.pairs]
        objective = [0] * len(self.entries) + [1] * len(costs)
        return linprog(objective, rows, limits, np.array(sums, float), [1] * len(sums)).fun


def markov(table):
    return lambda previous, s, a: table[s, a]


def bounds(witness):
    return [Fraction(end) for end in witness["bounds"]]


def holds_best(world, witness):
    lower, upper = bounds(witness)
    return lower <= world.best() <= upper


_LEVELS = {}


def holds_corruption(world, witness):
    key = repr([kernel for kernel, _ in world.episodes])
    if key not in _LEVELS:
        _LEVELS[key] = world.corruption()
    lower, upper = bounds(witness)
    return lower - 1e-7 <= _LEVELS[key] <= upper + 1e-7


class Played(World):
    def __init__(self, problem, witness):
        super().__init__(problem["adversary"])
        listed = self.split(problem["policies"], self.pairs)
        self.problem, self.policies = problem, self.each_episode(problem, listed)
        self.rounds = [(*e, policy) for e, policy in zip(self.episodes, self.policies, strict=True)]
        self.loss = sum(
            self.value(kernel, losses, markov(pi)) for kernel, losses, pi in self.rounds
        )
        if "comparator" in witness:
            self.star = self.fixed(witness["comparator"]["policy"])
            self.regret = self.loss - self.total(markov(self.star))
            [self.reference] = self.split(witness["corruption"]["reference"], self.entries)
            self.mu = self.visits(self.reference, self.star)

    def book(self, name):
        return self.each_episode(self.problem, self.split(self.problem[name], self.pairs))

    @staticmethod
    def each_episode(problem, blocks):
        repeats = problem["adversary"].get("repeats", [1] * len(blocks))
        return [block for block, times in zip(blocks, repeats, strict=True) for _ in range(times)]

    def terms(self, under_reference):
        sums = dict.fromkeys(("ERROR1", "BIAS1", "BIAS2", "ERROR2", "REG", "BONUS"), Fraction())
        books = self.book("estimates"), self.book("bonuses")
        for (kernel, losses, pi), hat, b in zip(self.rounds, *books, strict=True):
            w = self.mu if under_reference else self.visits(kernel, self.star)
            q, q_p = self.q(kernel, losses, pi), self.q(self.reference, losses, pi)
            gap = {pair: pi[pair] - self.star[pair] for pair in self.pairs}
            zero = dict.fromkeys(self.pairs, 0)
            for name, policy, plus, minus in (
                ("ERROR1", pi, q, q_p),
                ("BIAS1", pi, q_p, hat),
                ("BIAS2", self.star, hat, q_p),
                ("ERROR2", self.star, q_p, q),
                ("REG", gap, hat, b),
                ("BONUS", gap, b, zero),
            ):
                sums[name] += self.weighed(w, policy, plus) - self.weighed(w, policy, minus)
        return sums

    def dilated(self, factor):
        """BONUS, DIL, and whether the premise holds with this factor."""
        bonus, dil, premise = 0, 0, True
        local = self.split(self.problem["local_bonuses"], self.states)
        local = self.each_episode(self.problem, local)
        for pi, b, own in zip(self.policies, self.book("bonuses"), local, strict=True):
            w = [sum(pi[s, a] * b[s, a] for a in self.actions) for s in self.states] + [0]
            bonus += self.weighed(self.mu, pi, b) - self.weighed(self.mu, self.star, b)
            dil += (1 + Fraction(1, self.horizon)) * w[0]
            dil -= sum(self.mu[s] * (own[s] + w[s] / self.horizon) for s in self.states)
            premise &= all(
                b[s, a]
                >= own[s] + factor * sum(self.reference[s, a, x] * w[x] for x in self.ahead[s])
                for s, a in self.pairs
            )
        return bonus, dil, premise

    def exponential_weights(self):
        eta, total = Fraction(self.problem["eta"]), 0
        for pi, hat, b in zip(
            self.policies, self.book("estimates"), self.book("bonuses"), strict=True
        ):
            for s in self.states:
                g = [hat[s, a] - b[s, a] for a in self.actions]
                total += self.mu[s] * sum(pi[s, a] * (g[a] - min(g)) ** 2 for a in self.actions)
        return sum(self.mu) * math.log(len(self.actions)) / eta + eta / 2 * total


def shows(statement, ending="", **numbers):
    said = values_in(statement)
    return all(said[name + ending] == rounded(Fraction(x)) for name, x in numbers.items())


def number_after(statement, words):
    written = statement.split(words)[1].removeprefix("about ").split()[0].rstrip(",;.")
    return Fraction(written)


def true_run(problem, witness, statement):
    run, (least, attained) = Played(problem, witness), bounds(witness["comparator"])
    said = f"R_T = {between(run.loss - attained, run.loss - least)}, and C^P = "
    said += between(*bounds(witness["corruption"]))
    certified = holds_best(run, witness["comparator"]) and holds_corruption(
        run, witness["corruption"]
    )
    return certified and said in statement


def meet(witness):
    return len(set(bounds(witness))) == 1


def true_of_the_run(run, witness, statement):
    """What every statement about a run says."""
    (least, attained), (lower, upper) = bounds(witness["comparator"]), bounds(witness["corruption"])
    return (
        holds_best(run, witness["comparator"])
        and holds_corruption(run, witness["corruption"])
        and shows(statement, loss=run.loss, best_lower=least, best_upper=attained)
        and shows(statement, C_lower=lower, C_upper=upper)
    )


def true_decomposition(problem, witness, statement):
    run = Played(problem, witness)
    for ending, terms in ("_t", run.terms(False)), ("", run.terms(True)):
        six = sum(terms.values())
        if not shows(statement, ending, **terms, first_five=six - terms["BONUS"], all_six=six):
            return False
    regret = run.loss - run.best()
    return true_of_the_run(run, witness, statement) and shows(statement, R_T=regret)


def true_realised_terms(problem, witness, statement):
    run = Played(problem, witness)
    terms = run.terms(True)
    bonus, dil, premise = run.dilated(1 + Fraction(1, run.horizon))
    least, attained = bounds(witness["comparator"])
    bound = (run.horizon - 1) * bounds(witness["corruption"])[1] + terms["BIAS1"] + terms["BIAS2"]
    bound += run.exponential_weights() + (dil if premise else bonus) + attained - least
    shift = run.regret - sum(terms.values()) + terms["ERROR1"] + terms["ERROR2"]
    said = number_after(statement.replace("between ", ""), "realised_sum = ")
    return (
        true_of_the_run(run, witness, statement)
        and shows(statement, "_t", **run.terms(False))
        and shows(statement, **terms, SHIFT=shift, DIL=dil)
        and shows(statement, R_T_at_least=run.loss - attained, R_T_at_most=run.loss - least)
        and values_in(statement)["premise"] == str(premise).lower()
        and math.isclose(said, bound, rel_tol=1e-9, abs_tol=1e-5)
    )


def replayed(problem):
    """The certified learner's run in floats: its loss, U, and the sums of M, <pi, w M> and X."""
    world, source = World(problem["adversary"]), random.Random(problem["seed"])
    layout = Layout(problem["adversary"]["layers"], len(world.actions))
    horizon, episodes, actions = world.horizon, len(world.episodes), len(world.actions)
    guess, delta = Fraction(problem["guess"]), Fraction(problem["delta"])
    eta, gamma, theta, rho = (
        float(Fraction(problem["settings"][name])) for name in ("eta", "gamma", "theta", "rho")
    )
    entries = max(1, sum(s not in world.layers[-2] for s, _, _ in world.entries))
    lam, lg, ln_a = (
        math.ceil(64 * math.log(x)) / 64
        for x in (
            3 * len(world.states) * (actions + 1) / delta,
            6 * entries * episodes / delta,
            actions,
        )
    )
    tuning = Tuning(eta, gamma, lg, math.sqrt(2), 2, 1 / 2, 1, 1, theta, rho)
    learner = NumpyLearner(Setting(layout, episodes, guess, 0), "certified", tuning)
    loss, targets, weighted, second_order = 0, 0, 0, np.zeros(len(world.states))

    def draw(chances):
        return int(np.searchsorted(np.cumsum(chances), source.random(), side="right"))

    for kernel, losses in world.episodes:
        pi, s, path = learner.policy(), 0, []
        while s in world.states:
            a = draw(pi[s])
            path.append(PathStep(s, a, losses[s, a]))
            s = world.ahead[s][draw([float(kernel[s, a, x]) for x in world.ahead[s]])]
        learner.observe(path)
        loss += world.value(kernel, losses, markov(pi))
        q = np.array(list(world.q(kernel, losses, pi).values()), float).reshape(pi.shape)
        m = (np.array(world.visits(kernel, pi), float) / learner.u)[:, None] * q
        targets, weighted = targets + m, weighted + (pi * learner.w * m).sum(axis=1)
        for h, (s, a, _) in enumerate(path):
            estimate = sum(step.loss for step in path[h:]) / (learner.u[s] * pi[s, a] + gamma)
            second_order[s] += pi[s, a] * (estimate - eta * estimate**2 / 2)
    bound = (horizon - 1 + horizon**2 // 4) * guess + horizon * ((lam + ln_a) / eta + 1)
    bound += horizon * (horizon + 1) * lam / (4 * gamma) + (1 + theta) * learner.bonus_total
    return loss, bound, targets, weighted, second_order


def true_learner_bound(problem, witness, statement):
    world, (loss, bound, *_) = World(problem["adversary"]), replayed(problem)
    [reference] = world.split(problem["reference"], world.entries)
    cost = sum(
        max(layer.values())
        for kernel, _ in world.episodes
        for layer in world.distances(kernel, reference)
    )
    fixed = [markov(world.fixed(c)) for c in product(world.actions, repeat=len(world.states))]
    worst = sum(max(world.value(*episode, each) for each in fixed) for episode in world.episodes)
    uniform = world.total(lambda *_: Fraction(1, len(world.actions)))
    least, attained = bounds(witness["comparator"])
    regret = number_after(statement.replace("between ", ""), "where R_T = ")
    return (
        holds_best(world, witness["comparator"])
        and cost <= Fraction(problem["guess"])
        and math.isclose(number_after(statement, "R_T <= U = "), bound, rel_tol=1e-5)
        and math.isclose(regret, loss - attained, abs_tol=1e-4)
        and loss - world.best() <= bound
        and f"largest possible regret is {between(worst - attained, worst - least)}" in statement
        and f"uniform policy's is {between(uniform - attained, uniform - least)};" in statement
        and ("vacuous" in statement) == (bound >= worst - least)
    )


def true_error_sum(problem, witness, statement):
    run = Played(problem, {})
    [reference], sums = run.split(problem["reference"], run.entries), [Fraction(), Fraction()]
    levels = {"maximum": bounds(witness)[0], "mean": 0, "visited": 0}
    for kernel, losses, pi in run.rounds:
        q, q_p = run.q(kernel, losses, pi), run.q(reference, losses, pi)
        weights = run.visits(kernel, pi), run.visits(reference, pi)
        for i, w in enumerate(weights):
            sums[i] += run.weighed(w, pi, q) - run.weighed(w, pi, q_p)
        for layer in run.distances(kernel, reference):
            levels["mean"] += sum(layer.values()) / len(layer)
            levels["visited"] += max(d for (s, a), d in layer.items() if weights[0][s] * pi[s, a])
    said = shows(statement, errors_under_P_t=sums[0], errors_under_reference=sums[1])
    said &= shows(statement, corruption=levels[problem["measure"]])
    exceeds = max(sums) > Fraction(problem["constant"]) * levels[problem["measure"]]
    return exceeds and said and holds_corruption(run, witness)


def true_undilated(problem, witness, statement):
    bonus, dil, premise = Played(problem, witness).dilated(1)
    pinned = meet(witness["corruption"])
    said = shows(statement, BONUS=bonus, DIL=dil)
    return pinned and premise and bonus > dil and said


def true_memory(problem, witness, statement):
    world = World(problem["adversary"])
    place = {s: i for here in world.layers for i, s in enumerate(here)} | {None: 0}
    total = world.total(lambda previous, s, a: int(witness["rival"][s][place[previous]] == a))
    return total < world.best() and shows(statement, rival_total=total)


def true_unshifted(problem, witness, statement):
    eta = math.log(Fraction(problem["base"]))
    losses = np.array([[Fraction(x) for x in row] for row in problem["losses"]], float)
    weights = np.exp(-eta * (losses.cumsum(axis=0) - losses))
    pi = weights / weights.sum(axis=1, keepdims=True)
    regret = (pi * losses).sum() - losses.sum(axis=0).min()
    return regret > math.log(losses.shape[1]) / eta + eta / 2 * (pi * losses**2).sum()


def true_uncovered(problem, witness, statement):
    xs, shifts = ([Fraction(n) for n in problem[name]] for name in ("denominators", "shifts"))
    bins = [max(n for n in range(-50, 3) if Fraction(problem["ratio"]) ** n <= x) for x in xs]
    allowed = math.ceil(Fraction(problem["guess"]) / 2)
    bonus = sum(2 / x for t, x in enumerate(xs) if bins[: t + 1].count(bins[t]) <= allowed)
    return bonus < sum(d / x for d, x in zip(shifts, xs, strict=True))


def true_corruption(problem, witness, statement):
    said = statement.endswith(f"C^P = {between(*bounds(witness))}")
    return said and holds_corruption(World(problem["adversary"]), witness)


def true_comparator(problem, witness, statement):
    said = statement.endswith(f" is {between(*bounds(witness))}")
    return said and holds_best(World(problem["adversary"]), witness)


ORACLES = {
    "corruption": true_corruption,
    "comparator": true_comparator,
    "regret": true_run,
    "decomposition": true_decomposition,
    "regret-bound": true_realised_terms,
    "learner-bound": true_learner_bound,
    "error-sum": true_error_sum,
    "undilated": true_undilated,
    "memory": true_memory,
    "unshifted-weights": true_unshifted,
    "uncovered-bias": true_uncovered,
}


def still_true(document):
    oracle = ORACLES[document["kind"].removeprefix("episodic/")]
    return oracle(document["problem"], document["witness"], checked(document))
