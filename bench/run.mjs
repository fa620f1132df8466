// Prints the table in docs/performance.md. Every figure is a ratio within this run.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { cpus } from "node:os";
import { fileURLToPath } from "node:url";
import { deflateRawSync, gzipSync } from "node:zlib";
import puppeteer from "puppeteer-core";
import { COMPARISONS } from "./comparisons.mjs";
import { APP, RHOS, SMALL, SWEEP, app, browser, inTurns, least, open, page, sizeFor } from "./harness.mjs";
import { atMost, faster, javascript, median, ms, paperTask, row, within } from "./harness.mjs";
import { FORMULAS, MODELS, randomLinear } from "./models.mjs";
import { timeCall, timeMoves, timeRefusal, timeScenario, watchMemory } from "./page.mjs";
import { PROBLEM_SECTIONS } from "./problems.mjs";
import { openTable, tableText } from "./files.mjs";

const VIEWS = "tune split paths distribution interval bias cancel moments noise compare memory figures model".split(
  " ",
);

/** @typedef {import("./peers.mjs").Task} Task */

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

  ...PROBLEM_SECTIONS,

  ...COMPARISONS,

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

  async files() {
    for (const features of [8, 31]) {
      for (const rows of [1000, 10_000, 50_000]) {
        const { curve, pause, own, worker } = await openTable(tableText(rows, features));
        const size = `${rows.toLocaleString("en")} rows, ${features} features`;
        await within(`A file of ${size}, to its first curves`, curve, rows === 10_000 ? 1 : undefined);
        row(
          "…its longest pause, and memory",
          ms(pause),
          `page ${own.toFixed(0)} MB, worker ${worker.toFixed(0)} MB`,
          "",
        );
      }
    }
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
