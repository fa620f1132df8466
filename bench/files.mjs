// A user's table, from opening its file to its plots: time and memory as the rows grow.
import { APP, browser } from "./harness.mjs";
import { watchMemory } from "./page.mjs";

/**
 * Features that share a factor, and a target that follows from them with noise. The same for the same size.
 * @param {number} rows
 * @param {number} features
 */
export function tableText(rows, features) {
  let state = 1;
  const draw = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const lines = [[...Array.from({ length: features }, (_, column) => `x${column + 1}`), "y"].join()];
  while (lines.length <= rows) {
    const shared = 3 * draw();
    const cells = Array.from({ length: features }, () => shared + 6 * draw());
    const target = cells.reduce((sum, cell) => sum + cell) / features + 2 * draw();
    lines.push([...cells, target].map((cell) => cell.toFixed(2)).join());
  }
  return lines.join("\n");
}

/**
 * In the page: opens a file, and gives the milliseconds to its first curve, and the longest pause between frames.
 * @param {string} text
 */
async function timeFile(text) {
  const lab = /** @type {StepsizeLab.Element} */ (document.querySelector("stepsize-lab"));
  const input = /** @type {HTMLInputElement} */ (lab.shadowRoot?.querySelector("[type=file]"));
  const files = new DataTransfer();
  files.items.add(new File([text], "table.csv"));
  input.files = files.files;
  const start = performance.now();
  input.dispatchEvent(new Event("change", { bubbles: true }));
  const times = { curve: NaN, pause: 0 };
  // The page is watched until its address has been written too.
  for (let last = start; !(last - start > times.curve + 1000);) {
    await new Promise(requestAnimationFrame);
    const now = performance.now();
    const plot = lab.plots.find(({ id }) => id === "excess");
    if (plot?.series.some(({ id, points }) => id !== "theory" && points.length > 1)) times.curve ||= now - start;
    times.pause = Math.max(times.pause, now - last);
    last = now;
  }
  return times;
}

/**
 * The times in a new page, and the megabytes of its module and of its largest worker's.
 * @param {string} text
 */
export async function openTable(text) {
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
  await page.addInitScript(watchMemory);
  await page.goto(`${APP.href}#horizon=100`);
  await page.locator("[data-state=done]").waitFor();
  for (const worker of page.workers()) await worker.evaluate(watchMemory);
  const times = await page.evaluate(timeFile, text);
  const megabytes = () => Reflect.get(self, "memoryBytes") / 2 ** 20 || 0;
  const own = await page.evaluate(megabytes);
  const workers = await Promise.all(page.workers().map((worker) => worker.evaluate(megabytes)));
  await page.close();
  return { ...times, own, worker: Math.max(...workers) };
}
