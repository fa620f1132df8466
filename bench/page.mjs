// Measurements that run inside the app's page. Each function is self-contained.

/**
 * The milliseconds of one call of the script interface.
 * @param {["exact" | "simulate" | "theory" | "tune", StepsizeLab.Scenario, StepsizeLab.Options]} call
 */
export async function timeCall([method, scenario, options]) {
  const start = performance.now();
  await StepsizeLab[method](scenario, options);
  return performance.now() - start;
}

/**
 * Makes each move, a slider's key and position or a view's name, and times what follows: the first drawing, the first
 * with the exact curve or a map, the first with simulated points, and the end of all work. With a
 * `pace` the next move comes after that many milliseconds, as in a drag.
 * @param {{ moves: (string | [string, number])[], pace?: number }} plan
 */
export async function timeMoves({ moves, pace }) {
  const lab = /** @type {StepsizeLab.Element} */ (document.querySelector("stepsize-lab"));
  const find = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (lab.shadowRoot?.getElementById(id));
  const times = [];
  for (const move of moves) {
    const [start, time] = [performance.now(), { exact: NaN, simulated: NaN, done: NaN }];
    const listening = new AbortController();
    const onDraw = () => {
      const [elapsed, plot] = [performance.now() - start, lab.plots.find(({ id }) => id === "iterate" || id === "map")];
      const has = (/** @type {string} */ name) =>
        plot?.series.some(({ id, points }) => id === name && points.length > 0);
      if (has("exact") || (plot?.map?.filter((node) => Number.isFinite(node[2])).length ?? 0) >= 20)
        time.exact ||= elapsed;
      if (has("runs")) time.simulated ||= elapsed;
    };
    if (!pace) lab.addEventListener("change", () => lab.addEventListener("draw", onDraw, listening), listening);
    if (typeof move === "string") {
      find(`tab-${move}`).click();
    } else {
      find(`slider-${move[0]}`).value = String(move[1]);
      find(`slider-${move[0]}`).dispatchEvent(new Event("input", { bubbles: true }));
    }
    await new Promise((resolve) =>
      pace ? setTimeout(resolve, pace) : lab.addEventListener("result", resolve, listening),
    );
    listening.abort();
    times.push({ ...time, done: performance.now() - start });
  }
  return times;
}

/**
 * The milliseconds from showing a scenario to its complete plots.
 * @param {StepsizeLab.Scenario} scenario
 */
export async function timeScenario(scenario) {
  const [lab, start] = [/** @type {StepsizeLab.Element} */ (document.querySelector("stepsize-lab")), performance.now()];
  const goOn = () =>
    /** @type {HTMLElement | null} */ (lab.shadowRoot?.querySelector(".status button") ?? null)?.click();
  const watching = setInterval(() => lab.dataset.state === "paused" && goOn(), 50);
  lab.scenario = scenario;
  await new Promise((resolve) => lab.addEventListener("result", resolve, { once: true }));
  clearInterval(watching);
  return performance.now() - start;
}

/**
 * The milliseconds from showing a scenario to the first drawing with an exact or a simulated curve of it.
 * @param {StepsizeLab.Scenario} scenario
 */
export async function timeFirstPlots(scenario) {
  const [lab, start] = [/** @type {StepsizeLab.Element} */ (document.querySelector("stepsize-lab")), performance.now()];
  const isDrawn = () =>
    lab.scenario.model === scenario.model &&
    lab.plots.some(({ series }) => series.some(({ id, points }) => /(exact|runs)$/.test(id) && points.length > 1));
  lab.scenario = scenario;
  await new Promise((resolve) => lab.addEventListener("draw", () => isDrawn() && resolve(null)));
  return performance.now() - start;
}

/**
 * The milliseconds from giving a link's fragment, or a scenario, to the first complaint.
 * @param {string | StepsizeLab.Scenario} input
 */
export async function timeRefusal(input) {
  const [lab, start] = [/** @type {StepsizeLab.Element} */ (document.querySelector("stepsize-lab")), performance.now()];
  const refused = new Promise((resolve) => lab.addEventListener("invalid", resolve, { once: true }));
  if (typeof input === "string") location.hash = input;
  else lab.scenario = input;
  await refused;
  return performance.now() - start;
}

/** In a worker: records the size of the module's memory, which the glue writes each request into. */
export function watchMemory() {
  const set = Uint8Array.prototype.set;
  Uint8Array.prototype.set = function (
    /** @type {ArrayLike<number>} */ values,
    /** @type {number | undefined} */ offset,
  ) {
    Object.assign(self, { memoryBytes: this.buffer.byteLength });
    set.call(this, values, offset);
  };
}
