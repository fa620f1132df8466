// Sections on the problems with drawn noise, the grid and the update rules, against the loops in loops.py; and on what
// intervals and long tables cost.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { SMALL, SWEEP, app, atMost, faster, inTurns, median, ms, open, page, within } from "./harness.mjs";
import { timeCall, timeFirstPlots } from "./page.mjs";

/**
 * A CSV file of correlated features on unlike scales, and a target: a number, or else a class.
 * @param {number} rows
 * @param {{ hasClasses?: boolean, seed?: number }} options
 */
function table(rows, { hasClasses = false, seed = 1 } = {}) {
  const FEATURES = 7;
  const uniform = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const line = () => {
    const shared = uniform();
    const features = Array.from({ length: FEATURES }, () => uniform() + shared - 1);
    const score = features.reduce((sum, feature, k) => sum + (k % 2 ? -1 : 2) * feature, 0.3);
    const target = hasClasses ? Number(uniform() < 1 / (1 + Math.exp(-score))) : score + 2 * uniform();
    return [...features.map((feature, k) => feature * 3 ** k), target].map((value) => +value.toPrecision(6));
  };
  const header = [...Array.from({ length: FEATURES }, (_, k) => `x${k + 1}`), "y"];
  return [header, ...Array.from({ length: rows }, line)].join("\n");
}

const BOWL = { model: "quadratic", dim: 2, condition: 10 };
const LAKE = { model: "grid", map: "SFFF/FHFH/FFFH/HFFG", gamma: 0.99 };
const DATA = { model: "data", data: table(1000), loss: "squared", sampling: "iid", alpha0: 0.05 };

/** @type {Record<string, StepsizeLab.Scenario>} */
const PROBLEMS = {
  "mean, Gaussian": { model: "mean" },
  "mean, Student": { model: "mean", noise: "student", dof: 5 },
  "mean, skewed": { model: "mean", noise: "skewed" },
  "mean, correlated": { model: "mean", correlation: 0.8 },
  "quadratic, d = 2": BOWL,
  "quadratic, d = 16": { ...BOWL, dim: 16, horizon: 5000 },
  grid: LAKE,
  "grid, against a lazy sum": { ...LAKE, tuned: true },
  "data, squared, d = 8": DATA,
  "data, shuffled, d = 8": { ...DATA, sampling: "shuffle" },
  "data, logistic, d = 8": { ...DATA, data: table(1000, { hasClasses: true }), loss: "logistic", horizon: 10_000 },
  "formula with z and tanh": { model: "formula", f: "-tanh(theta) + z*(1 + theta/2)", P: 1, horizon: 10_000 },
  "formula with z and sqrt": { model: "formula", f: "-theta - 0.8*(sqrt(1 + theta^2) - 1) + 2*z", P: 1 },
};

/** @type {Record<string, StepsizeLab.Scenario>} */
const RULES = {
  "momentum, on quadratic": { ...BOWL, rule: "momentum", alpha0: 0.05 },
  "adam, on quadratic": { ...BOWL, rule: "adam" },
  "newton, on td": { model: "td", rule: "newton" },
  "newton, against features times the gain": { model: "td", rule: "newton", tuned: true },
  "zap, on td": { model: "td", rule: "zap" },
  "zap, against one solve for all ρ": { model: "td", rule: "zap", tuned: true },
};

/** A process that keeps its compiled loops from one turn to the next. */
function startLoops() {
  const script = fileURLToPath(new URL("loops.py", import.meta.url));
  const python = spawn("python", ["-B", script], { stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface(python.stdout)[Symbol.asyncIterator]();
  return {
    /** @type {(task: StepsizeLab.Scenario) => Promise<{ ms: number, finals: number[][][] }>} */
    async run(task) {
      python.stdin.write(`${JSON.stringify(task)}\n`);
      const { value: answer } = await lines.next();
      if (answer === undefined) throw new Error("loops.py ended without an answer");
      return JSON.parse(answer);
    },
    stop: () => python.stdin.end(),
  };
}

/** How many standard errors apart the means of two samples lie. @param {number[][]} samples */
function separation(...samples) {
  const [a, b] = samples.map((sample) => {
    const mean = sample.reduce((sum, value) => sum + value) / sample.length;
    const scatter = sample.reduce((sum, value) => sum + (value - mean) ** 2, 0);
    return { mean, variance: scatter / (sample.length - 1) / sample.length };
  });
  return Math.abs(a.mean - b.mean) / Math.sqrt(a.variance + b.variance);
}

/**
 * A loop that solved another problem would make the ratio meaningless. So at each ρ its final averages must have the app's
 * mean and variance in every coordinate. With about 900 comparisons, chance fails one about once in 100,000 seeds.
 * @type {(name: string, own: number[][][], other: number[][][]) => void}
 */
function checkAgreement(name, own, other) {
  const MOST_STANDARD_ERRORS = 6;
  for (const [track, runs] of own.entries()) {
    for (const i of runs[0].keys()) {
      const samples = [runs, other[track]].map((finals) => finals.map((final) => final[i]));
      const centre = median(samples.flat());
      const squares = samples.map((sample) => sample.map((value) => (value - centre) ** 2));
      const apart = Math.max(separation(...samples), separation(...squares));
      if (!(apart < MOST_STANDARD_ERRORS))
        throw new Error(`The loop for ${name} is ${apart} standard errors off in θ${i + 1} at ρ = ${SMALL.rho[track]}`);
    }
  }
}

/** @param {Record<string, StepsizeLab.Scenario>} rows */
async function againstLoops(rows) {
  const loops = startLoops();
  for (const [name, { tuned = false, ...settings }] of Object.entries(rows)) {
    if (!name.includes(process.env.ONLY ?? "")) continue;
    const root = (await page.evaluate((settings) => StepsizeLab.theory(settings), settings)).theta_star ?? [];
    const theta0 = root.map((value) => (Math.abs(value) < 1e-6 ? 1 : 0));
    const scenario = { ...SMALL, alpha0: 0.25, spread: 0, theta0, ...settings };
    const own = await page.evaluate((scenario) => StepsizeLab.simulate(scenario), scenario);
    const finals = own.map(({ finals }) => finals.map((errors) => errors.map((error, i) => error + root[i])));
    const loop = () => loops.run({ ...scenario, tuned });
    checkAgreement(name, finals, (await loop()).finals);
    const times = await inTurns(
      () => app("simulate", scenario, 1, 1),
      async () => (await loop()).ms,
    );
    faster(name, tuned ? "tuned Numba" : "plain Numba", 2, times);
  }
  loops.stop();
}

/** @type {Record<string, () => Promise<void>>} */
export const PROBLEM_SECTIONS = {
  problems: () => againstLoops(PROBLEMS),

  rules: () => againstLoops(RULES),

  async intervals() {
    // The paper's sweep has the quickest rounds, so there the sums at their ends count for most.
    const rows = { "the paper's sweep": SWEEP, grid: { ...SMALL, ...LAKE } };
    for (const [name, scenario] of Object.entries(rows)) {
      /** @type {(intervals: boolean) => () => Promise<number>} */
      const time = (intervals) => () =>
        page.evaluate(
          timeCall,
          /** @type {Parameters<typeof timeCall>[0]} */ (["simulate", scenario, { workers: 1, intervals }]),
        );
      const [own, without] = await inTurns(time(true), time(false));
      atMost(`Intervals from one run, ${name}`, own / without, "the time without", ms(own), 1.25);
    }
  },

  async tables() {
    // Each try has a table of its own, so that nothing is found already worked out.
    let seed = 1;
    for (const loss of ["squared", "logistic"]) {
      /** @type {(rows: number) => StepsizeLab.Scenario} */
      const scenario = (rows) => ({
        model: "data",
        loss,
        data: table(rows, { hasClasses: loss === "logistic", seed: ++seed }),
      });
      for (const method of /** @type {const} */ (["theory", "simulate"])) {
        /** @type {(rows: number) => () => Promise<number>} */
        const time = (rows) => () => app(method, { ...scenario(rows), horizon: SMALL.horizon }, 1, 1);
        const [long, usual] = await inTurns(time(50_000), time(5000));
        atMost(`\`${method}\`, ${loss} loss, 50,000 rows`, long / usual, "the time for 5,000", ms(long), 11);
      }
      // The section on files times the first plots under the squared loss.
      if (loss === "squared") continue;
      const times = [];
      for (let i = 0; i < 3; i++) {
        const fresh = await open();
        times.push(await fresh.evaluate(timeFirstPlots, scenario(10_000)));
        await fresh.close();
      }
      await within(`First plots of a 10,000-row file, ${loss} loss`, median(times), 1);
    }
  },
};
