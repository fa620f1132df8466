import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFile } from "node:fs/promises";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { ROOT, close, download, plots, points, readText, settings, settled, suite } from "./support.mjs";

const shared = suite();
const numbers = async (page) => (await plots(page)).map(({ series }) => series);

test("the link, frame, element and file all show what the preview did", async (t) => {
  const page = await shared.app(
    t,
    `horizon=2000&rho=0.5&pins=${encodeURIComponent('"></stepsize-lab></script><img src=x>')}`,
  );
  await page.getByRole("button", { name: "Share" }).click();
  for (const name of ["Views with a tab: none", "Controls: none"]) await page.getByRole("button", { name }).click();
  await page.locator("[data-choices=controls] [value=rho]").check();
  for (const plot of ["bias", "variance"]) await page.locator(`[data-choices=plots] [value=${plot}]`).uncheck();
  const preview = page.locator("dialog stepsize-lab");
  await settled(page, "done", "dialog stepsize-lab[plots='iterate,average']");
  await page.waitForTimeout(200);
  const expected = await preview.evaluate((lab) => lab.plots.map(({ series }) => series));
  const [link, iframe, element] = await Promise.all(
    ["link", "iframe", "element"].map((name) => page.locator(`#share-${name}`).inputValue()),
  );
  const file = await download(page, "Download as one HTML file");
  await copyFile(file, `${file}.html`);
  // A course editor that strips scripts leaves the frame alone.
  const framing = await shared.open(t, shared.site.host(`<div style="width: 900px">${iframe}</div>`));
  const frame = await (await framing.getByTitle(/Stepsize Lab: The paper’s experiment/).elementHandle()).contentFrame();
  for (const copy of [
    frame,
    await shared.open(t, link),
    await shared.open(t, shared.site.host(element)),
    await shared.open(t, pathToFileURL(`${file}.html`).href, { offline: true }),
  ]) {
    await settled(copy);
    assert.deepEqual(await numbers(copy), expected);
    assert.deepEqual(
      [
        expected.length,
        await copy.locator(".control:visible").count(),
        await copy.locator(".tabs:visible, img").count(),
      ],
      [2, 1, 0],
    );
  }
  close(await frame.evaluate(() => document.body.offsetHeight), Number(iframe.match(/height="(\d+)"/)[1]), 2);
});

test("attributes are live, and the element fires its events", async (t) => {
  const page = await shared.open(
    t,
    shared.site.host(
      `${shared.site.script}<stepsize-lab model="linear" P="1" A="-2" b="4" horizon="500" view="split"></stepsize-lab>`,
    ),
  );
  await settled(page);
  const after = (name, attribute, value) =>
    page.evaluate(
      ([name, attribute, value]) => {
        const lab = document.querySelector("stepsize-lab");
        lab.setAttribute(attribute, value);
        return new Promise((resolve) => lab.addEventListener(name, ({ detail }) => resolve(detail)));
      },
      [name, attribute, value],
    );
  assert.deepEqual((await after("change", "A", "-4")).A, [-4]);
  assert.equal(points((await after("result", "horizon", "1e3")).plots, "iterate", "variance").at(-1)[0], 3);
  assert.match((await after("invalid", "rho", "<b>")).message, /^rho: “<b>” is not a number/);
  await page.evaluate(() => (document.querySelector("stepsize-lab").scenario = { model: "td", horizon: 100 }));
  await page.evaluate(() => document.body.append(document.querySelector("stepsize-lab")));
  await settled(page);
  assert.deepEqual(await settings(page), { version: 1, model: "td", horizon: 100 });
});

test("the plain HTML example follows its slider", async (t) => {
  const page = await shared.open(t, new URL("examples/plain.html", ROOT).href);
  await settled(page);
  await page.locator("#slider-rho").fill("0.47");
  await settled(page);
  assert.equal(await page.locator("output").innerText(), "0.47");
});

test("the reveal.js example wakes on its slide, and keeps the slider's keys", async (t) => {
  const page = await shared.open(t, `${shared.site.origin}/examples/slides.html`);
  await settled(page, "busy");
  await page.waitForFunction("Reveal.isReady()");
  await page.evaluate("Reveal.slide(2)");
  await settled(page);
  await page.locator("#slider-rho").press("ArrowLeft");
  await settled(page);
  assert.deepEqual(
    [(await settings(page)).rho, await page.evaluate("Reveal.getIndices().h"), (await plots(page)).length],
    [0.59, 2, 2],
  );
});

test("the notebook example survives nbconvert", async (t) => {
  const html = execFileSync(
    "jupyter",
    ["nbconvert", "--execute", "--to", "html", "--template", "basic", "--stdout", "examples/notebook.ipynb"],
    { cwd: ROOT, stdio: "pipe", encoding: "utf8" },
  );
  shared.site.pages.set("/examples/notebook.html", html);
  const page = await shared.open(t, `${shared.site.origin}/examples/notebook.html`);
  const frame = await (await page.locator("iframe").elementHandle()).contentFrame();
  await settled(frame);
  assert.ok((await settings(frame)).model === "td" && points(await plots(frame), "average", "bias").length > 10);
});

test("the snippets in the embedding guide run", async (t) => {
  const snippets = [...(await readText("docs/embedding.md")).matchAll(/```(?:html|\{=html\})\n([^`]*)/g)].map((match) =>
    match[1].replaceAll("https://example.org/lab", `${shared.site.origin}/dist`),
  );
  assert.ok(snippets.length >= 2);
  for (const snippet of snippets) {
    const page = await shared.open(t, shared.site.host(snippet));
    const frame = snippet.includes("<iframe")
      ? await (await page.locator("iframe").elementHandle()).contentFrame()
      : page;
    await settled(frame);
    assert.deepEqual([await frame.locator(".banner p").count(), (await plots(frame)).length > 0], [0, true]);
  }
});

test("the guide's lesson opens", async (t) => {
  const page = await shared.app(
    t,
    `lesson=${encodeURIComponent((await readText("docs/embedding.md")).match(/```json\n([^`]*)/)[1])}`,
  );
  assert.equal(await page.locator(".lesson .option").count(), 2);
});
