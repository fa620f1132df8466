// Hosts in which the script runs late, or not at all.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { download, readText, settings, settled, suite } from "./support.mjs";

const shared = suite();
const ADVICE = /Stepsize Lab.*step sizes.*download the file.*JavaScript.*Firefox \d+/s;

/** The built page, a saved one and the element's snippet. */
async function forms(t) {
  const page = await shared.app(t, "horizon=300");
  await page.getByRole("button", { name: "Share" }).click();
  await settled(page, "done", "dialog stepsize-lab");
  const snippet = await page.locator("#share-element").inputValue();
  const saved = await readFile(await download(page, "Download as one HTML file"), "utf8");
  return { pages: [await readText("dist/index.html"), saved], snippet };
}

function served(html) {
  const path = `/page-${shared.site.pages.size}.html`;
  shared.site.pages.set(path, html);
  return shared.site.origin + path;
}

test("where scripts cannot run, plain text says what this is and what to do", async (t) => {
  const { pages, snippet } = await forms(t);
  for (const [url, advice] of [
    ...pages.map((html) => [served(html), ADVICE]),
    [shared.site.host(snippet), /Stepsize Lab.*step sizes.*scripts allowed/],
  ]) {
    const preview = await shared.open(
      t,
      shared.site.host(`<iframe sandbox="allow-same-origin" src="${url}"></iframe>`),
    );
    assert.match(await preview.frameLocator("iframe").locator("body").innerText(), advice);
    const scriptless = await shared.open(t, url, { javaScriptEnabled: false });
    assert.match(await scriptless.locator("body").innerText(), advice);
    const usual = await shared.open(t, url);
    await settled(usual);
    assert.doesNotMatch(await usual.locator("body").innerText(), advice);
  }
});

test("a browser too old to parse the script shows that text, but only once the page has loaded", async (t) => {
  for (const html of (await forms(t)).pages) {
    const unparsable = html.replace("function stepsizeLab() {", "function stepsizeLab() { @future ");
    const whileLoading = "<script>onerror = () => true; window.shown = document.body.innerText</script>";
    const page = await shared.open(t, served(unparsable.replace("</stepsize-lab>", `$&${whileLoading}`)));
    assert.equal((await page.evaluate("window.shown")).trim(), "");
    assert.match(await page.locator("body").innerText(), ADVICE);
  }
});

test("a scenario assigned before a deferred script has run takes effect, and so do later ones", async (t) => {
  const page = await shared.open(
    t,
    shared.site.host(`${shared.site.script.replace("<script", "<script defer")}<stepsize-lab rho="0.9"></stepsize-lab>
      <script>
        document.querySelector("stepsize-lab").scenario = { rho: 0.3, horizon: 300 };
        window.detached = Object.assign(document.createElement("stepsize-lab"), { scenario: { rho: 0.2, horizon: 300 } });
      </script>`),
  );
  await settled(page);
  assert.equal(await page.locator("#field-rho").inputValue(), "0.3");
  await page.evaluate(() => (document.querySelector("stepsize-lab").scenario = { rho: 0.4, horizon: 300 }));
  assert.equal(await page.locator("#field-rho").inputValue(), "0.4");
  await page.evaluate(() => document.querySelector("stepsize-lab").replaceWith(window.detached));
  await settled(page);
  assert.equal((await settings(page)).rho, 0.2);
});
