import assert from "node:assert/strict";
import { test } from "node:test";
import { close, plots, points, settled, suite, type } from "./support.mjs";

const shared = suite();
const SCENARIO = { offset: 100, horizon: 30000, rho: 0.4 };

test("a script gets a half-width for each final, whatever the workers, or the reason why not", async (t) => {
  const page = await shared.open(t, shared.site.host(shared.site.script));
  const simulate = (scenario, options) =>
    page.evaluate(([scenario, options]) => StepsizeLab.simulate(scenario, options), [scenario, options]);
  const [[one], [two], [without]] = await Promise.all(
    [{ intervals: true, workers: 1 }, { intervals: true, workers: 2 }, {}].map((options) =>
      simulate(SCENARIO, options),
    ),
  );
  assert.deepEqual(one, two);
  const { half_widths, ...rest } = one;
  assert.deepEqual(rest, without);
  assert.equal(half_widths.length, 300);
  assert.ok(half_widths.every((widths) => widths.length === 2 && widths.every((width) => width > 0)));
  await assert.rejects(simulate({ average: "polynomial" }, { intervals: true }), /average: .*needs the uniform/);
  await assert.rejects(simulate({ burn_in: "100%" }, { intervals: true }), /burn_in: /);
});

test("the view draws the intervals that a script gets", async (t) => {
  const page = await shared.app(t, new URLSearchParams({ ...SCENARIO, view: "interval" }).toString());
  const [{ finals, half_widths }] = await page.evaluate(
    (scenario) => StepsizeLab.simulate(scenario, { intervals: true }),
    SCENARIO,
  );
  const misses = [...finals.keys()].filter((run) => Math.abs(finals[run][0]) > half_widths[run][0]);
  const drawn = await plots(page);
  const marked = points(drawn, "intervals", "missing");
  assert.deepEqual(
    marked.map(([run]) => run - 1),
    misses.filter((run) => run < 50),
  );
  for (const [run, , low, high] of marked) close(high - low, 2 * half_widths[run - 1][0]);
  close(points(drawn, "coverage", "runs").find(([rho]) => rho === 0.4)[1], 100 - misses.length / 3);
  await page.getByRole("heading", { name: `${50 - marked.length} hold the answer` }).waitFor();
});

test("a map is edited in the page, and a bad one stays as typed beside its message", async (t) => {
  const page = await shared.app(t, "model=grid&horizon=2000&runs=20&view=interval");
  const answer = async () => points(await plots(page), "run", "root")[0][1];
  close(await answer(), 0.012356137325163274);
  await type(page, "gamma", "0.5");
  await type(page, "map", "['sg']");
  await page.waitForURL(/map=SG/);
  await page.reload();
  await settled(page);
  close(await answer(), 0.4);
  await type(page, "map", "SFF\nFXG");
  assert.match(await page.locator("#message-map").textContent(), /row 2, cell 2 is “X”/);
  assert.equal(await page.locator("#field-map").inputValue(), "SFF\nFXG");
});
