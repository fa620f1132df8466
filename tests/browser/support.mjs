// A browser, a static server on this machine, and ways to drive the element.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";
import { after, before } from "node:test";
import { chromium } from "playwright-core";

export const ROOT = new URL("../../", import.meta.url);
export const APP_FILE = new URL("dist/index.html", ROOT).href;
export const readText = (path) => readFile(new URL(path, ROOT), "utf8");

const TYPES = { ".js": "text/javascript", ".css": "text/css" };

/** Serves the checkout, with no CORS headers, and any pages put in `pages` as a body or as [body, headers]. */
export async function serve() {
  const pages = new Map();
  const server = createServer(async (request, response) => {
    const path = new URL(request.url, "http://localhost").pathname;
    const [body, headers] = [pages.get(path) ?? (await readFile(new URL(`.${path}`, ROOT)).catch(() => null))].flat();
    response.writeHead(body === null ? 404 : 200, {
      "content-type": `${TYPES[extname(path)] ?? "text/html"}; charset=utf-8`,
      ...headers,
    });
    response.end(body);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const origin = `http://127.0.0.1:${server.address().port}`;
  const host = (body, headers) => {
    const path = `/host-${pages.size}.html`;
    pages.set(path, [
      `<!doctype html><html lang="en"><title>Host</title><link rel="icon" href="data:,">${body}`,
      headers,
    ]);
    return origin + path;
  };
  return {
    origin,
    app: `${origin}/dist/index.html`,
    script: `<script src="${origin}/dist/stepsize-lab.js"></script>`,
    pages,
    host,
    close: () => server.close().closeAllConnections(),
  };
}

export const launch = () => chromium.launch({ executablePath: process.env.CHROMIUM });

/** Starts a browser and a server for a file's tests. A page fails its test if it throws. */
export function suite() {
  const shared = {
    async open(test, url, options = {}) {
      const context = await shared.browser.newContext({
        viewport: { width: 1366, height: 768 },
        reducedMotion: "reduce",
        ...options,
      });
      const page = await context.newPage();
      const errors = [];
      page.on("pageerror", (error) => errors.push(error.message));
      test.after(async () => {
        await context.close();
        assert.deepEqual(errors, []);
      });
      if (url) await page.goto(url);
      return page;
    },
    /** The app's own page at a fragment, with its results in. */
    async app(test, fragment = "", options = {}) {
      const page = await shared.open(test, `${shared.site.app}#${fragment}`, options);
      await settled(page);
      return page;
    },
  };
  before(async () => ([shared.browser, shared.site] = await Promise.all([launch(), serve()])));
  after(() => Promise.all([shared.browser.close(), shared.site.close()]));
  return shared;
}

export const settled = (page, state = "done", selector = "stepsize-lab") =>
  page.locator(`${selector}[data-state=${state}]`).first().waitFor({ timeout: 120_000, state: "attached" });
export const plots = (page) => page.evaluate(() => document.querySelector("stepsize-lab").plots);
export const settings = (page) => page.evaluate(() => document.querySelector("stepsize-lab").scenario);
export const points = (all, plot, series) =>
  all.find(({ id }) => id === plot).series.find(({ id }) => id === series).points;

export function close(actual, expected, tolerance = 1e-9) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not within ${tolerance} of ${expected}`);
}

export async function type(page, key, text) {
  await page.locator(`#field-${key}`).fill(text);
  await page.locator(`#field-${key}`).blur();
}

export async function download(page, name) {
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name }).last().click()]);
  return file.path();
}

export async function upload(page, name, contents) {
  await page
    .locator("input[type=file]")
    .first()
    .setInputFiles({ name, mimeType: "application/json", buffer: Buffer.from(contents) });
}

/** What axe finds wrong with the page. */
export async function violations(page) {
  await page.evaluate(`if (!window.axe) { ${await readText("node_modules/axe-core/axe.min.js")} }`);
  const { violations } = await page.evaluate(
    "axe.run({ rules: { 'target-size': { enabled: true } }, resultTypes: ['violations'] })",
  );
  return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 150)} ${nodes[0].failureSummary}`);
}
