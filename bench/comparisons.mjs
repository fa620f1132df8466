// Sections that time the app against itself: under another method, or as an earlier build.
import { pathToFileURL } from "node:url";
import { SMALL, SWEEP, app, atMost, inTurns, ms, open, row, sizeFor } from "./harness.mjs";
import { FORMULAS, MODELS } from "./models.mjs";

/** Each named schedule, on a scale at which the paper's model is stable. @type {Record<string, StepsizeLab.Scenario>} */
const SCHEDULES = {
  "power with an offset": { offset: 100 },
  "power with a warm-up and a cap": { warmup: 1000, alpha_max: 0.005 },
  linear: { schedule: "linear", alpha0: 0.01 },
  cosine: { schedule: "cosine", alpha0: 0.01 },
  wsd: { schedule: "wsd", alpha0: 0.01 },
  stages: { schedule: "stages", alpha0: 0.01 },
  points: { schedule: "points" },
  formula: { schedule: "formula" },
};

/** @type {(method: "simulate" | "exact", scenario: StepsizeLab.Scenario, other: StepsizeLab.Scenario, tries: number) => Promise<[number, number]>} */
const besideEachOther = (method, scenario, other, tries) =>
  inTurns(
    () => app(method, scenario, 1, tries),
    () => app(method, other, 1, tries),
  );

/** @type {Record<string, () => Promise<void>>} */
export const COMPARISONS = {
  async schedules() {
    // One track of path tables is the quickest simulation, so there the step sizes count for most.
    const power = { ...SWEEP, rho: 0.6 };
    for (const [name, schedule] of Object.entries(SCHEDULES)) {
      const [own, usual] = await besideEachOther("simulate", { ...power, ...schedule }, power, 5);
      atMost(`Schedule: ${name}`, own / usual, "the power law's time", ms(own), 1.1);
    }
    for (const [name, schedule] of Object.entries(SCHEDULES)) {
      const [far, near] = await besideEachOther(
        "exact",
        { ...schedule, horizon: 1e9 },
        { ...schedule, horizon: 3e5 },
        5,
      );
      atMost(`Exact, ${name}, N = 10⁹`, far / near, "the time at 3·10⁵", ms(far), 3);
    }
  },

  async averages() {
    const models = MODELS.map(({ name, scenario }) => ({
      name,
      scenario: { ...scenario, ...sizeFor(name), horizon: 8000 },
    }));
    const papers = [
      { name: "the paper's sweep", scenario: SWEEP },
      { name: "one ρ", scenario: { ...SWEEP, rho: 0.6 } },
    ];
    for (const average of ["polynomial", "exponential"]) {
      const times = [];
      for (const { name, scenario } of [...papers, ...models]) {
        const [own, uniform] = await besideEachOther("simulate", { ...scenario, average }, scenario, 2);
        times.push({ name, own, ratio: own / uniform });
      }
      const [worst] = times.toSorted((a, b) => b.ratio - a.ratio);
      const [sweep] = times;
      atMost(`Average: ${average}, ${sweep.name}`, sweep.ratio, "the uniform average's time", ms(sweep.own), 1.5);
      atMost(`The same at worst (${worst.name})`, worst.ratio, "the uniform average's time", ms(worst.own), 1.5);
    }
  },

  /** Only if EARLIER is the path of another build's index.html. */
  async earlier() {
    if (!process.env.EARLIER) return;
    const earlier = await open("", pathToFileURL(process.env.EARLIER));
    /** @type {[string, "simulate" | "exact", StepsizeLab.Scenario][]} */
    const calls = [
      ["The paper's sweep", "simulate", SWEEP],
      ["One ρ", "simulate", { ...SWEEP, rho: 0.6 }],
      ["Six ρ, 30 runs", "simulate", { ...SWEEP, runs: 30 }],
      ["Six ρ, 10,000 runs", "simulate", { ...SWEEP, runs: 10_000, horizon: 10_000 }],
    ];
    for (const { name, scenario } of MODELS) calls.push([name, "simulate", { ...scenario, ...sizeFor(name) }]);
    for (const [model, scenario] of Object.entries(FORMULAS))
      calls.push([`${model} as a formula`, "simulate", { ...scenario, ...SMALL }]);
    for (const scenario of [
      { horizon: 3e5 },
      { horizon: 1e9 },
      { rho: 0.15 },
      { model: "td", horizon: 1e6 },
      { model: "boyan", horizon: 1e6 },
    ])
      calls.push([`Exact, ${Object.entries(scenario).flat().join(" ")}`, "exact", scenario]);
    for (const [work, method, scenario] of calls) {
      const [own, before] = await inTurns(
        () => app(method, scenario, 1, 3),
        () => app(method, scenario, 1, 3, earlier),
      );
      row(work, ms(own), `${(own / before).toFixed(2)}× the earlier build's time (${ms(before)})`, "");
    }
    await earlier.close();
  },
};
