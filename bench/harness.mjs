// The browser that the benchmark times the app in, the usual sizes, and the rows of its table.
import { chromium } from "playwright-core";
import { PAPER } from "./models.mjs";
import { timeCall } from "./page.mjs";
import { peer } from "./peers.mjs";

export const APP = new URL("../dist/index.html", import.meta.url);
export const RHOS = [0.15, 0.3, 0.45, 0.6, 0.75, 0.9];
export const SWEEP = { rho: RHOS, runs: 300, horizon: 300_000, burn_in: 2000 };
export const SMALL = { ...SWEEP, horizon: 20_000 };

export const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });

export async function open(fragment = "", address = APP) {
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
  await page.goto(`${address}#${fragment}`);
  await page.locator("[data-state=done]").waitFor({ timeout: 120_000 });
  return page;
}

export const page = await open();

/** @param {() => Promise<number> | number} measure */
export async function least(measure, tries = 5) {
  const times = [];
  for (let i = 0; i < tries; i++) times.push(await measure());
  return Math.min(...times);
}

/**
 * The least time of each of two rivals. They take turns, so that a busy spell of the machine falls on both.
 * @param {(() => Promise<number> | number)[]} rivals
 * @returns {Promise<[number, number]>}
 */
export async function inTurns(...rivals) {
  const best = [Infinity, Infinity];
  for (let turn = 0; turn < 6; turn++) best[turn % 2] = Math.min(best[turn % 2], await rivals[turn % 2]());
  return [best[0], best[1]];
}

export const median = (/** @type {number[]} */ values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** @type {(method: Parameters<typeof timeCall>[0][0], scenario: StepsizeLab.Scenario, workers?: number, tries?: number, on?: typeof page) => Promise<number>} */
export const app = (method, scenario, workers = 1, tries = 5, on = page) =>
  least(
    () => on.evaluate(timeCall, /** @type {Parameters<typeof timeCall>[0]} */ ([method, scenario, { workers }])),
    tries,
  );

/** The size and the steps of a model's row. @param {string} name */
export const sizeFor = (name) => ({
  ...SMALL,
  alpha0: name === "baird" ? 1e-4 : 0.25,
  horizon: name.includes("d = 16") ? 5000 : SMALL.horizon,
});

export const ms = (/** @type {number} */ time) => `${time.toFixed(time < 20 ? 1 : 0)} ms`;
export const row = (/** @type {string[]} */ ...cells) => console.log(`| ${cells.join(" | ")} |`);

/** @type {(work: string, name: string, target: number, times: [number, number]) => void} */
export const faster = (work, name, target, [own, other]) =>
  row(
    work,
    ms(own),
    `${(other / own).toFixed(2)}× ${name} (${ms(other)})`,
    `${target}×${other / own < target ? ", **missed**" : ""}`,
  );

/** @type {(work: string, ratio: number, figure: string, own: string, target: number) => void} */
export const atMost = (work, ratio, figure, own, target) =>
  row(work, own, `${ratio.toFixed(2)}× ${figure}`, `at most ${target}×${ratio > target ? ", **missed**" : ""}`);

/** @typedef {import("./peers.mjs").Task} Task */
/** @type {(size: typeof SWEEP) => Task} */
export const paperTask = (size) => ({ kind: "paper", alpha0: 0.5, centre: [1, 1], ...PAPER, ...size });

/** Each in a new page, so that the compiler specialises it to its model. @param {Task} task */
export async function javascript(task) {
  const runs = [];
  for (let i = 0; i < 2; i++) {
    const blank = await browser.newPage();
    runs.push(await blank.evaluate(peer, task));
    await blank.close();
  }
  return runs.toSorted((a, b) => a.ms - b.ms)[0];
}

/** @type {number | undefined} */
let yardstick;

/** @type {(work: string, own: number, share?: number) => Promise<void>} */
export async function within(work, own, share) {
  yardstick ??= (await javascript(paperTask(SWEEP))).ms;
  row(
    work,
    ms(own),
    `1/${(yardstick / own).toPrecision(3)} of the JavaScript sweep`,
    share ? `1/${share}${yardstick / own < share ? ", **missed**" : ""}` : "",
  );
}
