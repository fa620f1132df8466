// Prints the table in docs/performance.md. Every figure is a ratio within this run.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { cpus } from "node:os";
import { fileURLToPath, pathToFileURL } from "node:url";
import { deflateRawSync, gzipSync } from "node:zlib";
import { chromium } from "playwright-core";
import puppeteer from "puppeteer-core";
import { FORMULAS, MODELS, PAPER, randomLinear } from "./models.mjs";
import { timeCall, timeMoves, timeRefusal, timeScenario, watchMemory } from "./page.mjs";
import { peer } from "./peers.mjs";

const APP = new URL("../dist/index.html", import.meta.url);
const RHOS = [0.15, 0.3, 0.45, 0.6, 0.75, 0.9];
const SWEEP = { rho: RHOS, runs: 300, horizon: 300_000, burn_in: 2000 };
const SMALL = { ...SWEEP, horizon: 20_000 };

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

const VIEWS = "tune split paths distribution bias cancel moments noise compare memory figures model".split(" ");

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });

async function open(fragment = "", address = APP) {
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
  await page.goto(`${address}#${fragment}`);
  await page.locator("[data-state=done]").waitFor({ timeout: 120_000 });
  return page;
}

const page = await open();

/** @param {() => Promise<number> | number} measure */
async function least(measure, tries = 5) {
  const times = [];
  for (let i = 0; i < tries; i++) times.push(await measure());
  return Math.min(...times);
}

/**
 * The least time of each of two rivals. They take turns, so that a busy spell of the machine falls on both.
 * @param {(() => Promise<number> | number)[]} rivals
 * @returns {Promise<[number, number]>}
 */
async function inTurns(...rivals) {
  const best = [Infinity, Infinity];
  for (let turn = 0; turn < 6; turn++) best[turn % 2] = Math.min(best[turn % 2], await rivals[turn % 2]());
  return [best[0], best[1]];
}

const median = (/** @type {number[]} */ values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** @type {(method: Parameters<typeof timeCall>[0][0], scenario: StepsizeLab.Scenario, workers?: number, tries?: number, on?: typeof page) => Promise<number>} */
const app = (method, scenario, workers = 1, tries = 5, on = page) =>
  least(
    () => on.evaluate(timeCall, /** @type {Parameters<typeof timeCall>[0]} */ ([method, scenario, { workers }])),
    tries,
  );

/** @typedef {import("./peers.mjs").Task} Task */
/** @type {(size: typeof SWEEP) => Task} */
const paperTask = (size) => ({ kind: "paper", alpha0: 0.5, centre: [1, 1], ...PAPER, ...size });

/** Each in a new page, so that the compiler specialises it to its model. @param {Task} task */
async function javascript(task) {
  const runs = [];
  for (let i = 0; i < 2; i++) {
    const blank = await browser.newPage();
    runs.push(await blank.evaluate(peer, task));
    await blank.close();
  }
  return runs.toSorted((a, b) => a.ms - b.ms)[0];
}

/** @type {(tasks: Task[]) => { ms: number, mean: number }[]} */
function numba(tasks) {
  const input = tasks.flatMap((task) => Array(3).fill(`${JSON.stringify(task)}\n`)).join("");
  const lines = execFileSync("python", [fileURLToPath(new URL("peers.py", import.meta.url))], {
    input,
    encoding: "utf8",
  })
    .trim()
    .split("\n");
  return tasks.map(
    (_, k) =>
      lines
        .slice(3 * k, 3 * k + 3)
        .map((line) => JSON.parse(line))
        .toSorted((a, b) => a.ms - b.ms)[0],
  );
}

const ms = (/** @type {number} */ time) => `${time.toFixed(time < 20 ? 1 : 0)} ms`;
const row = (/** @type {string[]} */ ...cells) => console.log(`| ${cells.join(" | ")} |`);

/** @type {(work: string, name: string, target: number, times: [number, number]) => void} */
const faster = (work, name, target, [own, other]) =>
  row(
    work,
    ms(own),
    `${(other / own).toFixed(2)}× ${name} (${ms(other)})`,
    `${target}×${other / own < target ? ", **missed**" : ""}`,
  );

/** @type {(work: string, ratio: number, figure: string, own: string, target: number) => void} */
const atMost = (work, ratio, figure, own, target) =>
  row(work, own, `${ratio.toFixed(2)}× ${figure}`, `at most ${target}×${ratio > target ? ", **missed**" : ""}`);

/**
 * Makes the moves, and gives the longest task on the page's main thread as Chromium's trace records it.
 * @param {import("playwright-core").Page} page
 * @param {Parameters<typeof timeMoves>[0]} plan
 */
async function longestTask(page, plan) {
  await browser.startTracing(page, { categories: ["toplevel", "devtools.timeline"] });
  await page.evaluate(timeMoves, plan);
  /** @type {{ name: string, pid: number, tid: number, dur?: number }[]} */
  const events = JSON.parse(String(await browser.stopTracing())).traceEvents;
  const main = events.find(({ name }) => name === "FireAnimationFrame");
  const tasks = events.filter(({ pid, tid }) => pid === main?.pid && tid === main.tid);
  return tasks.reduce((longest, { dur = 0 }) => Math.max(longest, dur / 1000), 0);
}

/** @type {number | undefined} */
let yardstick;

/** @type {(work: string, own: number, share?: number) => Promise<void>} */
async function within(work, own, share) {
  yardstick ??= (await javascript(paperTask(SWEEP))).ms;
  row(
    work,
    ms(own),
    `1/${(yardstick / own).toPrecision(3)} of the JavaScript sweep`,
    share ? `1/${share}${yardstick / own < share ? ", **missed**" : ""}` : "",
  );
}

/** The size and the steps of a model's row. @param {string} name */
const sizeFor = (name) => ({
  ...SMALL,
  alpha0: name === "baird" ? 1e-4 : 0.25,
  horizon: name.includes("d = 16") ? 5000 : SMALL.horizon,
});

/** @type {(method: "simulate" | "exact", scenario: StepsizeLab.Scenario, other: StepsizeLab.Scenario, tries: number) => Promise<[number, number]>} */
const besideEachOther = (method, scenario, other, tries) =>
  inTurns(
    () => app(method, scenario, 1, tries),
    () => app(method, other, 1, tries),
  );

/** @type {Record<string, () => Promise<void>>} */
const SECTIONS = {
  async sweep() {
    const sizes = [
      [300, 300_000],
      [10_000, 30_000],
      [137, 654_321],
      [2311, 41_003],
    ].map(([runs, horizon]) => ({ ...SWEEP, runs, horizon }));
    for (const size of sizes) {
      const work = `Six ρ, ${size.runs.toLocaleString("en")} runs × ${size.horizon.toLocaleString("en")} steps`;
      faster(
        work,
        "tuned Numba",
        2,
        await inTurns(
          () => app("simulate", size, 1, 3),
          () => numba([paperTask(size)])[0].ms,
        ),
      );
    }
    const one = { ...SWEEP, rho: [0.6] };
    for (const [work, size] of Object.entries({ "One ρ": one, "Six ρ, 30 runs": { ...SWEEP, runs: 30 } })) {
      faster(
        work,
        "JavaScript",
        4,
        await inTurns(
          () => app("simulate", size),
          async () => (await javascript(paperTask(size))).ms,
        ),
      );
    }
    for (const [work, size] of Object.entries({ "Two workers, six ρ": SWEEP, "Two workers, one ρ": one })) {
      faster(
        work,
        "one",
        1.8,
        await inTurns(
          () => app("simulate", size, 2),
          () => app("simulate", size),
        ),
      );
    }
  },

  async models() {
    /** @type {Task[]} */
    const tasks = [];
    for (const { name, scenario, task } of MODELS) {
      const { theta_star } = await page.evaluate((scenario) => StepsizeLab.theory(scenario), scenario);
      tasks.push({ ...task, ...sizeFor(name), centre: theta_star ?? [1, 1, 1, 1, 1, 1, 10, 1] });
    }
    const peers = numba(tasks);
    for (const [k, { name, scenario }] of MODELS.entries()) {
      const [own, script] = [
        await app("simulate", { ...scenario, ...sizeFor(name) }, 1, 3),
        await javascript(tasks[k]),
      ];
      // A peer that solved another problem would make the ratio meaningless.
      for (const { mean } of [script, peers[k]])
        if (!(Math.abs(mean - tasks[k].centre[0]) < 0.3)) throw new Error(`A peer of ${name} ends at ${mean}`);
      const ratios = [script.ms / own, peers[k].ms / own];
      row(
        name,
        ms(own),
        `${ratios[0].toFixed(2)}× JavaScript, ${ratios[1].toFixed(2)}× plain Numba`,
        `2×${Math.min(...ratios) < 2 ? ", **missed**" : ""}`,
      );
    }
    for (const [model, scenario] of Object.entries(FORMULAS)) {
      const own = await app("simulate", { ...scenario, ...SMALL });
      atMost(
        `${model} as a formula`,
        own / (await app("simulate", { model, ...SMALL })),
        "the time built in",
        ms(own),
        3,
      );
    }
  },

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

  async exact() {
    const [near, far] = [await app("exact", { horizon: 3e5 }, 1, 30), await app("exact", { horizon: 1e9 }, 1, 30)];
    await within("Exact, ρ = 0.6, N = 3·10⁵", near, 100);
    atMost("The same at N = 10⁹", far / near, "that", ms(far), 3);
    await within("Exact, ρ = 0.15: 300,000 plain steps", await app("exact", { rho: 0.15 }));
    for (const model of ["td", "boyan"])
      await within(`Exact, ${model}, N = 10⁶`, await app("exact", { model, horizon: 1e6 }));
    const [walk] = MODELS.filter(({ scenario }) => scenario.model === "custom-td");
    await within(`Exact, ${walk.name}, N = 10⁵`, await app("exact", walk.scenario, 1, 1));
    for (const { name, scenario } of [randomLinear(10, 5), randomLinear(64, 16)]) {
      await within(`Exact, ${name}, N = 10⁶`, await app("exact", { ...scenario, horizon: 1e6 }, 1, 1));
      await within(`Theory, ${name}`, await app("theory", scenario, 1, 1));
    }
    await within("`tune`, two workers", await app("tune", {}, 2, 2), 1);
  },

  async page() {
    let longest = 0;
    /** @type {[string, number[]][]} */
    const sliders = [
      ["rho", [0.52, 0.23, 0.71, 0.38, 0.86, 0.64, 0.47]],
      ["a", [0.62, 0.35, 0.74, 0.21, 0.56, 0.68, 0.43]],
      ["horizon", [5.1, 5.7, 4.4, 5.3, 6, 4.9, 5.5]],
    ];
    for (const [key, positions] of sliders) {
      const fresh = await open();
      const moves = positions.map((position) => /** @type {[string, number]} */ ([key, position]));
      const stepped = await fresh.evaluate(timeMoves, { moves });
      await within(`Slider ${key}: theory and exact drawn`, median(stepped.map(({ exact }) => exact)), 50);
      await within(`Slider ${key}: first simulated points`, median(stepped.map(({ simulated }) => simulated)), 15);
      const drag = Array.from(
        { length: 120 },
        (_, k) =>
          /** @type {[string, number]} */ ([key, positions[0] + (positions[1] - positions[0]) * Math.sin(k / 12)]),
      );
      longest = Math.max(longest, await longestTask(fresh, { moves: drag, pace: 16 }));
      await fresh.close();
    }
    await within("Longest main-thread task while dragging", longest, 50);
    let fresh = await open();
    const [map] = await fresh.evaluate(timeMoves, { moves: ["tune"] });
    await within("Step-size map: first picture", map.exact, 10);
    await within("Step-size map: complete", map.done, 1);
    await fresh.close();
    fresh = await open();
    await within("Longest main-thread task while opening every view", await longestTask(fresh, { moves: VIEWS }), 50);
    await fresh.close();
    const size = gzipSync(readFileSync(APP), { level: 9 }).length / 1000;
    row(
      "Download",
      "",
      `one request, ${size.toFixed(0)} KB gzipped`,
      `at most 350 KB${size > 350 ? ", **missed**" : ""}`,
    );
  },

  async views() {
    const fresh = await open();
    const times = [];
    for (const { name, scenario } of MODELS.filter(({ scenario }) => !scenario.P)) {
      for (const view of ["overview", ...VIEWS]) {
        times.push({ name, view, time: await fresh.evaluate(timeScenario, { ...scenario, view }) });
      }
    }
    times.sort((a, b) => b.time - a.time);
    for (const isMap of [false, true]) {
      const kind = isMap ? "map" : "view";
      const chosen = times.filter(({ view }) => (view === "tune") === isMap);
      const [{ name, view, time }] = chosen;
      await within(`Median ${kind} of a built-in model, complete`, median(chosen.map(({ time }) => time)));
      await within(`Slowest ${kind} (${isMap ? "" : `${view} of `}${name}), complete`, time);
    }
    await fresh.close();
  },

  async limits() {
    const huge = `{"model": "linear", "P": [${"0,".repeat(5e7)}0]}`;
    const inputs = {
      link: `z=${deflateRawSync(huge).toString("base64url")}`,
      "8 MB paste": { model: "linear", P: "0 ".repeat(4e6) },
      nesting: { model: "linear", P: "[".repeat(4e6) },
      "1,000 states": { model: "linear", P: `${"0 ".repeat(999)}1\n`.repeat(1000) },
      formulas: { model: "formula", P: `${"theta, ".repeat(299)}1\n`.repeat(300) },
    };
    const fresh = await open("view=model");
    const times = [];
    for (const [name, input] of Object.entries(inputs))
      times.push({ name, time: await fresh.evaluate(timeRefusal, input) });
    const [worst] = times.toSorted((a, b) => b.time - a.time);
    await within(`Slowest refusal of input past the limits (${worst.name})`, worst.time);
    await fresh.close();
  },

  async scaling() {
    const base = await app("simulate", SWEEP);
    for (const key of /** @type {const} */ (["horizon", "runs"])) {
      const time = await app("simulate", { ...SWEEP, [key]: 10 * SWEEP[key] }, 1, 2);
      atMost(`Ten times the ${key}`, time / base, "the time", ms(time), 11);
    }
    const fresh = await open("view=model");
    await Promise.all(fresh.workers().map((worker) => worker.evaluate(watchMemory)));
    /** @param {StepsizeLab.Scenario} scenario */
    const megabytes = async (scenario) => {
      await fresh.evaluate(
        timeCall,
        /** @type {Parameters<typeof timeCall>[0]} */ (["simulate", scenario, { workers: 1 }]),
      );
      return (
        Math.max(...(await Promise.all(fresh.workers().map((worker) => worker.evaluate("self.memoryBytes ?? 0"))))) /
        1e6
      );
    };
    const sizes = [await megabytes(SWEEP), await megabytes({ ...SWEEP, horizon: 3e6 })];
    row(
      "A worker's memory at N = 3·10⁵ and 3·10⁶",
      "",
      sizes.map((size) => `${size.toFixed(1)} MB`).join(" and "),
      "flat",
    );
    await megabytes({ rho: RHOS, runs: 100_000, horizon: 2000 });
    const most = await megabytes({ ...randomLinear(256, 32).scenario, rho: RHOS, runs: 12_500, horizon: 200 });
    row(
      "A worker's memory at the limits",
      "",
      `${most.toFixed(0)} MB`,
      `at most 100 MB${most > 100 ? ", **missed**" : ""}`,
    );
    await fresh.close();
  },

  async firefox() {
    const firefox = await puppeteer.launch({ browser: "firefox", executablePath: process.env.FIREFOX });
    const other = await firefox.newPage();
    await other.goto(`${APP}#view=model`);
    /** @type {[string, Parameters<typeof timeCall>[0]][]} */
    const calls = MODELS.map(({ name, scenario }) => [
      name,
      ["simulate", { ...scenario, ...SMALL, alpha0: 0.01, horizon: 5000 }, { workers: 1 }],
    ]);
    calls.unshift(
      ["the paper's sweep", ["simulate", SWEEP, { workers: 1 }]],
      ["exact", ["exact", { rho: RHOS }, { workers: 1 }]],
    );
    const ratios = [];
    for (const [name, call] of calls)
      ratios.push({
        name,
        ratio:
          (await least(() => other.evaluate(timeCall, call), 3)) /
          (await least(() => page.evaluate(timeCall, call), 3)),
      });
    const worst = ratios.toSorted((a, b) => b.ratio - a.ratio)[0];
    row(
      "Firefox",
      "",
      `${ratios[0].ratio.toFixed(2)}× Chromium's time on the sweep; at worst ${worst.ratio.toFixed(2)}× (${worst.name})`,
      "no cliff",
    );
    await firefox.close();
  },
};

console.log(`${cpus()[0].model}, ${cpus().length} cores, Chromium ${browser.version()}\n`);
row("Work", "Time", "Reached", "Target");
row("---", "---", "---", "---");
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SECTIONS)) await SECTIONS[name]();
await browser.close();
