"""Plain Numba loops for the problems with drawn noise, the grid, and the update rules.

Reads one JSON task a line. Prints its milliseconds, and each run's final average for each value of rho.

The conventions are those of peers.py: f64, one core, one run after another, and one path of noise a run for all values
of rho. NumPy draws that path in one call, with its quickest generator.
"""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit

from peers import BURN_IN, Array, pick

Task = dict[str, Any]
Random = np.random.Generator
compiled = njit(fastmath=True, error_model="numpy")


@compiled
def mean(alphas: Array, theta: Array, total: Array, z: Array, correlation: float) -> None:
    xi, fresh = z[-1], np.sqrt(1 - correlation**2)
    for n in range(len(alphas)):
        xi = correlation * xi + fresh * z[n]
        weight = 1.0 * (n + 1 >= BURN_IN)
        for r in range(len(theta)):
            theta[r, 0] += alphas[n, r] * (1 + xi - theta[r, 0])
            total[r, 0] += weight * theta[r, 0]


@compiled
def quadratic(alphas: Array, theta: Array, total: Array, z: Array, h: Array) -> None:
    root = np.sqrt(h)
    for n in range(len(alphas)):
        weight = 1.0 * (n + 1 >= BURN_IN)
        for r in range(len(theta)):
            for i in range(len(h)):
                theta[r, i] += alphas[n, r] * (root[i] * z[n, i] - h[i] * theta[r, i])
                total[r, i] += weight * theta[r, i]


@compiled
def momentum(alphas: Array, theta: Array, total: Array, z: Array, h: Array) -> None:
    root, m = np.sqrt(h), np.zeros_like(theta)
    for n in range(len(alphas)):
        weight = 1.0 * (n + 1 >= BURN_IN)
        for r in range(len(theta)):
            for i in range(len(h)):
                m[r, i] = 0.9 * m[r, i] + root[i] * z[n, i] - h[i] * theta[r, i]
                theta[r, i] += alphas[n, r] * m[r, i]
                total[r, i] += weight * theta[r, i]


@compiled
def adam(alphas: Array, theta: Array, total: Array, z: Array, h: Array) -> None:
    root, m, v = np.sqrt(h), np.zeros_like(theta), np.zeros_like(theta)
    power1, power2 = 1.0, 1.0
    for n in range(len(alphas)):
        # The powers stop short of subnormal numbers, which would slow every later step.
        power1, power2 = max(0.9 * power1, 1e-20), max(0.999 * power2, 1e-20)
        unbias1, unbias2 = 1 / (1 - power1), 1 / (1 - power2)
        weight = 1.0 * (n + 1 >= BURN_IN)
        for r in range(len(theta)):
            for i in range(len(h)):
                f = root[i] * z[n, i] - h[i] * theta[r, i]
                m[r, i] = 0.9 * m[r, i] + 0.1 * f
                v[r, i] = 0.999 * v[r, i] + 0.001 * f * f
                theta[r, i] += alphas[n, r] * unbias1 * m[r, i] / (np.sqrt(unbias2 * v[r, i]) + 1e-8)
                total[r, i] += weight * theta[r, i]


@compiled
def regression(alphas: Array, theta: Array, total: Array, rows: Array, x: Array, y: Array, logistic: bool) -> None:
    for n in range(len(alphas)):
        row, weight = rows[n], 1.0 * (n + 1 >= BURN_IN)
        for r in range(len(theta)):
            fit = 0.0
            for i in range(x.shape[1]):
                fit += x[row, i] * theta[r, i]
            gain = alphas[n, r] * (y[row] - (1 / (1 + np.exp(-fit)) if logistic else fit))
            for i in range(x.shape[1]):
                theta[r, i] += gain * x[row, i]
                total[r, i] += weight * theta[r, i]


@compiled
def saturating(alphas: Array, theta: Array, total: Array, z: Array) -> None:
    for n in range(len(alphas)):
        weight = 1.0 * (n + 1 >= BURN_IN)
        for r in range(len(theta)):
            t = theta[r, 0]
            theta[r, 0] += alphas[n, r] * (z[n] * (1 + t / 2) - np.tanh(t))
            total[r, 0] += weight * theta[r, 0]


@compiled
def curved(alphas: Array, theta: Array, total: Array, z: Array) -> None:
    for n in range(len(alphas)):
        weight = 1.0 * (n + 1 >= BURN_IN)
        for r in range(len(theta)):
            t = theta[r, 0]
            theta[r, 0] += alphas[n, r] * (2 * z[n] - t - 0.8 * (np.sqrt(1 + t * t) - 1))
            total[r, 0] += weight * theta[r, 0]


@compiled
def grid(alphas: Array, theta: Array, total: Array, moves: Array, to: Array, reward: Array, discount: Array) -> None:
    state = 0
    for n in range(len(alphas)):
        move, weight = moves[n], 1.0 * (n + 1 >= BURN_IN)
        following, paid, kept = to[state, move], reward[state, move], discount[state, move]
        for r in range(len(theta)):
            theta[r, state] += alphas[n, r] * (paid + kept * theta[r, following] - theta[r, state])
            for i in range(theta.shape[1]):
                total[r, i] += weight * theta[r, i]
        state = following


@compiled
def lazy(alphas: Array, theta: Array, total: Array, moves: Array, to: Array, reward: Array, discount: Array) -> None:
    """The grid, tuned. A step changes one value, and only then is that added to its sum, for all the steps it stood."""
    state, since = 0, np.full(theta.shape[1], BURN_IN)
    for n in range(len(alphas)):
        move = moves[n]
        following, paid, kept = to[state, move], reward[state, move], discount[state, move]
        stood = max(n + 1 - since[state], 0)
        since[state] += stood
        for r in range(len(theta)):
            total[r, state] += stood * theta[r, state]
            theta[r, state] += alphas[n, r] * (paid + kept * theta[r, following] - theta[r, state])
        state = following
    total += (len(alphas) + 1 - since) * theta


@compiled
def tuned_newton(
    alphas: Array, theta: Array, total: Array, u: Array, cumulative: Array, phi: Array, gained: Array
) -> None:
    """On the three-state TD model. `gained` holds each state's features times the gain, which is minus A*'s inverse."""
    state = int(3 * u[-1])
    for n in range(len(alphas)):
        to, weight = pick(cumulative, state, u[n]), 1.0 * (n + 1 >= BURN_IN)
        g0, g1 = 0.5 * phi[to, 0] - phi[state, 0], 0.5 * phi[to, 1] - phi[state, 1]
        for r in range(len(theta)):
            step = alphas[n, r] * ((state == 2) + g0 * theta[r, 0] + g1 * theta[r, 1])
            for i in range(2):
                theta[r, i] += step * gained[state, i]
                total[r, i] += weight * theta[r, i]
        state = to


@compiled
def tuned_zap(alphas: Array, theta: Array, total: Array, u: Array, cumulative: Array, phi: Array, betas: Array) -> None:
    """On the same model. Its slopes do not depend on theta, so all values of rho share one estimate and one solve."""
    state = int(3 * u[-1])
    a, b, c, d = -1.0, 0.0, 0.0, -1.0
    for n in range(len(alphas)):
        to, weight = pick(cumulative, state, u[n]), 1.0 * (n + 1 >= BURN_IN)
        p0, p1 = phi[state, 0], phi[state, 1]
        g0, g1 = 0.5 * phi[to, 0] - p0, 0.5 * phi[to, 1] - p1
        a, b = a + betas[n] * (p0 * g0 - a), b + betas[n] * (p0 * g1 - b)
        c, d = c + betas[n] * (p1 * g0 - c), d + betas[n] * (p1 * g1 - d)
        ridge = 1e-8 * (a * a + b * b + c * c + d * d)
        m00, m01, m11 = a * a + c * c + ridge, a * b + c * d, b * b + d * d + ridge
        v0, v1, scale = a * p0 + c * p1, b * p0 + d * p1, -1 / (m00 * m11 - m01 * m01)
        gained = scale * (m11 * v0 - m01 * v1), scale * (m00 * v1 - m01 * v0)
        for r in range(len(theta)):
            step = alphas[n, r] * ((state == 2) + g0 * theta[r, 0] + g1 * theta[r, 1])
            for i in range(2):
                theta[r, i] += step * gained[i]
                total[r, i] += weight * theta[r, i]
        state = to


@compiled
def newton(alphas: Array, theta: Array, total: Array, u: Array, cumulative: Array, phi: Array, gain: Array) -> None:
    """The rule as it is defined, for features of any number."""
    state, dim = int(3 * u[-1]), phi.shape[1]
    for n in range(len(alphas)):
        to, weight = pick(cumulative, state, u[n]), 1.0 * (n + 1 >= BURN_IN)
        for r in range(len(theta)):
            difference = 1.0 * (state == 2)
            for i in range(dim):
                difference += (0.5 * phi[to, i] - phi[state, i]) * theta[r, i]
            for i in range(dim):
                for j in range(dim):
                    theta[r, i] += alphas[n, r] * gain[i, j] * phi[state, j] * difference
                total[r, i] += weight * theta[r, i]
        state = to


@compiled
def zap(alphas: Array, theta: Array, total: Array, u: Array, cumulative: Array, phi: Array, betas: Array) -> None:
    """Each value of rho has its own estimate and solve, as in any model whose slopes depend on theta."""
    for r in range(len(theta)):
        tuned_zap(alphas[:, r : r + 1], theta[r : r + 1], total[r : r + 1], u, cumulative, phi, betas)


# A loop, what draws the noise of one run, and the loop's further arguments.
Plan = tuple[Any, Callable[[], Any], list[Any]]


def plan_mean(task: Task, rng: Random) -> Plan:
    # One more than the steps, for the noise before the first.
    count, dof = task["horizon"] + 1, task.get("dof", 5)
    draws: dict[str, Callable[[], Any]] = {
        "gaussian": lambda: rng.standard_normal(count),
        "student": lambda: rng.standard_t(dof, count) * np.sqrt(1 - 2 / dof),
        "skewed": lambda: (rng.random(count) < 0.1) * (10 / 3) - 1 / 3,
    }
    return mean, draws[task.get("noise", "gaussian")], [float(task.get("correlation", 0))]


def plan_quadratic(task: Task, rng: Random) -> Plan:
    h = np.geomspace(1, 1 / task["condition"], task["dim"])
    loop = {"plain": quadratic, "momentum": momentum, "adam": adam}[task.get("rule", "plain")]
    return loop, lambda: rng.standard_normal((task["horizon"], len(h))), [h]


def plan_data(task: Task, rng: Random) -> Plan:
    table = np.loadtxt(task["data"].splitlines(), delimiter=",", skiprows=1)
    features, count, horizon = table[:, :-1], len(table), task["horizon"]
    x = np.column_stack([np.ones(count), (features - features.mean(0)) / features.std(0)])
    epochs = np.tile(np.arange(count), (horizon // count + 1, 1))
    draws: dict[str, Callable[[], Any]] = {
        "iid": lambda: rng.integers(0, count, horizon),
        "shuffle": lambda: rng.permuted(epochs, axis=1).ravel(),
    }
    return regression, draws[task["sampling"]], [x, table[:, -1].copy(), task["loss"] == "logistic"]


def plan_formula(task: Task, rng: Random) -> Plan:
    return saturating if "tanh" in task["f"] else curved, lambda: rng.standard_normal(task["horizon"]), []


def plan_grid(task: Task, rng: Random) -> Plan:
    """The map's start must be its first cell."""
    rows = task["map"].split("/")
    cells = [(i, j) for i, row in enumerate(rows) for j, letter in enumerate(row) if letter in "SF"]
    to, reward, discount = np.zeros((len(cells), 4), np.int64), np.zeros((len(cells), 4)), np.zeros((len(cells), 4))
    for state, (i, j) in enumerate(cells):
        for move, (down, right) in enumerate([(-1, 0), (1, 0), (0, -1), (0, 1)]):
            reached = min(max(i + down, 0), len(rows) - 1), min(max(j + right, 0), len(rows[0]) - 1)
            reward[state, move] = rows[reached[0]][reached[1]] == "G"
            if reached in cells:
                to[state, move], discount[state, move] = cells.index(reached), task["gamma"]
    loop = lazy if task["tuned"] else grid
    return loop, lambda: rng.integers(0, 4, task["horizon"], np.uint8), [to, reward, discount]


def plan_td(task: Task, rng: Random) -> Plan:
    chances, phi = 0.1 + 0.7 * np.eye(3), np.array([[1.0, -1], [1, 0], [1, 1]])
    cumulative = np.column_stack([chances.cumsum(1)[:, :-1], np.full(3, 2.0)])
    slope = phi.T @ (0.5 * chances @ phi - phi) / 3
    gain, betas = -np.linalg.inv(slope), np.arange(101.0, task["horizon"] + 101) ** -0.85
    loop, last = {
        ("newton", False): (newton, gain),
        ("newton", True): (tuned_newton, phi @ gain.T),
        ("zap", False): (zap, betas),
        ("zap", True): (tuned_zap, betas),
    }[task["rule"], task["tuned"]]
    # One more than the steps, for the first state.
    return loop, lambda: rng.random(task["horizon"] + 1), [cumulative, phi, last]


PLANS = {
    "mean": plan_mean,
    "quadratic": plan_quadratic,
    "data": plan_data,
    "formula": plan_formula,
    "grid": plan_grid,
    "td": plan_td,
}


def timed(task: Task) -> dict[str, Any]:
    """A task is a scenario, as the app takes it, that starts every run at `theta0`; and whether to be `tuned`."""
    start = time.perf_counter()
    alphas = task["alpha0"] * np.arange(1.0, task["horizon"] + 1)[:, None] ** -np.array(task["rho"])
    loop, draw, rest = PLANS[task["model"]](task, np.random.Generator(np.random.SFC64(1)))
    theta = np.tile(np.array(task["theta0"], float), (task["runs"], len(task["rho"]), 1))
    total = np.zeros_like(theta)
    for run in range(task["runs"]):
        loop(alphas, theta[run], total[run], draw(), *rest)
    elapsed = time.perf_counter() - start
    return {"ms": 1e3 * elapsed, "finals": (total.swapaxes(0, 1) / (task["horizon"] - BURN_IN + 1)).tolist()}


if __name__ == "__main__":
    for line in sys.stdin:
        timed({**json.loads(line), "horizon": BURN_IN, "runs": 1})
        print(json.dumps(timed(json.loads(line))), flush=True)
