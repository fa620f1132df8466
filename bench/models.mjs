// Each model twice: as a scenario for the app, and as data for the peers.

/** @typedef {{ name: string, scenario: StepsizeLab.Scenario, task: Omit<import("./peers.mjs").Task, "rho" | "alpha0" | "runs" | "horizon" | "centre"> }} Model */

/** @type {<T>(length: number, item: (index: number) => T) => T[]} */
const list = (length, item) => Array.from({ length }, (_, index) => item(index));

/** @param {number[][]} rows */
const cumulative = (rows) =>
  rows.map((row) => row.map((_, k) => (k + 1 === row.length ? 2 : row.slice(0, k + 1).reduce((a, b) => a + b))));

export const PAPER = {
  A: [
    [
      [-4, 0],
      [2, -4],
    ],
    [
      [2, 0],
      [-2, 2],
    ],
  ],
  b: [
    [0, 0],
    [-2, -2],
  ],
};

/** @type {(name: string, scenario: StepsizeLab.Scenario, P: number[][], A: number[][][], b: number[][]) => Model} */
const linear = (name, scenario, P, A, b) => ({
  name,
  scenario,
  task: { kind: "linear", cumulative: cumulative(P), A, b },
});

/** @type {(model: string, chances: number[][], moves: number[][][], features: number[][]) => Model} */
const td = (model, chances, moves, features) => ({
  name: model,
  scenario: { model },
  task: { kind: "td", cumulative: cumulative(chances), moves, features },
});

/**
 * A dense model whose matrices scatter around −I.
 * @param {number} states
 * @param {number} dim
 */
export function randomLinear(states, dim) {
  let seed = states * 1000 + dim;
  const uniform = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const P = list(states, () => list(states, uniform)).map((row) =>
    row.map((weight) => weight / row.reduce((a, b) => a + b)),
  );
  const A = list(states, () =>
    list(dim, (i) => list(dim, (j) => (2 * uniform() - 1) / Math.sqrt(dim) - Number(i === j))),
  );
  const b = list(states, () => list(dim, () => 2 * uniform() - 1));
  return linear(`linear, ${states} states, d = ${dim}`, { model: "linear", P, A, b }, P, A, b);
}

/** The 19-state random walk, as a user would enter it. */
function longWalk() {
  const moves = list(19, (s) => [
    s === 0 ? [9, -1, 0, 1] : [s - 1, 0, 1, 1],
    s === 18 ? [9, 1, 0, 1] : [s + 1, 0, 1, 1],
  ]);
  const [P, features] = [1, 0].map((gap) =>
    list(19, (i) => list(19, (j) => Number(Math.abs(i - j) === gap) / (1 + gap))),
  );
  const scenario = {
    model: "custom-td",
    P,
    features,
    rewards: list(19, (s) => (Number(s === 18) - Number(s === 0)) / 2),
    gamma: 1,
    restart: 10,
  };
  return {
    ...td(
      "custom-td, 19 states",
      list(19, () => [0.5, 0.5]),
      moves,
      [[]],
    ),
    scenario,
  };
}

const POINTS = [
  [-1, 0],
  [0, 2],
  [1, 1],
  [2, 3],
];

/** @type {Model[]} */
export const MODELS = [
  linear(
    "additive",
    { model: "additive" },
    [
      [0.7, 0.3],
      [0.3, 0.7],
    ],
    list(2, () => [
      [-1, 0],
      [0, -1],
    ]),
    [
      [3, 1],
      [-5, -3],
    ],
  ),
  linear(
    "least-squares",
    { model: "least-squares" },
    list(4, () => list(4, () => 0.25)),
    POINTS.map(([t]) => [
      [-1, -t],
      [-t, -t * t],
    ]),
    POINTS.map(([t, y]) => [-y, -t * y]),
  ),
  { name: "curved-sgd", scenario: { model: "curved-sgd" }, task: { kind: "scalar", feedback: false } },
  td(
    "td",
    list(3, (s) => list(3, (to) => (s === to ? 0.8 : 0.1))),
    list(3, (s) => list(3, (to) => [to, Number(s === 2), 0.5, 1])),
    [
      [1, -1],
      [1, 0],
      [1, 1],
    ],
  ),
  td(
    "random-walk",
    list(5, () => [0.5, 0.5]),
    list(5, (s) => [s === 0 ? [2, 0, 0, 1] : [s - 1, 0, 1, 1], s === 4 ? [2, 1, 0, 1] : [s + 1, 0, 1, 1]]),
    [[]],
  ),
  td(
    "boyan",
    list(13, () => [0.5, 0.5]),
    list(13, (s) =>
      list(
        2,
        (k) =>
          [
            [12, 0, 0, 1],
            [0, -2, 1, 1],
          ][s] ?? [s - 1 - k, -3, 1, 1],
      ),
    ),
    list(13, (s) => [12, 8, 4, 0].map((peak) => Math.max(0, 1 - Math.abs(s - peak) / 4))),
  ),
  td(
    "baird",
    list(7, () => list(7, () => 1 / 7)),
    list(7, () => list(7, (to) => [to, 0, 0.99, to === 6 ? 7 : 0])),
    list(7, (s) =>
      list(8, (i) => (s < 6 ? 2 * Number(i === s) + Number(i === 7) : Number(i === 6) + 2 * Number(i === 7))),
    ),
  ),
  ...["greedy", "softmax", "synchronous"].map(
    (name, policy) =>
      /** @type {Model} */ ({
        name: `q-learning, ${name}`,
        scenario: { model: "q-learning", policy: name },
        task: { kind: "q", policy },
      }),
  ),
  { name: "feedback", scenario: { model: "feedback" }, task: { kind: "scalar", feedback: true } },
  longWalk(),
  randomLinear(10, 5),
  randomLinear(64, 16),
];

const STAY = "0.7 + 0.2*theta/sqrt(1 + theta^2)";

/** Built-in models as a user would write them. @type {Record<string, StepsizeLab.Scenario>} */
export const FORMULAS = {
  "curved-sgd": { model: "formula", f: "-theta - 0.8*(sqrt(1 + theta^2) - 1) + x", P: "0.5 0.5\n0.5 0.5", x: [-2, 2] },
  feedback: {
    model: "formula",
    f: "-theta - 0.5*(sqrt(1 + theta^2) - 1) + x*(1 - 0.5*theta)",
    P: `${STAY}, 1 - (${STAY})\n1 - (${STAY}), ${STAY}`,
    x: [-1, 1],
  },
};
