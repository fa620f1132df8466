// The JavaScript peers: plain loops on typed arrays. Each is self-contained, so that a page can run it.

/**
 * What a peer needs to know. Which of the optional fields it reads depends on `kind`.
 * @typedef {object} Task
 * @property {"paper" | "linear" | "td" | "scalar" | "q"} kind
 * @property {number[]} rho
 * @property {number} alpha0
 * @property {number} runs
 * @property {number} horizon
 * @property {number[]} centre
 * @property {number[][]} [cumulative] The running sums of each state's probabilities.
 * @property {number[][][]} [A]
 * @property {number[][]} [b]
 * @property {number[][][]} [moves] For each state and move: the next state, reward, discount and weight.
 * @property {number[][]} [features] Empty for a table of values.
 * @property {boolean} [feedback]
 * @property {number} [policy] 0 for greedy, 1 for softmax, 2 for synchronous.
 */

/**
 * Gives the milliseconds taken, and the mean final average of the first coordinate at the last ρ.
 * @param {Task} task
 */
export function peer({ kind, rho, alpha0, runs, horizon, centre, ...model }) {
  const start = performance.now();
  const [burnIn, d] = [2000, centre.length];
  const flat = (/** @type {(number[] | number[][])[] | undefined} */ rows) => Float64Array.from(rows?.flat(2) ?? []);
  const [A, b, cumulative, moves, features] = [model.A, model.b, model.cumulative, model.moves, model.features].map(
    flat,
  );
  const width = model.cumulative?.[0].length ?? 0;
  const normal = () => Math.sqrt(-2 * Math.log(1 - Math.random())) * Math.cos(2 * Math.PI * Math.random());
  // A run's record is θ, its sum, and the state of a chain that depends on θ.
  const size = kind === "paper" ? 4 : 2 * d + 1;
  const records = rho.map(() =>
    Float64Array.from({ length: size * runs }, (_, k) => (k % size < d ? centre[k % size] + normal() : 0)),
  );
  const seeds = Int32Array.from({ length: runs }, () => (Math.random() * 2 ** 32) | 1);
  const [states, taken, draws, field] = [
    new Int32Array(runs),
    new Int32Array(runs),
    new Float64Array(4 * runs),
    new Float64Array(d),
  ];
  const next = (/** @type {number} */ i) => {
    let s = seeds[i];
    s ^= s << 13;
    s ^= s >>> 17;
    s ^= s << 5;
    return (seeds[i] = s) >>> 1;
  };
  const pick = (/** @type {number} */ i) => {
    const u = next(i) / 2 ** 31;
    let k = states[i] * width;
    while (u >= cumulative[k]) k++;
    return k;
  };
  const drawUniforms = (/** @type {number} */ count) => () => {
    for (let i = 0; i < runs; i++) for (let k = 0; k < count; k++) draws[4 * i + k] = next(i) / 2 ** 31;
  };
  const paper = Float64Array.of(-4, 0, 0, 2, -4, 0, 2, 0, -2, -2, 2, -2);
  const cut = (0.7 * 2 ** 31) | 0;

  /** @type {Record<Task["kind"], [() => void, (z: Float64Array, h: number, weight: number) => void]>} */
  const loops = {
    paper: [
      () => {
        for (let i = 0; i < runs; i++) states[i] ^= (cut - next(i)) >>> 31;
      },
      (z, h, weight) => {
        for (let i = 0, j = 0; i < runs; i++, j += 4) {
          const m = 6 * states[i];
          const x = z[j];
          const y = z[j + 1];
          z[j + 2] += weight * (z[j] = x + h * (paper[m] * x + paper[m + 1] * y - paper[m + 2]));
          z[j + 3] += weight * (z[j + 1] = y + h * (paper[m + 3] * x + paper[m + 4] * y - paper[m + 5]));
        }
      },
    ],
    linear: [
      () => {
        for (let i = 0; i < runs; i++) states[i] = pick(i) - states[i] * width;
      },
      (z, h, weight) => {
        for (let run = 0, at = 0; run < runs; run++, at += size) {
          for (let i = 0, k = states[run] * d * d; i < d; i++) {
            let f = -b[states[run] * d + i];
            for (let j = 0; j < d; j++) f += A[k++] * z[at + j];
            field[i] = f;
          }
          for (let i = 0; i < d; i++) z[at + d + i] += weight * (z[at + i] += h * field[i]);
        }
      },
    ],
    td: [
      () => {
        for (let i = 0; i < runs; i++) taken[i] = 4 * ((states[i] = moves[taken[i]]), pick(i));
      },
      (z, h, weight) => {
        for (let run = 0, at = 0; run < runs; run++, at += size) {
          const from = states[run];
          const k = taken[run];
          const to = moves[k] | 0;
          if (features.length === 0) {
            z[at + from] += h * (moves[k + 1] + moves[k + 2] * z[at + to] - z[at + from]);
          } else if (moves[k + 3] !== 0) {
            let difference = moves[k + 1];
            for (let i = 0; i < d; i++)
              difference += (moves[k + 2] * features[to * d + i] - features[from * d + i]) * z[at + i];
            difference *= h * moves[k + 3];
            for (let i = 0; i < d; i++) z[at + i] += difference * features[from * d + i];
          }
          for (let i = 0; i < d; i++) z[at + d + i] += weight * z[at + i];
        }
      },
    ],
    scalar: [
      drawUniforms(1),
      (z, h, weight) => {
        for (let i = 0, j = 0; i < runs; i++, j += 3) {
          const t = z[j];
          const root = Math.sqrt(1 + t * t);
          if (model.feedback) {
            const x = 2 * (z[j + 2] ^= +(draws[4 * i] >= 0.7 + (0.2 * t) / root)) - 1;
            z[j + 1] += weight * (z[j] = t + h * (x * (1 - 0.5 * t) - t - 0.5 * (root - 1)));
          } else {
            z[j + 1] += weight * (z[j] = t + h * (4 * +(draws[4 * i] < 0.5) - 2 - t - 0.8 * (root - 1)));
          }
        }
      },
    ],
    q: [
      drawUniforms(model.policy === 2 ? 4 : 2),
      (q, h, weight) => {
        for (let i = 0, j = 0; i < runs; i++, j += 9) {
          const low = Math.max(q[j], q[j + 1]);
          const gap = Math.max(q[j + 2], q[j + 3]) - low;
          if (model.policy === 2) {
            for (let k = 0; k < 4; k++)
              q[j + k] += h * (+(k === 3) + 0.8 * (low + gap * +(draws[4 * i + k] < 0.2 + 0.6 * (k & 1))) - q[j + k]);
          } else {
            const state = q[j + 8] | 0;
            const lead = q[j + 2 * state] - q[j + 2 * state + 1];
            let first = lead >= 0 ? 0.8 : 0.2;
            if (model.policy === 1)
              first =
                1 /
                (1 +
                  Math.exp(
                    (-6 * lead) /
                      Math.sqrt(1 + q[j] * q[j] + q[j + 1] * q[j + 1] + q[j + 2] * q[j + 2] + q[j + 3] * q[j + 3]),
                  ));
            const action = +(draws[4 * i] >= first);
            const k = 2 * state + action;
            q[j + 8] = action ^ +(draws[4 * i + 1] < 0.2);
            q[j + k] += h * (+(k === 3) + 0.8 * (low + gap * q[j + 8]) - q[j + k]);
          }
          for (let k = 0; k < 4; k++) q[j + 4 + k] += weight * q[j + k];
        }
      },
    ],
  };
  const [draw, advance] = loops[kind];
  for (let n = 1; n <= horizon; n++) {
    draw();
    for (let r = 0; r < rho.length; r++) advance(records[r], alpha0 * n ** -rho[r], n >= burnIn ? 1 : 0);
  }
  const total = records[rho.length - 1].reduce((sum, value, k) => sum + (k % size === d ? value : 0), 0);
  return { ms: performance.now() - start, mean: total / runs / (horizon - burnIn + 1) };
}
