// Each way of giving settings has its own version of the format, where they state none.
import assert from "node:assert/strict";
import { test } from "node:test";
import { close, settings, settled, suite, type, upload } from "./support.mjs";

const shared = suite();

/** Version 1 normalises the first two rows; version 2 takes their shortfall as an ending. */
const LEAKY = {
  model: "custom-td",
  P: ".8 .1 .09; .1 .8 .09; .1 .1 .6",
  features: "1 0 0; 0 1 0; 0 0 1",
  rewards: "1 1 1",
  gamma: "1",
  restart: "1",
  horizon: "100",
  view: "model",
};
const [FIRST, SECOND] = [27, 245 / 11];

const valueOf = (page, scenario) =>
  page.evaluate(async (scenario) => (await StepsizeLab.theory(scenario)).theta_star[0], scenario);
const shownValue = async (page) => valueOf(page, await settings(page));

test("links and files keep version 1, and scripts get the current one", async (t) => {
  const page = await shared.app(t, new URLSearchParams(LEAKY).toString());
  close(await shownValue(page), FIRST);
  assert.match(await page.locator(".editor .notice").textContent(), /Rows 1, 2 of P/);
  close(await valueOf(page, LEAKY), SECOND);
  close(await valueOf(page, { ...LEAKY, version: 1 }), FIRST);

  await page.evaluate((scenario) => (document.querySelector("stepsize-lab").scenario = scenario), LEAKY);
  await page.waitForURL((url) => url.hash.startsWith("#version=2&") && !url.hash.includes("shortfall"));
  await page.reload();
  await settled(page);
  close(await shownValue(page), SECOND);

  await upload(page, "old.json", JSON.stringify(LEAKY));
  await page.waitForURL(/shortfall=rounding/);
  close(await shownValue(page), FIRST);
});

test("attributes are in version 1, and a scenario assigned before the start is not", async (t) => {
  const attributes = Object.entries(LEAKY).map(([key, value]) => `${key}="${value}"`);
  const assign = `<script>document.querySelector("stepsize-lab").scenario = ${JSON.stringify(LEAKY)}</script>`;
  for (const [body, expected] of [
    [`<stepsize-lab ${attributes.join(" ")}></stepsize-lab>`, FIRST],
    [`<stepsize-lab version="2" ${attributes.join(" ")}></stepsize-lab>`, SECOND],
    [`<stepsize-lab></stepsize-lab>${assign}`, SECOND],
  ]) {
    const page = await shared.open(t, shared.site.host(shared.site.script + body));
    await settled(page);
    close(await shownValue(page), expected);
  }
});

test("the question about a shortfall is answered on the page", async (t) => {
  const page = await shared.app(t, "model=custom-td&view=model&horizon=100&restart=1&rewards=1+1+1");
  await type(page, "features", "tabular");
  await type(page, "P", "0.33 0.33 0.33\n".repeat(3));
  await page.locator("#message-P", { hasText: "ending, or rounding?" }).waitFor();
  await page.locator("#field-shortfall").selectOption("ending");
  await page.waitForURL(/shortfall=ending/);
  close(await shownValue(page), 1 / 0.505);
});
