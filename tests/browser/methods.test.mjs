// The controls for schedules, rules and averages.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { download, plots, points, settings, settled, suite, type } from "./support.mjs";

const shared = suite();
const SMALL = "horizon=300&runs=20";

const field = (page, key) => page.locator(`#field-${key}`);
const press = (page, name) => page.getByRole("button", { name }).first().click();
const equation = (page, key) => page.locator(`[data-control=${key}] .equation`).textContent();
const visible = async (page) =>
  (await page.locator(".control:visible").evaluateAll((all) => all.map(({ dataset }) => dataset.control))).join(" ");

async function choose(page, key, option) {
  await field(page, key).selectOption(option);
  await settled(page);
}

test("the menus bring their own settings and formulas, and the plots follow", async (t) => {
  const page = await shared.app(t, SMALL);
  const finalError = async (plot) => points(await plots(page), plot, "exact").at(-1)[1];
  assert.equal(await visible(page), "model a rule schedule rho average horizon");
  assert.match(await page.locator(".recursion").textContent(), /ρ/);
  const before = await finalError("iterate");

  await choose(page, "schedule", "wsd");
  await page.locator("#slider-cooldown").fill("0.5");
  await choose(page, "average", "exponential");
  await type(page, "decay", "0,9");
  await settled(page);
  assert.equal(await visible(page), "model a rule schedule cooldown alpha0 average decay horizon");
  assert.match(await equation(page, "schedule"), /cooldown/);
  assert.match(await equation(page, "average"), /decay/);
  for (const part of [".recursion", ".introduction"]) assert.doesNotMatch(await page.locator(part).textContent(), /ρ/);
  assert.notEqual(await finalError("iterate"), before);

  await choose(page, "schedule", "power");
  assert.equal(await finalError("iterate"), before);
  await choose(page, "schedule", "wsd");
  assert.equal(await field(page, "cooldown").inputValue(), "0.5");
});

test("a rule brings its settings, and steps that suit it are in sight", async (t) => {
  const page = await shared.app(t, SMALL);
  await choose(page, "rule", "momentum");
  assert.equal(await visible(page), "model a rule momentum schedule rho alpha0 average horizon");
  assert.match(await equation(page, "rule"), /β/);
  assert.match(await page.locator(".recursion").textContent(), /Momentum/);
  const remedy = await page.getByRole("button", { name: "Make the steps stable" }).boundingBox();
  assert.ok(remedy.y + remedy.height <= page.viewportSize().height);
  await press(page, "Make the steps stable");
  await settled(page);
  const critical = await page.evaluate(async () => (await StepsizeLab.theory({ rule: "momentum" })).alpha_critical);
  assert.ok((await settings(page)).alpha0 < critical && critical < 0.01);
});

test("scripts get a rule's limits only where they hold, and a refusal where it is not defined", async (t) => {
  const page = await shared.app(t, SMALL);
  const call = (method, scenario) =>
    page.evaluate(([method, scenario]) => StepsizeLab[method](scenario).catch(String), [method, scenario]);
  const [plain, adam] = [await call("theory", {}), await call("theory", { rule: "adam" })];
  assert.deepEqual(adam.sigma_pr, plain.sigma_pr);
  assert.deepEqual([adam.sigma_alpha, adam.bias_per_step, adam.alpha_critical], [null, null, null]);
  assert.match(await call("exact", { rule: "zap" }), /linear update rules only/);
  for (const method of ["theory", "exact", "simulate", "tune"])
    assert.match(await call(method, { model: "baird", rule: "newton" }), /^Error: rule: .* singular/);
});

test("offset, warm-up and cap are folded away unless they are given", async (t) => {
  const page = await shared.app(t, `${SMALL}&warmup=10%25`);
  assert.equal(await field(page, "warmup").isVisible(), true);
  assert.equal(await field(page, "warmup").inputValue(), "10%");
  await field(page, "offset").fill("100");
  await page.keyboard.press("Tab");
  await settled(page);
  assert.equal((await settings(page)).offset, 100);
  assert.equal(await page.locator("#field-warmup:focus").count(), 1);
  await page.getByText("Size, offset, warm-up, cap").click();
  await choose(page, "average", "polynomial");
  assert.equal(await field(page, "offset").isVisible(), false);
});

for (const [schedule, key, text, fault] of [
  ["formula", "alpha", "0.1 - n/1000 # mine", /negative at n = 101/],
  ["points", "points", "50 -0.01\n1 0.1", /negative at n = 50/],
]) {
  test(`refused ${key} stays through another schedule, Undo, Back and a reload`, async (t) => {
    const page = await shared.app(t, `${SMALL}&schedule=${schedule}`);
    const check = async () => {
      await settled(page);
      assert.equal(await field(page, key).inputValue(), text);
      assert.match(await page.locator(`#message-${key}`).innerText(), fault);
      await page.getByText(`Not applied: ${key}.`).waitFor();
    };
    await type(page, key, text);
    await check();
    await choose(page, "schedule", "cosine");
    assert.equal(await page.locator(".banner:visible, [data-refused]").count(), 0);
    await press(page, "Undo");
    await check();
    await choose(page, "schedule", "linear");
    await page.reload();
    await choose(page, "schedule", schedule);
    await check();
    await choose(page, "model", "td");
    await page.goBack();
    await check();
  });
}

test("typing in a formula goes on while the controls around it change", async (t) => {
  const page = await shared.app(t, `${SMALL}&schedule=formula`);
  await field(page, "alpha").fill("1/(9 + n)");
  await field(page, "scale").waitFor();
  await page.keyboard.press("Home");
  await page.keyboard.type("alpha0*");
  await field(page, "alpha0").waitFor();
  await page.keyboard.type("2*");
  assert.equal(await field(page, "alpha").inputValue(), "alpha0*2*1/(9 + n)");
});

test("the Share dialog and exports carry the method and its controls", async (t) => {
  const page = await shared.app(t, `${SMALL}&schedule=points&points=1+0.1;200+0.01&average=polynomial&burn_in=50%25`);
  await press(page, "Data and export");
  const svg = await readFile(await download(page, "Download SVG"), "utf8");
  for (const part of ["schedule=points", "points=[[1,0.1],[200,0.01]]", "average=polynomial", "burn_in=50%"]) {
    assert.ok(svg.includes(part), part);
  }
  await press(page, "Close");
  await press(page, "Share");
  await press(page, "Controls: none");
  for (const key of ["schedule", "degree"]) await page.locator(`[data-choices=controls] [value=${key}]`).check();
  const expected = { ...(await settings(page)), controls: "schedule,degree" };
  for (const url of [
    await page.locator("#share-link").inputValue(),
    shared.site.host(await page.locator("#share-element").inputValue()),
  ]) {
    const copy = await shared.open(t, url);
    await settled(copy);
    assert.deepEqual(await settings(copy), expected);
    assert.equal(await visible(copy), "schedule points degree");
  }
});
