import assert from "node:assert/strict";
import { test } from "node:test";
import { plots, points, settings, settled, suite, violations } from "./support.mjs";

const shared = suite();

async function* everyView(page) {
  for (const view of await page
    .locator("#view-menu option")
    .evaluateAll((options) => options.map(({ value }) => value))) {
    await page.evaluate((view) => document.querySelector("stepsize-lab").setAttribute("view", view), view);
    await settled(page);
    yield view;
  }
}

for (const colorScheme of ["light", "dark"]) {
  test(`axe finds no violation in any view or dialog, ${colorScheme}`, async (t) => {
    const page = await shared.app(t, "horizon=300&runs=40", { colorScheme });
    await page.getByText("More settings").click();
    for await (const view of everyView(page)) assert.deepEqual(await violations(page), [], view);
    await page.locator("#tab-split").click();
    for (const name of [/Data and export/, "Share", "Lessons"]) {
      await page.getByRole("button", { name }).first().click();
      assert.deepEqual(await violations(page), [], String(name));
      await page.keyboard.press("Escape");
    }
    for (const fragment of ["lesson=one-over-n", "model=formula&view=model&f=oops&typo=1"]) {
      await page.goto(`${shared.site.app}#${fragment}`);
      await settled(page);
      assert.deepEqual(await violations(page), [], fragment);
    }
  });
}

test("every view fits 320 pixels, which is also 1,280 at 400% zoom", async (t) => {
  for (const model of ["paper", "custom-td"]) {
    const page = await shared.app(t, `model=${model}&horizon=100&runs=40`, { viewport: { width: 320, height: 600 } });
    for await (const view of everyView(page))
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320, view);
    await page.getByRole("button", { name: "Share" }).click();
    assert.ok(
      await page
        .locator("dialog")
        .first()
        .evaluate((dialog) => dialog.scrollWidth <= dialog.clientWidth),
    );
  }
});

test("sliders speak their real values, and the keyboard reads a plot", async (t) => {
  const page = await shared.app(t, "horizon=1000");
  await page.locator("#slider-horizon").press("ArrowRight");
  await settled(page);
  assert.deepEqual(
    [await page.locator("#slider-horizon").getAttribute("aria-valuetext"), (await settings(page)).horizon],
    ["1,100", 1100],
  );
  const stage = page.locator("[data-plot=iterate] .stage");
  await stage.press("End");
  const exact = 10 ** points(await plots(page), "iterate", "exact").at(-1)[1];
  assert.match(
    await stage.getByRole("status").innerText(),
    new RegExp(`Step n: 1,100[^]*Exact\\s+${Number(exact.toPrecision(3))}`),
  );
  await stage.press("ArrowLeft");
  assert.match(await stage.getByRole("status").innerText(), /Step n: 1,000/);
  assert.match(await stage.locator("canvas").getAttribute("aria-label"), /Exact: from [\d.]+ at 1 to/);
});

test("a symbol explains itself on hover, focus and tap", async (t) => {
  const page = await shared.app(t, "horizon=100", { hasTouch: true });
  for (const action of ["hover", "focus", "tap"]) {
    await page.locator(".recursion math").last()[action]();
    assert.match(await page.getByRole("tooltip").innerText(), /ρ: how fast the step shrinks/);
    await page.keyboard.press("Escape");
    await page.getByRole("tooltip").waitFor({ state: "hidden" });
  }
});

test("axes glide unless motion is reduced", async (t) => {
  for (const [reducedMotion, glides] of [
    ["reduce", false],
    ["no-preference", true],
  ]) {
    const page = await shared.app(t, "horizon=1000&view=split&plots=average", { reducedMotion });
    const ends = await page.evaluate(async () => {
      const [lab, ends] = [document.querySelector("stepsize-lab"), new Set()];
      lab.setAttribute("horizon", "1e6");
      do ends.add(await new Promise(requestAnimationFrame).then(() => lab.plots[0].y.range[0]));
      while (lab.dataset.state !== "done");
      return [...ends];
    });
    assert.equal(
      ends.some((end) => !Number.isInteger(2 * end)),
      glides,
    );
  }
});
