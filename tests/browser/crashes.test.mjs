// Traps, on the page's thread and in workers. The app has no way to ask for one, so the browser is made to raise them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { plots, settings, settled, suite, type } from "./support.mjs";

const shared = suite();
const OUR_FAULT = /our fault/;

/** Defines `trap`, which runs WebAssembly's `unreachable` as a panic does, and `fill`, which uses up a memory. */
function defineFaults() {
  const sections = [1, 4, 1, 96, 0, 0, 3, 2, 1, 0, 7, 5, 1, 1, 102, 0, 0, 10, 5, 1, 3, 0, 0, 11];
  const module = new WebAssembly.Module(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0, ...sections));
  self.trap = new WebAssembly.Instance(module).exports.f;
  self.fill = (memory) => memory.grow(65536 - memory.buffer.byteLength / 65536);
}

/** A page whose module traps at its next call to the clock after `armed` is set. */
async function fragile(t, url) {
  const page = await shared.open(t);
  await page.addInitScript(defineFaults);
  await page.addInitScript(() => {
    addEventListener(
      "error",
      (event) => event.error?.cause instanceof WebAssembly.RuntimeError && event.preventDefault(),
    );
    const instantiate = WebAssembly.instantiate;
    WebAssembly.instantiate = async (module, imports) => {
      for (const functions of Object.values(imports)) {
        for (const [name, original] of Object.entries(functions).filter(([name]) => name.includes("_now_"))) {
          functions[name] = (...inputs) => (self.armed ? self.trap() : original(...inputs));
        }
      }
      const instance = await instantiate(module, imports);
      self.memory = instance.exports.memory;
      return instance;
    };
  });
  await page.goto(url);
  return page;
}

/** A page whose workers run the code `self.sabotage`, as it was at their start, before each job. */
async function withSabotage(t, url, sabotage) {
  const page = await shared.open(t);
  await page.addInitScript(
    ([faults, sabotage]) => {
      Object.assign(self, { sabotage, jobs: 0 });
      self.Worker = class extends Worker {
        constructor(source) {
          const program = `(${faults})();
            const Instance = WebAssembly.Instance;
            WebAssembly.Instance = function (...inputs) {
              const { exports } = new Instance(...inputs);
              return { exports: { ...exports, work: (...inputs) => { ${self.sabotage}; return exports.work(...inputs); } } };
            };
            importScripts("${source}");`;
          super(URL.createObjectURL(new Blob([program], { type: "text/javascript" })));
        }
        postMessage(message, transfer) {
          if (message instanceof Uint8Array) self.jobs += 1;
          super.postMessage(message, transfer);
        }
      };
    },
    [String(defineFaults), sabotage],
  );
  await page.goto(url);
  return page;
}

const refusal = (page, call) => page.evaluate(`StepsizeLab.${call}.then(() => "resolved", (error) => error.message)`);

test("a trap on the page's thread rejects every pending promise, and no later one hangs", async (t) => {
  const page = await fragile(t, shared.site.host(shared.site.script));
  const messages = await page.evaluate(() => {
    const controller = new AbortController();
    const calls = [{ onProgress: () => (self.armed = true) }, { signal: controller.signal }].map((options) =>
      StepsizeLab.simulate({ horizon: 1e9 }, options).catch((error) => error.message),
    );
    calls[0].then(() => controller.abort());
    return Promise.all(calls);
  });
  messages.push(await refusal(page, "theory()"));
  for (const message of messages) assert.match(message, OUR_FAULT);
  await page.evaluate(() => (self.armed = false));
  assert.match(await refusal(page, "theory({}, { signal: AbortSignal.abort() })"), /abort/);
  assert.equal(await refusal(page, "theory()"), "resolved");
});

test("a page that traps takes its numbers away, owns up, and starts again with the settings", async (t) => {
  const page = await fragile(t, `${shared.site.app}#horizon=300`);
  await settled(page);
  await type(page, "rho", "0.45");
  await settled(page);
  const before = [await settings(page), await plots(page)];
  await page.evaluate(() => addEventListener("input", () => (self.armed = true), { capture: true }));
  await page.locator("#field-rho").fill("0.25");
  await settled(page, "failed");
  assert.match(await page.getByRole("alert").innerText(), OUR_FAULT);
  assert.deepEqual([await plots(page), await page.locator("canvas").count()], [[], 0]);
  assert.deepEqual(JSON.parse(await page.getByLabel("Your settings").inputValue()), before[0]);

  await page.evaluate(() => (self.armed = false));
  await page.getByRole("button", { name: "Start again" }).click();
  await settled(page);
  assert.deepEqual([await settings(page), await plots(page)], before);
  assert.equal(await page.getByLabel("What you typed for rho").inputValue(), "0.25");
});

test("an element that traps can start without its settings, which stay on show", async (t) => {
  const page = await fragile(t, shared.site.host(`${shared.site.script}<stepsize-lab horizon="300"></stepsize-lab>`));
  await settled(page);
  await type(page, "rho", "0.45");
  await settled(page);
  await page.evaluate(() => (self.armed = true));
  await page.setViewportSize({ width: 900, height: 700 });
  await settled(page, "failed");
  await page.evaluate(() => (self.armed = false));
  await page.getByRole("button", { name: "Start without these settings" }).click();
  await settled(page);
  assert.equal((await settings(page)).rho, undefined);
  assert.equal(JSON.parse(await page.getByLabel("Your settings").inputValue()).rho, 0.45);
});

test("a trap in a worker is our fault, is not retried, and leaves the page working", async (t) => {
  const script = await withSabotage(t, shared.site.host(shared.site.script), "trap()");
  assert.match(await refusal(script, "exact({ horizon: 300 })"), /^The computation.*our fault/);
  assert.equal(await script.evaluate("self.jobs"), 1);

  const page = await withSabotage(t, `${shared.site.app}#horizon=300`, "self.isCured || trap()");
  await settled(page);
  await page.getByText(OUR_FAULT).first().waitFor();
  await page.evaluate(() => (self.sabotage = ""));
  // Some of these workers have been ended already.
  await Promise.allSettled(page.workers().map((worker) => worker.evaluate("self.isCured = true")));
  await type(page, "a", "0.4");
  await settled(page);
  assert.deepEqual([await page.getByText(OUR_FAULT).count(), (await plots(page)).length], [0, 4]);
});

test("a full memory and a dying worker are called what they are", async (t) => {
  const url = shared.site.host(shared.site.script);
  for (const [sabotage, message] of [
    ["fill(exports.memory); trap()", /ran out of memory/],
    ["reportError(new Error('died')); for (;;);", /browser ended the computation/],
  ]) {
    const page = await withSabotage(t, url, sabotage);
    await page.evaluate(() => addEventListener("error", (event) => event.preventDefault()));
    assert.match(await refusal(page, "exact({ horizon: 300 })"), message);
  }
  const page = await fragile(t, url);
  const onProgress = "() => { fill(self.memory); self.armed = true; }";
  assert.match(await refusal(page, `simulate({ horizon: 1e9 }, { onProgress: ${onProgress} })`), /ran out of memory/);
});
