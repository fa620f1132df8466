// The ways in which embedded tools fail in courses.
import assert from "node:assert/strict";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { APP_FILE, close, plots, points, readText, settings, settled, suite } from "./support.mjs";

const shared = suite();
const SMALL = 'horizon="2000" runs="50"';
const inner = async (page) => (await page.locator("iframe").elementHandle()).contentFrame();
const finalRun = async (page) => points(await plots(page), "average", "runs").at(-1)[1];

async function sandboxes() {
  const source = (await readText("dist/index.html"))
    .replace("<stepsize-lab page>", `<stepsize-lab page ${SMALL}>`)
    .replaceAll("&", "&amp;")
    .replaceAll('"', "&quot;");
  return [`src="${shared.site.app}#horizon=2000"`, `srcdoc="${source}"`].map((content) =>
    shared.site.host(`<iframe sandbox="allow-scripts" ${content} width="1100" height="700"></iframe>`),
  );
}

test("from disk, offline, a run finishes with no request but the file", async (t) => {
  const [page, requests] = [await shared.open(t, null, { offline: true }), []];
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(APP_FILE);
  await settled(page);
  assert.ok(Number.isFinite(await finalRun(page)) && page.workers().length > 0);
  assert.deepEqual(
    requests.filter((url) => !/^(blob|data):/.test(url)),
    [APP_FILE],
  );
});

test("in a sandbox, by src or srcdoc, a run finishes and its data can be selected", async (t) => {
  for (const url of await sandboxes()) {
    const frame = await inner(await shared.open(t, url));
    await settled(frame);
    await frame.locator("#slider-rho").fill("0.5");
    await settled(frame);
    await frame
      .getByRole("button", { name: /Data and export/ })
      .last()
      .click();
    await frame.getByRole("button", { name: "Copy: The CSV as text" }).click();
    await frame.getByText(/Selected: copy it|Copied/).waitFor();
    assert.ok(
      (
        await frame
          .locator("#csv-text")
          .evaluate((field) => field.value.slice(field.selectionStart, field.selectionEnd))
      ).includes(String(await finalRun(frame))),
    );
  }
});

test("Firefox too runs from disk and in a sandbox", async (t) => {
  const firefox = await puppeteer.launch({ browser: "firefox", executablePath: process.env.FIREFOX });
  t.after(() => firefox.close());
  const report = `<script>document.querySelector("stepsize-lab").addEventListener("result", async ({ detail, target }) => {
    target.shadowRoot.querySelector("[data-plot=average] .export").click();
    const { value } = target.shadowRoot.getElementById("csv-text");
    top.postMessage({ value, last: detail.plots[3].series.at(-1).points.at(-1)[1] }, "*");
  })</script>`;
  const source =
    (await readText("dist/index.html")).replace("<stepsize-lab page>", `<stepsize-lab page ${SMALL}>`) + report;
  shared.site.pages.set("/reporting.html", source);
  const expected = await finalRun(await shared.app(t, "horizon=2000&runs=50"));
  const page = await firefox.newPage();
  await page.goto(`${APP_FILE}#horizon=2000&runs=50`);
  await page.waitForSelector("[data-state=done]");
  assert.equal(await finalRun(page), expected);
  for (const content of [
    'src="/reporting.html"',
    `srcdoc="${source.replaceAll("&", "&amp;").replaceAll('"', "&quot;")}"`,
  ]) {
    await page.goto(
      shared.site.host(
        `<script>onmessage = ({ data }) => data.value && (window.reported = data)</script><iframe sandbox="allow-scripts" ${content} width="700" height="500"></iframe>`,
      ),
    );
    const { value, last } = await (await page.waitForFunction("window.reported")).jsonValue();
    assert.ok(last === expected && value.includes(String(expected)));
  }
});

test("on a sub-path, with or without the slash, no request fails", async (t) => {
  for (const path of ["/course/lab", "/course/lab/"]) {
    shared.site.pages.set(path, await readText("dist/index.html"));
    const [page, requests] = [await shared.open(t), []];
    page.on("request", (request) => request.url().startsWith("http") && requests.push(request.url()));
    await page.goto(`${shared.site.origin}${path}#horizon=2000`);
    await settled(page);
    assert.deepEqual(requests, [shared.site.origin + path]);
  }
});

test("a policy that forbids workers gives the same numbers; one that forbids wasm, a message", async (t) => {
  const under = (policy) =>
    shared.open(
      t,
      shared.site.host(`${shared.site.script}<stepsize-lab ${SMALL}></stepsize-lab>`, {
        "content-security-policy": `default-src 'none'; img-src data:; script-src 'self' ${policy}`,
      }),
    );
  const [free, limited, barred] = [
    await under("'wasm-unsafe-eval'; worker-src blob:"),
    await under("'wasm-unsafe-eval'; worker-src 'none'"),
    await under(""),
  ];
  await Promise.all([settled(free), settled(limited), settled(barred, "failed")]);
  assert.deepEqual(
    (await plots(limited)).map(({ series }) => series),
    (await plots(free)).map(({ series }) => series),
  );
  assert.deepEqual([free.workers().length > 0, limited.workers().length], [true, 0]);
  assert.match(await barred.getByRole("alert").innerText(), /wasm-unsafe-eval/);
});

test("while hidden it computes nothing, and when shown its plots are full size", async (t) => {
  const page = await shared.open(
    t,
    shared.site.host(`${shared.site.script}<div hidden><stepsize-lab ${SMALL}></stepsize-lab></div>`),
  );
  await settled(page, "busy");
  await page.waitForTimeout(500);
  assert.equal(page.workers().length, 0);
  await page.evaluate(() => (document.querySelector("div").hidden = false));
  await settled(page);
  assert.ok(
    await page
      .locator(".stage canvas")
      .first()
      .evaluate((canvas) => canvas.width > 400 && canvas.width === canvas.clientWidth),
  );
});

test("on a scaled slide the read-out matches the pointer", async (t) => {
  for (const scale of [0.5, 1.5]) {
    const page = await shared.open(
      t,
      shared.site.host(
        `${shared.site.script}<stepsize-lab ${SMALL} controls="none" plots="bias,variance" style="width: 800px; transform: scale(${scale}); transform-origin: 0 0"></stepsize-lab>`,
      ),
    );
    await settled(page);
    const [stage, read] = [await page.locator(".stage").first().boundingBox(), []];
    for (const share of [0.35, 0.8]) {
      await page.mouse.move(stage.x + share * stage.width, stage.y + stage.height / 2);
      close((await page.locator(".rule").first().boundingBox()).x, stage.x + share * stage.width, 0.01 * stage.width);
      read.push(Number((await page.locator(".readout strong").first().innerText()).split(": ")[1]));
    }
    assert.ok(read[0] > 0.15 && read[0] < 0.35 && read[1] > 0.7 && read[1] < 0.9, String(read));
  }
});

test("below the fold it takes no focus and does not scroll the page", async (t) => {
  const page = await shared.open(
    t,
    shared.site.host(
      `${shared.site.script}<input autofocus><div style="height: 3000px"></div><stepsize-lab lesson="averaging"></stepsize-lab><iframe src="${shared.site.app}#horizon=2000"></iframe>`,
    ),
  );
  await Promise.all([settled(page), settled(await inner(page))]);
  assert.deepEqual(await page.evaluate(() => [scrollY, document.activeElement.localName]), [0, "input"]);
});

test("a 320×400 frame scrolls one way only, and its parent is told the height", async (t) => {
  const page = await shared.open(
    t,
    shared.site.host(
      `<script>onmessage = ({ data }) => (window.told = data)</script><iframe src="${shared.site.app}#horizon=2000" width="320" height="400"></iframe>`,
    ),
  );
  const frame = await inner(page);
  await settled(frame);
  await frame.locator("#slider-rho").fill("0.5");
  await settled(frame);
  const { width, height, scrollers } = await frame.evaluate(() => ({
    width: document.documentElement.scrollWidth,
    height: document.documentElement.scrollHeight,
    scrollers: [...document.querySelector("stepsize-lab").shadowRoot.querySelectorAll("*")].filter(
      (part) => part.checkVisibility() && /auto|scroll/.test(getComputedStyle(part).overflowY),
    ).length,
  }));
  assert.deepEqual([width, scrollers], [320, 0]);
  await page.waitForFunction(
    (height) => window.told.subject === "lti.frameResize" && Math.abs(window.told.height - height) <= 1,
    height,
  );
});

test("a finger swiping over a plot scrolls the page", async (t) => {
  const page = await shared.app(t, "horizon=2000&controls=none&parts=none", {
    viewport: { width: 390, height: 700 },
    hasTouch: true,
    isMobile: true,
  });
  const [{ x, y, height }, session] = [
    await page.locator(".stage").first().boundingBox(),
    await page.context().newCDPSession(page),
  ];
  for (let step = 0; step <= 10; step++) {
    await session.send("Input.dispatchTouchEvent", {
      type: step ? "touchMove" : "touchStart",
      touchPoints: [{ x: x + 150, y: y + height - 20 - 18 * step }],
    });
  }
  await page.waitForFunction(() => scrollY > 100);
});

test("300 slider moves write the history a few times, and the last link is right", async (t) => {
  const page = await shared.app(t, "horizon=2000&view=model");
  const writes = await page.evaluate(async () => {
    const [slider, write, writes] = [
      document.querySelector("stepsize-lab").shadowRoot.getElementById("slider-rho"),
      history.replaceState,
      [],
    ];
    history.replaceState = (...given) => write.apply(history, given, writes.push(given[2]));
    for (let move = 1; move <= 300; move++) {
      slider.value = (move % 89) / 100;
      slider.dispatchEvent(new Event("input", { bubbles: true }));
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
    return writes.length;
  });
  await page.waitForURL(/#rho=0.33&/);
  assert.ok(writes < 30, String(writes));
});

test("when the zoom changes the canvas is redrawn sharp", async (t) => {
  const page = await shared.app(t, "horizon=2000");
  await (
    await page.context().newCDPSession(page)
  ).send("Emulation.setDeviceMetricsOverride", { width: 683, height: 384, deviceScaleFactor: 2, mobile: false });
  await page.waitForFunction(() => {
    const canvas = document.querySelector("stepsize-lab").shadowRoot.querySelector(".stage canvas");
    return devicePixelRatio === 2 && Math.abs(canvas.width - 2 * canvas.clientWidth) <= 1;
  });
});

test("ten elements under aggressive CSS share one pool and nothing else, and one leaves no trace", async (t) => {
  const style =
    "<style>* { font: 40px/3 serif !important; color: red !important; letter-spacing: 5px; text-transform: uppercase } canvas, button, div { display: none }</style>";
  const elements = Array.from(
    { length: 10 },
    (_, k) => `<stepsize-lab id="lab${k}" class="x" ${SMALL} view="split" rho="${(k + 1) / 10}"></stepsize-lab>`,
  );
  const url = shared.site.host(style + shared.site.script + shared.site.script + elements.join(""));
  const page = await shared.open(t, url);
  await page.waitForFunction(() => document.querySelectorAll("[data-state=done]").length === 10);
  assert.deepEqual(
    await page
      .locator(".plot h2")
      .first()
      .evaluate((title) => ["fontSize", "letterSpacing", "textTransform"].map((name) => getComputedStyle(title)[name])),
    ["14px", "normal", "none"],
  );
  await page.locator("#lab0 #slider-rho").fill("0.77");
  await settled(page, "done", "#lab0");
  assert.deepEqual(
    await page.evaluate(() =>
      [...document.querySelectorAll("stepsize-lab")].slice(0, 3).map((lab) => lab.scenario.rho),
    ),
    [0.77, 0.2, 0.3],
  );
  await page.evaluate(() => {
    window.removed = new WeakRef(document.getElementById("lab3"));
    window.removed.deref().setAttribute("horizon", "1e9");
    setTimeout(() => window.removed.deref().remove(), 100);
  });
  await page.waitForTimeout(600);
  await page.requestGC();
  assert.ok(await page.evaluate(() => window.removed.deref() === undefined));
  assert.ok(page.workers().length <= (await page.evaluate(() => navigator.hardwareConcurrency)));
  assert.equal(page.url(), url);
});

test("a host's own query brings no error, leaves the settings alone, and stays in the address", async (t) => {
  const source = await readText("dist/index.html");
  shared.site.pages.set("/saved.html", source.replace("<stepsize-lab page>", `<stepsize-lab page ${SMALL} a="0.3">`));
  for (const query of ["?embed=1", "?download=1&inline=1", "?id=7&x=a%20b+c&p&gamma=high&version=5&sesskey=%FF"]) {
    const page = await shared.open(t, `${shared.site.origin}/saved.html${query}#rho=0.4`);
    await settled(page);
    assert.deepEqual(await settings(page), { version: 1, rho: 0.4, horizon: 2000, runs: 50, a: 0.3 });
    await page.locator("#field-model").selectOption("td");
    await page.waitForURL(/model=td/);
    assert.equal(new URL(page.url()).search, query);
    const copy = await shared.open(t, page.url());
    await copy.locator("#field-gamma").waitFor();
    assert.deepEqual(await settings(copy), await settings(page));
    for (const shown of [page, copy]) assert.equal(await shown.locator(".banner p, .message:not(:empty)").count(), 0);
  }
});

test("the element has a width wherever its parent fits its content, and never overflows a phone", async (t) => {
  const lab = '<stepsize-lab horizon="100" runs="5" plots="average" controls="rho"></stepsize-lab>';
  const prose = `<p>${"Some words. ".repeat(300)}</p>`;
  const layouts = [
    ["display: flex", lab],
    ["display: flex", `<div>${lab}</div>`],
    ["display: flex; flex-wrap: wrap", lab + prose],
    ["display: flex; flex-direction: column; align-items: center", lab],
    ["display: grid; place-items: center", lab],
    ["display: grid; grid-template-columns: auto; justify-content: start", lab],
    ["display: inline-block", lab],
    ["float: left", lab],
    ["display: table; margin: auto", lab],
    ["width: fit-content; margin: auto", lab],
  ];
  const body = layouts.map(([style, content]) => `<div style="clear: both; ${style}">${content}</div>`).join("");
  const page = await shared.open(t, shared.site.host(shared.site.script + body));
  for (const [window, expected] of [
    [1366, 900],
    [360, 344],
  ]) {
    await page.setViewportSize({ width: window, height: 700 });
    await page.waitForFunction(
      (count) => document.querySelectorAll("[data-state=done]").length === count,
      layouts.length,
    );
    const widths = await page.locator(".app").evaluateAll((apps) => apps.map((app) => app.offsetWidth));
    assert.deepEqual(widths, Array(layouts.length).fill(expected));
  }
});
