// The user's own table: dropped, opened or pasted; mended through its columns; kept, shared and never uploaded.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { close, download, plots, readText, settings, settled, suite, type, upload, violations } from "./support.mjs";

const shared = suite();
const QUICK = "model=data&horizon=200&runs=8";

/** y = 10 + 2x, but for the row with a gap. */
const HOUSES = "town;x;y\r\nAyr;1,5;13\r\nRye;2;14\r\nEly;;99\r\nBox;4;18\r\n";

const long = (rows) =>
  `a,b,y\n${Array.from({ length: rows }, (_, i) => `${i % 97},${(i * i) % 89},${i % 13}\n`).join("")}`;
const cells = (page, name) => page.getByRole("row").filter({ hasText: name }).getByRole("cell").allInnerTexts();
const hasRows = (page, words) => page.locator("#shape-data", { hasText: words }).waitFor();

async function drag(page, event, ...texts) {
  const dataTransfer = await page.evaluateHandle((texts) => {
    const files = new DataTransfer();
    texts.forEach((text) => files.items.add(new File([text], "dropped.csv")));
    return files;
  }, texts);
  await page.locator(".panels").dispatchEvent(event, { dataTransfer });
}

async function paste(page, text, selection = "ControlOrMeta+a") {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await page.locator("#field-data").focus();
  await page.keyboard.press(selection);
  await page.keyboard.press("ControlOrMeta+v");
}

test("a table dropped on any screen is mended through its columns, with no request made", async (t) => {
  const page = await shared.app(t, "horizon=100");
  const requests = [];
  page.on("request", (request) => request.url().startsWith("blob:") || requests.push(request.url()));
  await drag(page, "dragover", HOUSES);
  const overlay = await page.locator(".app").evaluate((app) => getComputedStyle(app, "::after").content);
  assert.match(overlay, /never leaves this device/);
  await drag(page, "drop", HOUSES);
  await hasRows(page, "4 rows and 3 columns");
  assert.match(await page.locator("#message-data").innerText(), /“town” holds text/);
  assert.match(await page.locator(".editor").innerText(), /never leave this device/);
  assert.deepEqual(await violations(page), []);

  // What was refused outlasts a reload too.
  await page.reload();
  requests.length = 0;
  await page.getByRole("checkbox", { name: "town" }).uncheck();
  assert.match(await page.locator("#message-data").innerText(), /“x”, first on line 4/);
  await page.locator("#field-missing").selectOption("drop");
  await type(page, "horizon", "300");
  await settled(page);
  assert.match(await page.locator(".editor .notice").innerText(), /Left out: “town”\. Left out: 1 row/);
  assert.deepEqual([(await cells(page, "intercept"))[0], (await cells(page, "(x)"))[0]], ["10", "2"]);

  await page.locator("#field-target").selectOption("x");
  await settled(page);
  assert.equal((await cells(page, "(y)"))[0], "0.5");
  assert.deepEqual(requests, []);
  assert.deepEqual(await violations(page), []);

  // The corrected file keeps the choices.
  await upload(page, "houses.csv", HOUSES.replace(";;99", ";3;16"));
  await page.locator(".editor .notice", { hasNotText: "1 row" }).waitFor();
  assert.equal((await settings(page)).target, "x");
});

test("a file that is no table is refused whole, and UTF-16 is read", async (t) => {
  const page = await shared.app(t, QUICK);
  for (const [contents, cause] of [
    ["PK\x03\x04\0\0", /book\.csv: is not text/],
    ["", /holds no table/],
    [long(50_001), /limit of 50,000 rows/],
    ["1".repeat(9 << 20), /limit of 8 MB/],
  ]) {
    await upload(page, "book.csv", contents);
    await page.locator(".banner", { hasText: cause }).waitFor();
    assert.equal((await settings(page)).data, undefined);
  }
  await upload(page, "excel.txt", Buffer.from("\ufeffgröße\ty\r\n1\t2\r\n2\t5\r\n", "utf16le"));
  await page.getByRole("checkbox", { name: "größe" }).waitFor();
});

test("a loss that the target does not allow stays chosen until the target does", async (t) => {
  const page = await shared.app(t, QUICK);
  await paste(page, "k\tx\ty\n0\t1\t2\n1\t2\t3\n0\t4\t1\n1\t5\t1\n0\t2\t3\n1\t3\t2\n");
  await hasRows(page, "6 rows");
  await page.locator("#field-loss").selectOption("logistic");
  assert.match(await page.locator("#message-loss").innerText(), /two classes, but “y”/);
  assert.equal(await page.locator("#field-loss").inputValue(), "logistic");
  await page.locator("#field-target").selectOption("k");
  await type(page, "ridge", "0.1");
  await settled(page);
  assert.equal((await settings(page)).loss, "logistic");
});

test("a long table stays out of its field and the address, goes to each worker once, and is never lost", async (t) => {
  const page = await shared.open(t);
  await page.addInitScript(() => {
    const post = Worker.prototype.postMessage;
    window.carriers = [];
    Worker.prototype.postMessage = function (message, ...rest) {
      if (message.length > 100_000) window.carriers.push(this);
      post.call(this, message, ...rest);
    };
  });
  await page.goto(`${shared.site.app}#${QUICK}`);
  await settled(page);
  const text = long(50_000).replaceAll("\n", ".000001\n").replace("y.000001", "y");
  await paste(page, text);
  await hasRows(page, "50,000 rows");
  await type(page, "batch", "4");
  await settled(page);
  assert.equal(await page.locator("#field-data").inputValue(), "");
  const [sent, workers] = await page.evaluate(() => [window.carriers.length, new Set(window.carriers).size]);
  assert.ok(sent > 0 && sent === workers, `${sent} times to ${workers} workers`);

  const holdsTable = () => page.evaluate((text) => document.querySelector("stepsize-lab").scenario.data === text, text);
  await page.getByRole("button", { name: "Undo" }).click();
  await page.getByRole("button", { name: "Undo" }).click();
  await hasRows(page, "An example");
  await page.getByRole("button", { name: "Redo" }).click();
  await page.reload();
  await hasRows(page, "50,000 rows");
  assert.ok((await holdsTable()) && page.url().length < 1000);
  await page.goBack();
  await hasRows(page, "An example");
  await page.goForward();
  await hasRows(page, "50,000 rows");

  await page.getByRole("button", { name: "Share" }).click();
  assert.match(await page.locator("dialog .warning").innerText(), /carries your whole table: 50,000 rows/);
  assert.match(await page.locator("#share-element").inputValue(), /too large for a link/);
  const saved = await readFile(await download(page, "Save the settings"), "utf8");
  assert.ok(JSON.parse(saved).data === text);
});

test("names stay text on the page, in a link and in a snippet", async (t) => {
  const name = `<img src=x>$a_1$ & "b", #c`;
  const data = `"${name.replaceAll('"', '""')}",z,y\n1,5,2\n2,1,3\n4,2,1\n7,7,7\n`;
  const page = await shared.app(t, `${QUICK}&${new URLSearchParams({ data })}`);
  assert.equal(await page.getByRole("rowheader").nth(1).innerText(), `θ₂ (${name})`);
  await page.locator("#tab-paths").click();
  await type(page, "coordinate", "2");
  await settled(page);
  assert.equal((await plots(page))[0].y.label, `θ₂ (${name})`);
  assert.ok((await page.locator("[data-control=coordinate] .equation").innerText()).endsWith(`(${name})`));
  await page.locator("#tab-fit").click();
  await page.getByRole("checkbox", { name: "img" }).uncheck();
  await page.getByRole("button", { name: "Share" }).click();
  const expected = await settings(page);
  const link = await page.locator("#share-link").inputValue();
  const snippet = await page.locator("#share-element").inputValue();
  for (const address of [link, shared.site.host(snippet)]) {
    const copy = await shared.open(t, address);
    await settled(copy);
    assert.deepEqual(await settings(copy), expected);
    assert.equal(await copy.locator("img").count(), 0);
  }
});

test("scripts get the names, the original units and the excess loss", async (t) => {
  const page = await shared.app(t, "horizon=100");
  const { fits } = JSON.parse(await readText("tests/data/table_fits.json"));
  const scenario = { model: "data", data: await readText("tests/data/table.csv"), ...fits[0].settings, horizon: 50 };
  const [theory, [exact]] = await page.evaluate(
    (scenario) => Promise.all([StepsizeLab.theory(scenario), StepsizeLab.exact(scenario, { at: [0] })]),
    scenario,
  );
  assert.deepEqual(theory.table.names, ["intercept", "time", "year", "dose", "size"]);
  assert.deepEqual(exact.names, theory.table.names);
  assert.deepEqual(theory.table.notices, ["Left out: “sold”."]);
  fits[0].theta_star.forEach((value, i) => close(theory.theta_star[i] / value, 1));
  fits[2].theta_star.forEach((value, i) => close(theory.table.theta_original[i] / value, 1));
  const prices = scenario.data
    .trim()
    .split("\n")
    .slice(1)
    .map((line) => Number(line.split(",")[4]));
  const lossAtZero = prices.reduce((sum, price) => sum + price ** 2, 0) / prices.length / 2;
  close(exact.rows[0].excess_loss, lossAtZero - fits[0].least_loss);
});

test("rows pasted into the example replace it, and into one's own table are added", async (t) => {
  const page = await shared.app(t, QUICK);
  await paste(page, "x\ty\n1\t2\n2\t5\n4\t6\n", "ControlOrMeta+End");
  await hasRows(page, "3 rows and 2 columns");
  await paste(page, "5\t1\n6\t9\n", "ControlOrMeta+End");
  await page.locator("#field-data").blur();
  await hasRows(page, "5 rows and 2 columns");
});

test("scripts get the logistic loss on request", async (t) => {
  const page = await shared.app(t, "horizon=100");
  const scenario = { model: "data", loss: "logistic", horizon: 10, runs: 2 };
  const [theory, [asked], [plain]] = await page.evaluate(
    (scenario) =>
      Promise.all([
        StepsizeLab.theory(scenario),
        StepsizeLab.simulate(scenario, { at: [0], losses: true }),
        StepsizeLab.simulate(scenario, { at: [0] }),
      ]),
    scenario,
  );
  close(asked.rows[0].excess_loss, Math.LN2 - theory.table.least_loss);
  assert.equal(plain.rows[0].excess_loss, undefined);
});
