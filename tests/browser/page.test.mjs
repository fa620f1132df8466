import assert from "node:assert/strict";
import { test } from "node:test";
import { close, download, plots, points, readText, settings, settled, suite, type, upload } from "./support.mjs";

const shared = suite();
const SMALL = "horizon=3000";

test("each slider redraws the plots with the engine's numbers", async (t) => {
  const page = await shared.app(t);
  for (const [key, position, value] of [
    ["rho", "0.45", 0.45],
    ["a", "0.3", 0.3],
    ["horizon", "4", 10000],
  ]) {
    await page.locator(`#slider-${key}`).fill(position);
    await settled(page);
    const [scenario, shown] = [await settings(page), await plots(page)];
    assert.equal(scenario[key], value);
    const [[exact], [runs], theory] = await page.evaluate(
      (s) => Promise.all([StepsizeLab.exact(s), StepsizeLab.simulate(s), StepsizeLab.theory(s)]),
      scenario,
    );
    assert.equal(points(shown, "iterate", "exact").at(-1)[1], exact.rows.at(-1).log10_mse);
    assert.equal(points(shown, "average", "runs").at(-1)[1], runs.rows.at(-1).log10_mse_pr);
    assert.equal(
      points(shown, "bias", "runs").find(([rho]) => rho === scenario.rho)[1],
      runs.rows.at(-1).log10_bias_pr,
    );
    close(10 ** points(shown, "variance", "theory")[0][1], theory.sigma_pr[0][0] + theory.sigma_pr[1][1]);
  }
});

test("the four plots and three sliders fit one laptop screen", async (t) => {
  const page = await shared.app(t);
  assert.equal(await page.locator("input[type=range]:visible").count(), 3);
  const bottoms = await page
    .locator(".plot")
    .evaluateAll((cards) => cards.map((card) => card.getBoundingClientRect().bottom));
  assert.ok(bottoms.length === 4 && Math.max(...bottoms) <= 768);
  await page.getByRole("button", { name: "Got it" }).click();
  await page.reload();
  await settled(page);
  assert.equal(await page.locator(".introduction").isVisible(), false);
});

test("a link reloads to the same result, after a new seed and a toggled series", async (t) => {
  const page = await shared.app(t, SMALL);
  const before = await plots(page);
  await page.getByText("More settings").click();
  await page.getByRole("button", { name: "New seed" }).click();
  await page.locator("#legend-2-typical").click();
  await type(page, "rho", "0,55");
  await page.waitForURL(/rho=0.55.*seed=.*toggle=iterate.typical/);
  await settled(page);
  const shown = await plots(page);
  assert.notDeepEqual(points(shown, "bias", "runs")[0], points(before, "bias", "runs")[0]);
  await page.reload();
  await settled(page);
  assert.deepEqual(
    (await plots(page)).map(({ series }) => series),
    shown.map(({ series }) => series),
  );
  await page.getByText("More settings").click();
  await page.getByRole("button", { name: "Reset" }).click();
  assert.deepEqual(await settings(page), { version: 1 });
});

test("a long run streams, stops, goes on, and is cancelled by new settings", async (t) => {
  const page = await shared.open(t, `${shared.site.app}#horizon=1e9`);
  await page.waitForFunction(() => document.querySelector("stepsize-lab").plots[2]?.series.at(-1).points.length > 30);
  await page.getByRole("button", { name: "Stop" }).click();
  await settled(page, "paused");
  assert.match(await page.locator(".status").innerText(), /Paused at step [\d,]+ of 1,000,000,000/);
  const reached = points(await plots(page), "iterate", "runs").length;
  await page.getByRole("button", { name: "Go on" }).click();
  await page.waitForFunction(
    (reached) => document.querySelector("stepsize-lab").plots[2].series.at(-1).points.length > reached,
    reached,
  );
  await type(page, "horizon", "1,000");
  await settled(page);
  assert.equal(points(await plots(page), "iterate", "runs").at(-1)[0], 3);
});

test("a link never starts unbounded work unasked", async (t) => {
  const page = await shared.open(t, `${shared.site.app}#model=curved-sgd&view=split&horizon=1e9&runs=20000`);
  await settled(page, "paused");
  await page.getByRole("button", { name: "Go on" }).waitFor();
});

test("bad input is named, and stays as typed", async (t) => {
  const page = await shared.app(t, `${SMALL}&rho=7&colour=red`);
  assert.match(await page.locator("#message-rho").innerText(), /rho: 7 is out of range/);
  assert.match(await page.locator(".banner").innerText(), /^colour: is not a setting/);
  assert.equal(await page.locator("#field-rho").inputValue(), "7");
  await type(page, "horizon", "1.500");
  await settled(page);
  assert.match(await page.locator("#message-horizon").innerText(), /thousands/);
  await type(page, "rho", "1/2");
  await settled(page);
  assert.deepEqual(
    [
      await page.locator("#field-horizon").inputValue(),
      await page.locator("#field-rho").inputValue(),
      await settings(page),
    ],
    ["1.500", "1/2", { version: 1, rho: 0.5, horizon: 3000 }],
  );
});

test("a model is edited, kept while another is on show, saved and opened", async (t) => {
  const page = await shared.app(t, `model=td&view=model&${SMALL}`);
  await page.getByRole("button", { name: "Edit a copy" }).click();
  const typed = "np.array([[0.33, 0.33, 0.33],\n [0.5, 0.25, 0.25], [1/2, 0, 1/2]])";
  await page.locator("#field-P").fill(typed.slice(0, -2));
  await page.getByText("a closing bracket is missing").waitFor();
  await page.locator("#field-P").fill(typed);
  await page.getByText("Row 1 of P summed to 1 only").waitFor();
  assert.equal(await page.locator("#field-P").inputValue(), typed);
  const edited = await settings(page);
  const saved = await readText(await download(page, "Save as a file"));
  await page.locator("#field-model").selectOption("boyan");
  await settled(page);
  await page.locator("#field-model").selectOption("custom-td");
  assert.deepEqual((await settings(page)).P, edited.P);
  await upload(page, "broken.json", saved.replace("0.25", "-0.25"));
  await page.getByText("broken.json: P: row 2, column 2").waitFor();
  await upload(page, "other.json", '{"rho": 0.2, "horizon": 100}');
  await page.waitForURL(/#rho=0.2/);
  await page.goBack();
  assert.deepEqual((await settings(page)).P, edited.P);
  await upload(page, "saved.json", `\ufeff${saved.replaceAll("\n", "\r\n")}`);
  await page.waitForFunction(() => document.querySelector("stepsize-lab").scenario.horizon === 3000);
  assert.deepEqual(await settings(page), edited);
});

test("neither a copy nor a save loses what was typed", async (t) => {
  const page = await shared.app(t, `model=linear&view=model&P=0.6,0.4%0A0.4,0.6&${SMALL}`);
  await page.locator("#field-model").selectOption("paper");
  await page.getByRole("button", { name: "Edit a copy" }).click();
  await page.locator("#field-model").selectOption("additive");
  await page.getByRole("button", { name: "Edit a copy" }).click();
  await page.getByRole("button", { name: "Your earlier models (1)" }).click();
  await page.getByRole("button", { name: "Bring back" }).click();
  assert.deepEqual((await settings(page)).P[0], [0.6, 0.4]);
  await page.locator("#field-b").fill("1 2 3");
  await page.locator("#message-b:not(:empty)").waitFor();
  await page.getByRole("button", { name: "Save as a file" }).click();
  await page.getByText("save: a setting has not been applied").waitFor();
  await page.getByRole("button", { name: "Dismiss" }).click();
  assert.equal(await page.locator("#field-b").getAttribute("aria-invalid"), "true");
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    page.getByRole("button", { name: "Open a file" }).click(),
  ]);
  await chooser.setFiles({
    name: "td.json",
    mimeType: "application/json",
    buffer: Buffer.from('{"model": "td", "horizon": 100}'),
  });
  await page.waitForURL(/model=td/);
});

test("a researcher pastes the 19-state walk from NumPy, and gets its best step and a figure", async (t) => {
  const page = await shared.app(t, "model=custom-td&view=model&horizon=10000&gamma=1");
  const printed = (entry) =>
    `[${Array.from({ length: 19 }, (_, i) => `[${Array.from({ length: 19 }, (_, j) => entry(i, j) + (j === 17 ? "\n " : "")).join(" ")}]`).join("\n ")}]`;
  await type(
    page,
    "P",
    printed((i, j) => (Math.abs(i - j) === 1 ? "0.5" : "0. ")),
  );
  await type(
    page,
    "features",
    printed((i, j) => (i === j ? "1." : "0.")),
  );
  await type(page, "rewards", `[-0.5 ${"0.  ".repeat(12)}\n ${"0.  ".repeat(5)}0.5]`);
  await type(page, "restart", "10");
  await settled(page);
  assert.equal(await page.locator(".message:not(:empty)").count(), 0);
  await page.locator("#tab-tune").click();
  await page.getByRole("button", { name: /Adopt the best/ }).click();
  const { rho, alpha0 } = await settings(page);
  const errors = await page.evaluate(
    (s) =>
      Promise.all(
        [s, { ...s, rho: 0.6, alpha0: 0.5 }].map(
          async (s) => (await StepsizeLab.simulate({ ...s, seed: 2 }))[0].rows.at(-1).log10_mse_pr,
        ),
      ),
    await settings(page),
  );
  assert.ok(errors[0] < errors[1] - 0.2, `${errors} at ${rho}, ${alpha0}`);
  await settled(page);
  await page
    .getByRole("button", { name: /Data and export/ })
    .first()
    .click();
  assert.match(await readText(await download(page, "Download SVG")), /model=custom-td/);
});

test("a click on the map adopts a point", async (t) => {
  const page = await shared.app(t, "model=additive&view=tune&horizon=300");
  await page
    .locator(".stage")
    .first()
    .click({ position: { x: 300, y: 250 } });
  const { rho, alpha0 } = await settings(page);
  await settled(page);
  assert.ok((await plots(page))[0].map.some(([x, y]) => x === rho && Math.abs(10 ** y / alpha0 - 1) < 0.01));
  assert.deepEqual(points(await plots(page), "map", "current")[0][0], rho);
});

test("paths play and scrub", async (t) => {
  const page = await shared.app(t, "view=paths&horizon=10000");
  await page.locator("#slider-time").fill("0.5");
  await settled(page);
  assert.equal(Math.max(...points(await plots(page), "distance", "runs").map(([x]) => x)), 2);
  await page.getByRole("button", { name: "Play" }).click();
  await page.waitForFunction(() => document.querySelector("stepsize-lab").scenario.time > 0.55);
  await page.getByRole("button", { name: "Pause" }).click();
  await settled(page);
});

test("a lesson asks for a prediction first, and a lecturer's own stays text", async (t) => {
  const page = await shared.app(t, SMALL);
  await page.getByRole("button", { name: "Lessons" }).click();
  await page.getByRole("button", { name: "Why not 1/n?" }).click();
  await settled(page);
  assert.equal(await page.locator(".panels").isVisible(), false);
  await page.getByRole("button", { name: "Much more slowly" }).click();
  assert.match(await page.locator(".outcome").innerText(), /^Right/);
  assert.deepEqual(
    [await page.locator(".panels").isVisible(), await page.locator(".control:visible").count()],
    [true, 2],
  );
  const markup = "<img src=x onerror=alert(1)> $</math><b>x$";
  await upload(
    page,
    "own.json",
    JSON.stringify({ title: markup, question: markup, notice: markup, scenario: { horizon: 500 } }),
  );
  await page.waitForURL(/horizon=500/);
  await page.reload();
  await settled(page);
  assert.match(await page.locator(".lesson h2").innerText(), /^<img src=x/);
  assert.equal(await page.locator(".lesson :is(img, b)").count(), 0);
});

test("a plot is exported as PNG, SVG and a CSV that reproduces it", async (t) => {
  const page = await shared.app(t, `${SMALL}&seed=5`);
  await page.getByRole("button", { name: /Data and export: Mean squared error with averaging/ }).click();
  const [png, svg, csv] = [
    await download(page, "Download PNG"),
    await readText(await download(page, "Download SVG")),
    await readText(await download(page, "Download CSV")),
  ];
  assert.match(await readText(png), /^.PNG/);
  const texts = await page.evaluate(
    (svg) => new DOMParser().parseFromString(svg, "image/svg+xml").documentElement.textContent,
    svg,
  );
  for (const words of ["with averaging", "Theory (12) [proved]", "Step n", "seed=5"])
    assert.ok(texts.includes(words), words);
  const scenario = JSON.parse(csv.match(/"(\{.*\}) *"/)[1].replaceAll('""', '"'));
  const [{ rows }] = await page.evaluate((scenario) => StepsizeLab.simulate(scenario), scenario);
  assert.equal(Number(csv.trim().split("\n").at(-1).split(",")[5]), rows.at(-1).log10_mse_pr);
});

test("a worker that dies, loudly or not, is replaced", async (t) => {
  const page = await shared.app(t, SMALL);
  const before = await plots(page);
  await type(page, "a", "0.4");
  await settled(page);
  const deaths = ["self.close()", "self.onmessage = () => self.reportError(new Error('died'))"];
  await Promise.all(
    page.workers().map((worker, index) => worker.evaluate(`setTimeout(() => { ${deaths[index % 2]} })`)),
  );
  await page.evaluate(() => addEventListener("error", (event) => event.preventDefault()));
  const [{ rows }] = await page.evaluate(() => StepsizeLab.simulate({ horizon: 3000 }));
  assert.equal(rows.at(-1).log10_mse, points(before, "iterate", "runs").at(-1)[1]);
  await type(page, "rho", "0.5");
  await settled(page);
  assert.deepEqual([(await settings(page)).a, points(await plots(page), "bias", "runs").length], [0.4, 7]);
});

test("a thousand random changes end with the plots of the last, and with memory flat", async (t) => {
  const page = await shared.open(t);
  await page.addInitScript(() => {
    const instantiate = WebAssembly.instantiate;
    WebAssembly.instantiate = async (...given) => (window.instance = await instantiate(...given));
  });
  await page.goto(`${shared.site.app}#${SMALL}`);
  await settled(page);
  const sizes = await page.evaluate(async () => {
    const [root, sizes] = [document.querySelector("stepsize-lab").shadowRoot, []];
    let seed = 1;
    const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
    for (let change = 1; change <= 1000; change++) {
      const [slider, tabs] = [
        root.getElementById(`slider-${["rho", "a", "horizon"][change % 3]}`),
        root.querySelectorAll(".tabs button"),
      ];
      slider.value = change % 3 === 2 ? 2 + 2 * random() : random();
      slider.dispatchEvent(new Event("input", { bubbles: true }));
      if (change % 25 === 0) tabs[change === 1000 ? 0 : Math.floor(random() * tabs.length)].click();
      if (change % 2 === 0) await new Promise(requestAnimationFrame);
      if (change % 500 === 0) sizes.push(window.instance.exports.memory.buffer.byteLength);
    }
    return sizes;
  });
  await settled(page);
  await page.waitForTimeout(400);
  const fresh = await shared.app(t, new URL(page.url()).hash.slice(1));
  assert.deepEqual(
    (await plots(page)).map(({ series }) => series),
    (await plots(fresh)).map(({ series }) => series),
  );
  assert.ok(sizes[1] <= sizes[0] + 8e6, String(sizes));
});
