// The chat command, and the dashboard in Chromium inside the real Control UI. Each test goes on from the one before.
//
// CHROMIUM names the browser if it is not on the PATH. SCREENSHOTS names a folder for pictures of the dashboard.
import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, before, describe, test } from "node:test";
import { type Browser, chromium, type FrameLocator, type Page } from "playwright-core";
import { Gateway, lastRequest } from "./rig/gateway.ts";
import { FACT, play, QUESTION, RULE } from "./story.ts";

const SESSION = "agent:main:load-tests";
const MARKUP = '<img src="https://example.invalid/x" onerror="document.title=1"><b id="bold">heron</b></a></script>';

function findChromium(): string {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const paths = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) => folders.map((f) => join(f, name)));
  return process.env.CHROMIUM ?? paths.find(existsSync) ?? assert.fail("install Chromium, or set CHROMIUM to its path");
}

describe("the console", () => {
  let gateway: Gateway;
  let browser: Browser;
  let page: Page;
  let tab: FrameLocator;
  let origin: string;
  let token: string;
  /** What the dashboard's frame asked for or complained of, and should not have. */
  const strays: string[] = [];

  const get = (path: string, init: RequestInit = {}): Promise<Response> =>
    fetch(`${origin}/plugins/compressor/${path}`, { headers: { Authorization: `Bearer ${token}` }, ...init });
  const command = (session: string, args: string): Promise<string> =>
    gateway.client.send(session, `/compressor ${args}`);
  const next = async (session: string): Promise<string> =>
    JSON.stringify(lastRequest(await gateway.turn(session, "Go on.", "Done.")));

  async function photograph(name: string): Promise<void> {
    if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
  }

  async function openSession(): Promise<void> {
    await tab.getByRole("link", { name: "Sessions" }).click();
    await tab.getByRole("link", { name: SESSION }).waitFor();
    await photograph(`sessions-${page.viewportSize()?.width}`);
    await tab.getByRole("link", { name: SESSION }).click();
    await tab.locator("canvas").nth(1).waitFor();
  }

  before(async () => {
    gateway = await Gateway.create("anthropic", 200_000);
    writeFileSync(join(gateway.workspace, "AGENTS.md"), "Keep each answer short.\n".repeat(100));
    await gateway.install();
    await gateway.start();
    const { port, auth } = JSON.parse(readFileSync(gateway.configFile, "utf8")).gateway;
    origin = `http://127.0.0.1:${port}`;
    token = auth.token;
    browser = await chromium.launch({ executablePath: findChromium() });
    page = await browser.newPage({ viewport: { width: 1400, height: 1100 } });
    page.setDefaultTimeout(45_000);
    page.on("request", (request) => {
      if (request.frame().url().includes("/plugins/compressor/") && !request.url().startsWith(origin))
        strays.push(request.url());
    });
    page.on("console", (message) => {
      if (message.type() === "error" && message.location().url.includes("/plugins/compressor/"))
        strays.push(message.text());
    });
    tab = page.frameLocator('iframe[title="Compressor"]');
  });

  after(async () => {
    await browser?.close();
    await gateway.close();
  });

  test("the route answers 401 without the token, and only reads with it", async () => {
    for (const path of ["", "sessions.json", "metrics"]) {
      assert.equal((await get(path, { headers: {} })).status, 401, path);
      assert.equal((await get(path)).status, 200, path);
    }
    assert.equal((await get("", { method: "POST" })).status, 405);
  });

  test("the tab opens in the Control UI, and says what to do while it is empty", async () => {
    await page.goto(`${origin}/compressor#token=${token}`);
    await tab.getByRole("heading", { name: "No sessions yet" }).waitFor();
    await photograph("empty");
  });

  test("a pin reaches the first request of an empty session, and an unpin the next", async () => {
    const session = "agent:main:fresh";
    const pinned = /Pinned: \\"Answer in German\.\\"/;
    assert.match(await command(session, "pin Answer in German."), /^Pinned/);
    const first = await next(session);
    assert.match(first, pinned);
    assert.match(first, /<name>compressor<\/name>/, "the skill is offered");
    assert.match(await command(session, "unpin German"), /^Unpinned/);
    assert.doesNotMatch(await next(session), pinned);
  });

  test("status, why and pin answer in a long session", async () => {
    await play(gateway, SESSION, 24);
    await gateway.turn(SESSION, `Never paste ${MARKUP} into a page.`, "Understood.");
    await gateway.turn(SESSION, QUESTION, "On port 6543.");
    const status = await command(SESSION, "status");
    for (const layer of ["system prompt", "workspace files", "skills", "tool schemas", "checkpoint"]) {
      assert.match(status, new RegExp(`${layer}: [1-9]`));
    }
    const why = await command(SESSION, "why");
    assert.match(why, /^The model sees [\d,]+ tokens of history/);
    assert.match(await command(SESSION, "pin Round timings to whole seconds."), /^Pinned/);
    assert.match(await next(SESSION), /(Rule|Pinned): \\"Round timings to whole seconds\.\\"/);
  });

  test("markup in a message stays text, and a line of the pack opens its source", async () => {
    await openSession();
    assert.ok((await tab.locator("#pack").innerText()).includes("<img src="));
    assert.equal(await tab.locator("img, #bold").count(), 0);
    await tab.locator("#pack").getByRole("link", { name: RULE }).first().press("Enter");
    await tab.getByRole("heading", { name: /^#1 user/ }).waitFor();
    assert.ok((await tab.locator("main").innerText()).includes(FACT));
  });

  test("search works in the sandbox, by keyboard", async () => {
    await openSession();
    await tab.getByRole("searchbox").fill("heron");
    await tab.getByRole("searchbox").press("Enter");
    await tab.getByRole("heading", { name: "Search" }).waitFor();
    await photograph("search");
    await tab.getByRole("link", { name: /heron/ }).first().click();
    await tab.getByRole("heading", { name: /^#\d+ user/ }).waitFor();
    assert.ok((await tab.locator("main").innerText()).includes(MARKUP));
    assert.equal(await tab.locator("img, #bold").count(), 0);
  });

  test("doctor finds no fault", async () => {
    await tab.getByRole("link", { name: "Doctor" }).click();
    await tab.locator(".findings").waitFor();
    await photograph("doctor");
    assert.equal(await tab.getByRole("heading").innerText(), "No faults", await tab.locator("main").innerText());
  });

  test("it follows the theme, fits a phone, and asks nothing of the outside", async () => {
    await openSession();
    for (const colorScheme of ["dark", "light"] as const) {
      await page.emulateMedia({ colorScheme });
      await tab.locator(`html[style*="${colorScheme}"]`).waitFor();
      await photograph(colorScheme);
    }
    await page.setViewportSize({ width: 375, height: 1500 });
    await openSession();
    await photograph("phone");
    assert.equal(await tab.locator("html").evaluate((html) => html.scrollWidth - html.clientWidth), 0);
    assert.deepEqual(strays, []);
  });

  test("an incognito session is in neither the list nor the metrics", async () => {
    const { key } = await gateway.client.call<{ key: string }>("sessions.create", { agentId: "main", incognito: true });
    await gateway.turn(key, "This is private.", "Understood.");
    assert.match(await command(key, "status"), /History/);
    for (const path of ["sessions.json", "metrics"]) {
      const text = await (await get(path)).text();
      assert.ok(text.includes(SESSION) && !text.includes(key), text);
    }
    assert.equal((await get(`session.json?id=${key}`)).status, 404);
  });
});
