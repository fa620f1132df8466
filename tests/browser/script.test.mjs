import assert from "node:assert/strict";
import { test } from "node:test";
import { close, readText, suite } from "./support.mjs";

const shared = suite();
const open = (t) => shared.open(t, shared.site.host(shared.site.script));

test("theory and exact match the reference values in WebAssembly", async (t) => {
  const page = await open(t);
  for (const { scenario, theory } of JSON.parse(await readText("tests/data/theory.json"))) {
    const computed = await page.evaluate((scenario) => StepsizeLab.theory(scenario), scenario);
    for (const [key, value] of Object.entries(theory)) {
      const [expected, tolerance] = [[value].flat(2), key === "alpha_critical" || !theory.alpha_critical ? 1e-4 : 1e-8];
      [computed[key]]
        .flat(2)
        .forEach((entry, k) => close(entry, expected[k], Math.max(1e-10, tolerance * Math.hypot(...expected))));
    }
  }
  for (const { scenario, rows } of JSON.parse(await readText("tests/data/exact.json"))) {
    const [computed] = await page.evaluate(
      ([scenario, at]) => StepsizeLab.exact(scenario, { at }),
      [scenario, rows.map(({ n }) => n)],
    );
    for (const [k, key, value] of rows.flatMap((row, k) => Object.entries(row).map((entry) => [k, ...entry]))) {
      const tolerance = Array.isArray(value) ? Math.max(1e-14, 1e-6 * Math.hypot(...value)) : 1e-6 * Math.LOG10E;
      [value].flat().forEach((expected, i) => close([computed.rows[k][key]].flat()[i], expected, tolerance));
    }
  }
});

test("a seed gives the same bits for any number of workers, and the same paths as a native build", async (t) => {
  const page = await open(t);
  for (const rho of [0.6, [0.3, 0.6, 0.9]]) {
    const [one, two] = await page.evaluate(
      (rho) => Promise.all([1, 2].map((workers) => StepsizeLab.simulate({ rho }, { workers }))),
      rho,
    );
    assert.deepEqual(one, two);
    assert.deepEqual([one[0].finals.length, one[0].diverged, one[0].rows.at(-1).n], [300, 0, 300000]);
  }
  for (const { file, bias_and_log10_mse } of JSON.parse(await readText("tests/data/released.json")).filter(
    ({ file }) => file,
  )) {
    close(
      (await page.evaluate((file) => StepsizeLab.simulate(file), file))[0].rows.at(-1).log10_mse_pr,
      bias_and_log10_mse[1],
    );
  }
});

test("long work reports progress and can be cancelled", async (t) => {
  const page = await open(t);
  for (const method of ["simulate", "exact", "tune"]) {
    const [name, shares] = await page.evaluate(async (method) => {
      const [controller, shares] = [new AbortController(), []];
      const onProgress = (share) => shares.push(share) === 3 && controller.abort();
      return [
        await StepsizeLab[method]({ rho: 0.05, horizon: 1e9 }, { signal: controller.signal, onProgress }).catch(
          (error) => error.name,
        ),
        shares,
      ];
    }, method);
    assert.equal(name, "AbortError");
    assert.ok(shares[0] > 0 && shares[1] > shares[0] && shares.at(-1) < 1);
  }
});

test("bad input rejects with an Error that names the key", async (t) => {
  const page = await open(t);
  for (const [call, message] of [
    ["theory({ rho: NaN })", /^rho: “NaN” is not a finite number; it takes a number from 0 to 1/],
    ["simulate({ horizon: 10, burn_in: 11 })", /^burn_in: /],
    ["exact({ alpha1: 1 })", /^alpha1: is not a setting/],
    ["exact({ alpha: 1 })", /^alpha: has no effect unless schedule is “formula”/],
    ["exact({ decay: 0.9 })", /^decay: has no effect unless average is “exponential”/],
    ["exact({}, { at: [1e9] })", /^at: 1000000000 is past the horizon/],
    ["simulate({}, { worker: 1 })", /^worker: is not an option/],
    ["exact({ model: 'feedback' })", /^model: Exact moments exist for linear models only/],
    ["tune({ model: 'baird' })", /^model: A\* has an eigenvalue/],
    ["theory('paper')", /^scenario: must be an object/],
  ]) {
    assert.match(
      await page.evaluate(`StepsizeLab.${call}.catch((error) => error instanceof Error && error.message)`),
      message,
    );
  }
});

test("a schedule without ρ has one entry, and is tuned by its size", async (t) => {
  const { entries, tuning, tuned } = await (
    await open(t)
  ).evaluate(async () => {
    const scenario = { schedule: "points", rho: [0.3, 0.6], horizon: 3000, runs: 5 };
    const tuning = await StepsizeLab.tune(scenario);
    const [tuned] = await StepsizeLab.exact({ ...scenario, scale: tuning.best.scale });
    return { entries: [await StepsizeLab.exact(scenario), await StepsizeLab.simulate(scenario)], tuning, tuned };
  });
  for (const list of entries)
    assert.deepEqual(
      list.map(({ rho }) => rho),
      [null],
    );
  assert.deepEqual([tuning.rho, tuning.best_rho, tuning.log10_ratio.flat().length], [[], null, tuning.scale.length]);
  assert.ok(Math.abs(tuned.rows.at(-1).log10_mse_pr - tuning.best.log10_mse) < 1e-6);
});

test("runs that overflow are counted", async (t) => {
  const [{ diverged, finals, rows }] = await (
    await open(t)
  ).evaluate(() => StepsizeLab.simulate({ rho: 0, alpha0: 50, horizon: 1000, runs: 7 }));
  assert.deepEqual([diverged, finals.length, rows.at(-1).log10_mse], [7, 7, Infinity]);
});

test("the documented script runs", async (t) => {
  const [page, logged] = [await open(t), []];
  page.on("console", (message) => logged.push(message.text()));
  await page.evaluate(`(async () => { ${(await readText("docs/reference.md")).match(/```js\n([^`]*)/)[1]} })()`);
  assert.equal(logged.length, 5);
  assert.doesNotMatch(logged.join(), /undefined|NaN|null/);
});
