import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateRawSync } from "node:zlib";
import { plots, settings, settled, suite, type, upload } from "./support.mjs";

const shared = suite();

const show = async (page, scenario) => {
  await page.evaluate((scenario) => (document.querySelector("stepsize-lab").scenario = scenario), scenario);
  await settled(page);
};

test("in every corner each plot has ink or a reason, and no text is NaN", async (t) => {
  const page = await shared.app(t, "horizon=300");
  for (const corner of [
    { rho: 0, alpha0: 1e6 },
    { rho: 1, alpha0: 1e-9 },
    { a: 0 },
    { a: 1 },
    { a: 0.5, spread: 0 },
    { horizon: 1, runs: 1 },
    { burn_in: 300 },
    { model: "least-squares", scatter: 0, spread: 0 },
  ]) {
    for (const view of ["overview", "paths", "distribution", "bias"]) {
      await show(page, { horizon: 300, runs: 20, view, ...corner });
      const { text, blank } = await page.locator(".app").evaluate((app) => {
        const hasColour = (canvas) => {
          const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
          return data.some((red, k) => k % 4 === 0 && data[k + 3] > 99 && Math.abs(red - data[k + 2]) > 20);
        };
        const drawn = [...app.querySelectorAll(".plot:not([data-excused]) .stage canvas")];
        const labels = drawn.map((canvas) => canvas.getAttribute("aria-label"));
        return {
          text: [app.innerText, ...labels].join("\n"),
          blank: drawn.filter((canvas) => !hasColour(canvas)).length,
        };
      });
      assert.equal(blank, 0, `${view} of ${JSON.stringify(corner)}`);
      assert.doesNotMatch(text, /NaN|undefined|Infinity/);
    }
  }
});

test("a small link that unpacks to a huge model is refused, and the page works on", async (t) => {
  const bomb = deflateRawSync(`{"model": "linear", "P": [${"0,".repeat(2e7)}0]}`).toString("base64url");
  const page = await shared.app(t, `z=${bomb}`);
  assert.match(await page.locator(".banner").innerText(), /more than the limit of 8 MB/);
  await upload(page, "deep.json", `{"model": "linear", "P": ${"[".repeat(1e5)}`);
  await page.getByText(/deep\.json: is not valid JSON/).waitFor();
  assert.equal((await plots(page)).length, 4);
});

test("an unknown lesson is named, and leaves the page as it would be", async (t) => {
  const page = await shared.app(t, "lesson=nosuch&horizon=300");
  assert.match(await page.locator(".banner").innerText(), /“nosuch” is not known/);
  await page.locator("#tab-paths").click();
  await page.getByRole("button", { name: "Dismiss" }).click();
  await settled(page);
  assert.deepEqual(
    [await page.locator(".banner").innerText(), await settings(page)],
    ["", { version: 1, horizon: 300, view: "paths" }],
  );
});

test("a matrix too large to show survives a stray key in its field", async (t) => {
  const page = await shared.app(t, "horizon=300");
  const each = (item) => Array.from({ length: 150 }, (_, state) => item(state));
  const P = each(() => each(() => 1 / 150));
  await show(page, {
    model: "linear",
    view: "model",
    horizon: 10,
    P,
    A: each(() => -1),
    b: each((state) => state % 2),
  });
  assert.match(await page.locator("#field-P").getAttribute("placeholder"), /^150×150 numbers/);
  await type(page, "P", "x");
  await page.locator("#message-P:not(:empty)").waitFor();
  await type(page, "P", "");
  await settled(page);
  assert.deepEqual([await page.locator("#message-P").textContent(), (await settings(page)).P], ["", P]);
});

test("plots side by side line up, and hold still when their legends change back and forth", async (t) => {
  const page = await shared.app(t, "view=bias&horizon=3000");
  const places = async (rho) => {
    await type(page, "rho", rho);
    await settled(page);
    return page.locator(".stage").evaluateAll((stages) => stages.map((stage) => stage.getBoundingClientRect().top));
  };
  const [, wordy, plain] = [await places("0.5"), await places("1"), await places("0.5")];
  assert.deepEqual([plain, plain[0], plain[2]], [wordy, plain[1], plain[3]]);
});
