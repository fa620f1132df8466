"""The Numba peers. Reads one JSON task a line, and prints the milliseconds of each and its mean first coordinate.

Every peer works in f64 on one core, draws one path a run for all values of rho, and is compiled before it is timed.
"""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit, uint64

Array = np.ndarray[Any, Any]
BURN_IN = 2000


@njit(fastmath=True)
def draw_flips(state: Array, phi: Array) -> None:
    cut = np.uint64(0.7 * 2.0**64)
    for i in range(len(phi)):
        s = state[i]
        s ^= s << uint64(13)
        s ^= s >> uint64(7)
        s ^= s << uint64(17)
        state[i] = s
        phi[i] ^= s >= cut


@njit(fastmath=True)
def advance(x: Array, y: Array, sx: Array, sy: Array, phi: Array, a: Array, b: Array, h: float, weight: float) -> None:
    p0, p1, p2, p3, p4, p5 = a[0, 0, 0], a[0, 0, 1], b[0, 0], a[0, 1, 0], a[0, 1, 1], b[0, 1]
    q0, q1, q2, q3, q4, q5 = a[1, 0, 0], a[1, 0, 1], b[1, 0], a[1, 1, 0], a[1, 1, 1], b[1, 1]
    for i in range(len(x)):
        u, v, s = x[i], y[i], phi[i] != 0
        fu = (q0 if s else p0) * u + (q1 if s else p1) * v - (q2 if s else p2)
        fv = (q3 if s else p3) * u + (q4 if s else p4) * v - (q5 if s else p5)
        u, v = u + h * fu, v + h * fv
        x[i], y[i] = u, v
        sx[i] += weight * u
        sy[i] += weight * v


@njit(fastmath=True)
def tuned_kernel(alphas: Array, a: Array, b: Array, x: Array, y: Array, phi: Array, state: Array) -> Array:
    sx, sy = np.zeros_like(x), np.zeros_like(y)
    for n in range(len(alphas)):
        draw_flips(state, phi)
        for r in range(len(x)):
            advance(x[r], y[r], sx[r], sy[r], phi, a, b, alphas[n, r], 1.0 * (n + 1 >= BURN_IN))
    return sx


def tuned(task: dict[str, Any], alphas: Array, rng: np.random.Generator) -> Any:
    """The paper's sweep with the runs in the inner loop, so that LLVM vectorises all of it: the fastest peer."""
    runs = task["runs"]
    x, y = 1 + 5 * rng.standard_normal((2, alphas.shape[1], runs))
    phi, state = rng.integers(0, 2, runs), rng.integers(1, 2**63, runs, np.uint64)
    return tuned_kernel(alphas, np.array(task["A"], float), np.array(task["b"], float), x, y, phi, state)[-1]


@njit(inline="always")
def xorshift(s: Any) -> Any:
    s ^= s << uint64(13)
    s ^= s >> uint64(7)
    return s ^ (s << uint64(17))


@njit(inline="always")
def uniform(s: Any) -> Any:
    return np.int64(s >> uint64(11)) * 2.0**-53


@njit(inline="always")
def pick(cumulative: Array, row: int, u: float) -> int:
    k = 0
    while u >= cumulative[row, k]:
        k += 1
    return k


@njit(fastmath=True)
def linear_run(alphas: Array, theta: Array, total: Array, s: Any, cumulative: Array, a: Array, b: Array) -> None:
    state, d = 0, theta.shape[1]
    field = np.zeros(d)
    for n in range(len(alphas)):
        s = xorshift(s)
        state = pick(cumulative, state, uniform(s))
        weight = 1.0 * (n + 1 >= BURN_IN)
        for r in range(len(theta)):
            for i in range(d):
                f = -b[state, i]
                for j in range(d):
                    f += a[state, i, j] * theta[r, j]
                field[i] = f
            for i in range(d):
                theta[r, i] += alphas[n, r] * field[i]
                total[r, i] += weight * theta[r, i]


@njit(fastmath=True)
def td_run(alphas: Array, theta: Array, total: Array, s: Any, cumulative: Array, moves: Array, phi: Array) -> None:
    """A move is its next state, reward, discount and weight. Without features, the values are a table."""
    state, d = 0, theta.shape[1]
    for n in range(len(alphas)):
        s = xorshift(s)
        k = pick(cumulative, state, uniform(s))
        to, reward, discount, gain = int(moves[state, k, 0]), moves[state, k, 1], moves[state, k, 2], moves[state, k, 3]
        weight = 1.0 * (n + 1 >= BURN_IN)
        for r in range(len(theta)):
            if phi.size == 0:
                theta[r, state] += alphas[n, r] * (reward + discount * theta[r, to] - theta[r, state])
            elif gain != 0:
                difference = reward
                for i in range(d):
                    difference += (discount * phi[to, i] - phi[state, i]) * theta[r, i]
                for i in range(d):
                    theta[r, i] += alphas[n, r] * gain * difference * phi[state, i]
            for i in range(d):
                total[r, i] += weight * theta[r, i]
        state = to


@njit(fastmath=True, error_model="numpy")
def scalar_run(alphas: Array, theta: Array, total: Array, s: Any, feedback: bool) -> None:
    x = np.ones(len(theta))
    for n in range(len(alphas)):
        s = xorshift(s)
        u, weight = uniform(s), 1.0 * (n + 1 >= BURN_IN)
        for r in range(len(theta)):
            t = theta[r, 0]
            root = np.sqrt(1 + t * t)
            if feedback:
                x[r] = x[r] if u < 0.7 + 0.2 * t / root else -x[r]
                t += alphas[n, r] * (x[r] * (1 - 0.5 * t) - t - 0.5 * (root - 1))
            else:
                t += alphas[n, r] * (4.0 * (u < 0.5) - 2 - t - 0.8 * (root - 1))
            theta[r, 0] = t
            total[r, 0] += weight * t


@njit(fastmath=True, error_model="numpy")
def q_run(alphas: Array, q: Array, total: Array, s: Any, policy: int) -> None:
    """The policy is 0 for greedy, 1 for softmax and 2 for synchronous."""
    states, reached = np.zeros(len(q), np.int64), np.zeros(4, np.int64)
    for n in range(len(alphas)):
        for k in range(4 if policy == 2 else 2):
            s = xorshift(s)
            reached[k] = uniform(s) < (0.8 if k & 1 else 0.2)
        u, slips, weight = uniform(s), reached[0], 1.0 * (n + 1 >= BURN_IN)
        for r in range(len(q)):
            low, high = max(q[r, 0], q[r, 1]), max(q[r, 2], q[r, 3])
            if policy == 2:
                for k in range(4):
                    q[r, k] += alphas[n, r] * ((k == 3) + 0.8 * (high if reached[k] else low) - q[r, k])
            else:
                lead = q[r, 2 * states[r]] - q[r, 2 * states[r] + 1]
                first = 0.8 if lead >= 0 else 0.2
                if policy == 1:
                    size = np.sqrt(1 + q[r, 0] ** 2 + q[r, 1] ** 2 + q[r, 2] ** 2 + q[r, 3] ** 2)
                    first = 1 / (1 + np.exp(-6 * lead / size))
                action = np.int64(u >= first)
                k, states[r] = 2 * states[r] + action, action ^ slips
                q[r, k] += alphas[n, r] * ((k == 3) + 0.8 * (high if states[r] else low) - q[r, k])
            for k in range(4):
                total[r, k] += weight * q[r, k]


def plain(task: dict[str, Any], alphas: Array, rng: np.random.Generator) -> Any:
    """One run after another, in a loop written for the kind of model."""

    def arrays(*keys: str) -> list[Array]:
        return [np.array(task[key], float) for key in keys]

    loops: dict[str, Callable[[], tuple[Any, list[Any]]]] = {
        "linear": lambda: (linear_run, arrays("cumulative", "A", "b")),
        "td": lambda: (td_run, arrays("cumulative", "moves", "features")),
        "scalar": lambda: (scalar_run, [task["feedback"]]),
        "q": lambda: (q_run, [task["policy"]]),
    }
    run, data = loops[task["kind"]]()
    theta = np.array(task["centre"]) + rng.standard_normal((task["runs"], alphas.shape[1], len(task["centre"])))
    total = np.zeros_like(theta)
    for i, seed in enumerate(rng.integers(1, 2**63, task["runs"], np.uint64)):
        run(alphas, theta[i], total[i], seed, *data)
    return total[:, -1, 0]


def timed(task: dict[str, Any]) -> dict[str, float]:
    start = time.perf_counter()
    alphas = task["alpha0"] * np.arange(1.0, task["horizon"] + 1)[:, None] ** -np.array(task["rho"])
    totals = (tuned if task["kind"] == "paper" else plain)(task, alphas, np.random.default_rng(1))
    return {"ms": 1e3 * (time.perf_counter() - start), "mean": totals.mean() / (task["horizon"] - BURN_IN + 1)}


if __name__ == "__main__":
    for line in sys.stdin:
        timed({**json.loads(line), "horizon": BURN_IN, "runs": 2})
        print(json.dumps(timed(json.loads(line))), flush=True)
