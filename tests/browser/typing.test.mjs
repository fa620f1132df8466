// Typed input survives everything but a deliberate discard.
import assert from "node:assert/strict";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { APP_FILE, readText, settings, settled, suite, type, upload } from "./support.mjs";

const shared = suite();
const OWN = "model=linear&view=model&horizon=300&runs=20";
const TYPO = "[[0.5, 0.5],  # mine\n [0.25, 0.75]";

const field = (page, key) => page.locator(`#field-${key}`).inputValue();
const fields = (page, ...keys) => Promise.all(keys.map((key) => field(page, key)));
const press = (page, name) => page.getByRole("button", { name }).first().click();
const choose = (page, model) => page.locator("#field-model").selectOption(model);

async function reload(page) {
  await page.reload();
  await settled(page);
}

/** Back or Forward within the page. */
const travel = (page, by) =>
  page.evaluate(
    (by) => new Promise((resolve) => (addEventListener("popstate", () => resolve(), { once: true }), history.go(by))),
    by,
  );

test("Dismiss keeps the matrices, and the page says which are waiting", async (t) => {
  const page = await shared.app(t, OWN);
  await type(page, "P", "1");
  await type(page, "A", "-1 oops");
  await page.locator("#tab-paths").click();
  await press(page, "Dismiss");
  await page.getByText("Not applied: P, A.").waitFor();
  await page.locator("#slider-rho").fill("0.5");
  await settled(page);
  assert.equal(await page.locator(".banner").isVisible(), false);
  await page.locator("#tab-model").click();
  assert.deepEqual(await fields(page, "P", "A"), ["1", "-1 oops"]);
  assert.match(await page.locator("#message-A").innerText(), /oops/);
});

test("a reload, Back or a visit elsewhere straight after a key keeps the text", async (t) => {
  const page = await shared.app(t, "horizon=300&runs=20");
  await choose(page, "linear");
  await page.locator("#field-P").fill(TYPO);
  await reload(page);
  assert.equal(await field(page, "P"), TYPO);
  assert.equal(await page.locator("#field-P").getAttribute("aria-invalid"), "true");
  await page.locator("#field-rho").fill("0,4");
  await travel(page, -1);
  assert.deepEqual(await fields(page, "model", "horizon"), ["paper", "300"]);
  await travel(page, 1);
  assert.deepEqual([...(await fields(page, "P", "rho")), (await settings(page)).rho], [TYPO, "0,4", 0.4]);
  await page.locator("#field-b").fill("1 2 x");
  await page.goto(shared.site.host("Elsewhere"));
  await page.goBack();
  await settled(page);
  assert.deepEqual(await fields(page, "P", "b"), [TYPO, "1 2 x"]);
});

test("in a sandbox, text outlives a reload by src, and Undo works by srcdoc too", async (t) => {
  const source = (await readText("dist/index.html"))
    .replace("<stepsize-lab page>", '<stepsize-lab page model="linear" view="model" horizon="300">')
    .replaceAll("&", "&amp;")
    .replaceAll('"', "&quot;");
  for (const content of [`src="${shared.site.app}#${OWN}"`, `srcdoc="${source}"`]) {
    const host = shared.site.host(`<iframe sandbox="allow-scripts" ${content} width="1100" height="700"></iframe>`);
    const page = await shared.open(t, host);
    const frame = await (await page.locator("iframe").elementHandle()).contentFrame();
    await settled(frame);
    await frame.locator("#field-P").fill(TYPO);
    if (content.startsWith("src=")) {
      await frame.evaluate("window.old = 1; location.reload()");
      await frame.waitForFunction("!window.old");
      await settled(frame);
      assert.equal(await field(frame, "P"), TYPO);
    }
    await choose(frame, "td");
    await press(frame, "Undo");
    assert.equal(await field(frame, "P"), TYPO);
  }
});

test("a model too large for a link outlives a reload, as does text that the history refused", async (t) => {
  const page = await shared.app(t, "horizon=10");
  const each = (length, item) => Array.from({ length }, (_, index) => item(index));
  const A = each(80, () => each(32, (row) => each(32, (column) => -(row === column))));
  const model = { model: "linear", P: each(80, () => each(80, () => 1 / 80)), A, b: each(80, () => each(32, () => 1)) };
  await upload(page, "large.json", JSON.stringify({ ...model, horizon: 10, runs: 2, view: "paths" }));
  await page.waitForFunction(() => history.state?.saved?.length > 100_000 && location.hash === "");
  await page.evaluate(() => (history.replaceState = () => history.pushState(() => {}, "")));
  await type(page, "rho", "0.4x");
  await page.waitForTimeout(400);
  await page.reload();
  assert.equal(await field(page, "rho"), "0.4x");
  assert.equal(JSON.stringify((await settings(page)).A), JSON.stringify(A));
});

test("Undo and Redo take a drag or a burst of typing at once, by button and by key", async (t) => {
  const page = await shared.app(t, OWN);
  const undo = page.getByRole("button", { name: "Undo" });
  assert.equal(await undo.isDisabled(), true);
  const { x, y, width, height } = await page.locator("#slider-rho").boundingBox();
  await page.mouse.move(x + 0.6 * width, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + 0.2 * width, y + height / 2, { steps: 12 });
  await page.mouse.up();
  const [dragged, example] = await fields(page, "rho", "b");
  await page.locator("#field-b").press("Control+End");
  await page.keyboard.type(" # mine");
  await page.getByText("More settings").click();
  await press(page, "Reset");
  await page.keyboard.press("Control+z");
  assert.deepEqual(await fields(page, "rho", "b"), [dragged, `${example} # mine`]);
  await undo.click();
  assert.deepEqual(await fields(page, "rho", "b"), [dragged, example]);
  await undo.click();
  assert.deepEqual([await field(page, "rho"), await undo.isDisabled()], ["0.6", true]);
  await undo.blur();
  await page.keyboard.press("Control+Shift+Z");
  assert.equal(await field(page, "rho"), dragged);
  await page.locator("#field-A").press("Control+y");
  assert.equal(await field(page, "b"), example, "a text field keeps its own undo");
});

test("a key that is held on a slider is one step", async (t) => {
  const page = await shared.app(t, OWN);
  await page.locator("#slider-rho").press("ArrowLeft");
  for (let repeat = 0; repeat < 9; repeat++) await page.keyboard.down("ArrowLeft");
  await page.keyboard.up("ArrowLeft");
  assert.equal(await field(page, "rho"), "0.5");
  await page.keyboard.press("Control+z");
  assert.equal(await field(page, "rho"), "0.59");
});

test("Firefox too keeps the text through a reload straight after a key, and through Back", async (t) => {
  const firefox = await puppeteer.launch({ browser: "firefox", executablePath: process.env.FIREFOX });
  t.after(() => firefox.close());
  const page = await firefox.newPage();
  const shown = async () => (await page.waitForSelector(">>> #field-b")).evaluate((field) => field.value);
  await page.goto(`${APP_FILE}#${OWN}`);
  await (await page.waitForSelector(">>> #field-b")).type("oops");
  const typed = await shown();
  assert.match(typed, /oops/);
  await page.reload();
  assert.equal(await shown(), typed);
  await (await page.$(">>> #field-model")).select("td");
  await travel(page, -1);
  assert.equal(await shown(), typed);
});

test("a click lands though the field that it leaves gets a message", async (t) => {
  const page = await shared.app(t, OWN);
  await page.getByText("More settings").click();
  await page.locator("#field-rho").fill("7");
  await press(page, "New seed");
  assert.notEqual(await field(page, "seed"), "1");
  assert.match(await page.locator("#message-rho").innerText(), /out of range/);
});

test("each field shows its numbers as they were read, and an emptied one is called empty", async (t) => {
  const page = await shared.app(t, OWN);
  const reading = (key) => page.locator(`#shape-${key}, #numbers-${key}`).allTextContents();
  await type(page, "P", "[1/2 1/2 0; 0 .5 .5; 1 0 0]");
  assert.deepEqual(await reading("P"), ["Read as 3×3", "0.5  0.5    0\n  0  0.5  0.5\n  1    0    0"]);
  assert.equal((await reading("b"))[0], "Read as 2×2");
  for (const key of ["b", "rho", "horizon"]) {
    await type(page, key, "");
    assert.match(await page.locator(`#message-${key}`).innerText(), /is empty/);
  }
  assert.deepEqual([await field(page, "b"), await reading("b")], ["", ["", ""]]);
});

test("a file can be opened from every screen, on a phone too", async (t) => {
  const page = await shared.open(t, null, { viewport: { width: 320, height: 600 } });
  for (const screen of ["view=paths", "view=model", "model=formula&view=model", "lesson=averaging", "parts=none"]) {
    await page.goto(`${shared.site.app}#horizon=100&${screen}`);
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press(page, "Open a file")]);
    await chooser.setFiles({ name: "a.json", mimeType: "application/json", buffer: Buffer.from('{"horizon": 77}') });
    await page.waitForURL(/#horizon=77$/);
  }
});

test("a seeded random walk loses nothing that was typed", async (t) => {
  const page = await shared.app(t, OWN);
  let seed = 11;
  const pick = (items) => items[Math.floor(((seed = (seed * 48271) % 2147483647) / 2147483647) * items.length)];
  const texts = {
    P: [TYPO, "[.6 .4; .4 .6]", "1", ""],
    A: ["-1", "-1 O"],
    b: ["2", "1 2; 3 4"],
    rho: ["0,4", "7"],
    horizon: ["2e2", "1.500"],
  };
  const keys = Object.keys(texts);
  const expected = await fields(page, ...keys);
  /** Each leaves the user's model, and comes back to it. */
  const detours = {
    nothing: async () => {},
    reload: () => reload(page),
    async dismiss() {
      await page.locator("#tab-paths").click();
      if (await page.locator(".banner").isVisible()) await press(page, "Dismiss");
      await page.locator("#tab-model").click();
    },
    async "switch and back"() {
      await choose(page, "boyan");
      await pick([() => reload(page), async () => {}])();
      await pick([() => choose(page, "linear"), () => travel(page, -1)])();
    },
    async "edit a copy"() {
      await choose(page, "additive");
      await press(page, "Edit a copy");
      await type(page, "b", "typed over");
      await press(page, "Your earlier models");
      await press(page, "Bring back");
    },
    async "open a file"() {
      await upload(page, "other.json", '{"model": "linear", "view": "model", "horizon": 77, "b": "7 7; 7 7"}');
      await page.waitForFunction(() => document.querySelector("stepsize-lab").scenario.horizon === 77);
      await pick([() => press(page, "Undo"), () => travel(page, -1)])();
    },
    async "start a lesson"() {
      await press(page, "Lessons");
      await press(page, "Why not 1/n?");
      await pick([() => press(page, "Undo"), () => travel(page, -1)])();
    },
    async reset() {
      await page.locator("details", { hasText: "More settings" }).evaluate((details) => (details.open = true));
      await press(page, "Reset");
      await pick([() => press(page, "Undo"), () => travel(page, -1), () => choose(page, "linear")])();
    },
  };
  for (let step = 0; step < 32; step++) {
    const key = step === 0 ? "P" : pick(keys);
    const text = (expected[keys.indexOf(key)] = pick(texts[key]));
    await page.locator(`#field-${key}`).fill(text);
    const name = pick(Object.keys(detours));
    await detours[name]();
    assert.deepEqual(await fields(page, ...keys), expected, `step ${step}: ${name}`);
  }
});
