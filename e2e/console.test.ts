// The chat command, and the dashboard in Chromium inside the real Control UI. Each test goes on from the one before.
//
// CHROMIUM names the browser if it is not on the PATH. SCREENSHOTS names a folder for pictures of the dashboard.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { after, before, describe, type TestContext, test } from "node:test";
import { type Browser, chromium, type FrameLocator, type Locator, type Page } from "playwright-core";
import { assertHides, assertShows } from "./expect.ts";
import { Gateway, lastRequest, until } from "./rig/gateway.ts";
import { FACT, play, QUESTION, RULE } from "./story.ts";

const SESSION = "agent:main:load-tests";
const TAX = `agent:main:dashboard:${"0123456789abcdef".repeat(5)}`;
const TITLE = "Tax return 2026";
/** Dollars for a million tokens. */
const PRICES = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 };
const MARKUP = '<img src="https://example.invalid/x" onerror="document.title=1"><b id="bold">heron</b></a></script>';

function findChromium(): string {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const paths = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) => folders.map((f) => join(f, name)));
  return process.env.CHROMIUM ?? paths.find(existsSync) ?? assert.fail("install Chromium, or set CHROMIUM to its path");
}

interface Summary {
  key: string;
  messages: number;
  requests: number;
  billedDollars: number;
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

  const summaryOf = async (session: string): Promise<Summary> =>
    ((await (await get("sessions.json")).json()) as Summary[]).find(({ key }) => key === session) ??
    assert.fail(`${session} is not listed`);
  const textOf = (selector: string): Promise<string> => tab.locator(selector).innerText();
  const tile = (name: string): Locator => tab.locator(".tiles > div", { hasText: name }).locator("b");

  async function photograph(name: string): Promise<void> {
    if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
  }

  /** Does something that loads another page in the frame, and waits until its script has run. */
  async function navigate(act: () => Promise<void>): Promise<void> {
    // Playwright's own load event can go missing for a sandboxed frame.
    await tab.locator("html").evaluate((html) => html.setAttribute("data-left", ""));
    await act();
    const html = tab.locator("html:not([data-left])");
    await until("the page has loaded", () =>
      html.evaluate(({ ownerDocument }) => ownerDocument.readyState === "complete"),
    );
  }

  const follow = (name: string | RegExp): Promise<void> =>
    navigate(() => tab.getByRole("link", { name, exact: true }).first().click());

  async function openSession(name = SESSION): Promise<void> {
    await follow("Sessions");
    await follow(name);
  }

  async function search(words: string): Promise<void> {
    await tab.getByRole("searchbox").fill(words);
    await navigate(() => tab.getByRole("searchbox").press("Enter"));
  }

  /** Gives the metrics, once Prometheus's own tool has accepted them. */
  async function scrape(): Promise<string> {
    const response = await get("metrics");
    const input = await response.text();
    assert.equal(response.status, 200, input);
    const { status, stderr, error } = spawnSync("promtool", ["check", "metrics"], { input, encoding: "utf8" });
    assert.equal(status, 0, error ? `run \`make promtool\`: ${error}` : stderr);
    return input;
  }

  /** Makes the folder of another agent's store, for as long as a test runs. */
  function storeOf(agent: string, t: TestContext): string {
    const dir = join(gateway.stateDir, `agent-${agent}.store`);
    mkdirSync(join(dir, "sessions"), { recursive: true });
    t.after(() => rmSync(dir, { recursive: true }));
    return dir;
  }

  before(async () => {
    gateway = await Gateway.create("anthropic", 200_000);
    writeFileSync(join(gateway.workspace, "AGENTS.md"), "Keep each answer short.\n".repeat(100));
    const config = JSON.parse(readFileSync(gateway.configFile, "utf8"));
    const [model] = config.models.providers.anthropic.models;
    gateway.configure({ models: { providers: { anthropic: { models: [{ ...model, cost: PRICES }] } } } });
    await gateway.install();
    await gateway.start();
    const { port, auth } = config.gateway;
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

  test("a damaged store is not taken for an empty one", async (t) => {
    const dir = storeOf("damaged", t);
    for (const file of ["catalog.sqlite", "sessions/0.sqlite"]) writeFileSync(join(dir, file), "garbage ".repeat(999));
    await follow("Sessions");
    await photograph("damaged");
    assert.match(await textOf("main"), /^The store of agent "damaged" has 2 damaged files.*What is lost.*What to do/s);
    assert.doesNotMatch(await textOf("main"), /No sessions yet/);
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
    assert.match(status, /Billed:\*\* \$\d.*Estimated saving:\*\* \$\d.*All sessions/s);
    const why = await command(SESSION, `why ${QUESTION}`);
    assert.ok(why.includes(FACT), why);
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
    await search("heron");
    assert.equal(await textOf("#hits mark"), "heron");
    await follow(/heron/);
    assert.ok((await textOf("#text")).includes(MARKUP));
    assert.equal(await tab.locator("img, #bold").count(), 0);
  });

  test("each hit and source says whether the model sees it, and both page both ways", async () => {
    await openSession();
    await search("backlog");
    await photograph("search");
    assert.match(await textOf("#hits li:first-child"), /assistant · \d{4}-\d\d-\d\d \d\d:\d\d/);
    await follow("Next page →");
    assert.match(await textOf("#hits"), /Not seen: the last rebuild/);
    await follow("← Previous page");
    assert.match(await textOf("main"), /Page 1 of 4/);
    await follow(/backlog/);
    assert.match(await textOf("header"), /page 1 of 2\s+(Not seen|Seen whole|Seen in part): /);
    await follow("Next page →");
    await photograph("source");
    await follow("← Previous page");
    assert.match(await textOf("h1"), /page 1 of 2/);
  });

  test("a short session lists its rules at once, and shows what is sent as it is sent", async () => {
    const rules = ["Never file anything without asking me.", "From now on, always answer in German."];
    writeFileSync(join(gateway.workspace, "test.js"), 'for (let i = 1; i < 150; i++) console.log("ok", i, "- sum", i)');
    const long = Array.from({ length: 600 }, (_, i) => `Receipt ${i} is for ${i * 7} euros.`).join("\n\n");
    await gateway.turn(TAX, rules[0] as string, { tool: "exec", args: { command: "node test.js" } }, "Understood.");
    await gateway.client.call("sessions.patch", { key: TAX, label: TITLE });
    await gateway.turn(TAX, "My accountant lives at 12 Quokka Lane.", "Noted.");
    await gateway.turn(TAX, rules[1] as string, "Verstanden.");
    const request = lastRequest(await gateway.turn(TAX, long, "Danke."));
    await until("the last answer is counted", async () => (await summaryOf(TAX)).requests === 5);

    await openSession(TITLE);
    const [, , result = "", ...rest] = await tab.locator("#pack div.quote").allTextContents();
    assert.doesNotMatch(result, /sum 99/, "the result was shrunk");
    assertShows(request, JSON.stringify(result).slice(1, -1));
    assert.deepEqual(rest.slice(-4), [rules[1], "Verstanden.", long, "Danke."]);

    await command(TAX, "pin Amounts are in euros.");
    await openSession(TITLE);
    assert.deepEqual(await tab.locator("#rules .quote").allTextContents(), ["Amounts are in euros.", ...rules]);
    assert.match(await textOf("#rules li:nth-child(2)"), /Rule from #1, .*Seen whole/s);
  });

  test("a loss is not shown as a gain, and all figures agree", async () => {
    await next(TAX); // The pin has this request rebuilt, which does not pay.
    await until("the rebuild is counted", async () => (await summaryOf(TAX)).requests === 6);
    const colour = (figure: Locator): Promise<string> => figure.evaluate((b) => getComputedStyle(b).color);
    await openSession();
    const gain = await colour(tile("Estimated saving"));
    await openSession(TITLE);
    await photograph("loss");
    assert.notEqual(await colour(tile("Estimated loss")), gain);

    const status = await command(TAX, "status");
    assert.ok(status.includes(`**Estimated loss:** ${await tile("Estimated loss").innerText()},`), status);
    assert.ok(status.includes(`the model sees ${await tile("Tokens in view").innerText()} `), status);
    assert.ok((await textOf("#pack h2")).includes(` ${await tile("Tokens in view").innerText()} tokens`));
    const legends = (await tab.locator(".u-legend").allTextContents()).join();
    assert.ok(legends.includes(`compressor${await tile("History cost").innerText()},`), legends);
    const { bill } = (await (await get(`session.json?id=${TAX}`)).json()) as { bill: { rebuilds: object } };
    assert.ok(legends.endsWith(`rebuild×${Object.values(bill.rebuilds).reduce((a, b) => a + b)}`), legends);
  });

  test("the list has titles, bills and their total, sorts, and searches all sessions", async () => {
    await follow("Sessions");
    await photograph("sessions");
    const names = (): Promise<string[]> => tab.locator(".sessions tbody a").allTextContents();
    assert.deepEqual(await names(), [TITLE, SESSION, "agent:main:fresh"]);
    await follow("Billed");
    assert.deepEqual(await names(), [SESSION, TITLE, "agent:main:fresh"]);

    let billed = 0;
    for (const key of [SESSION, TAX, "agent:main:fresh"]) billed += (await summaryOf(key)).billedDollars;
    assert.equal(await tile("Billed").innerText(), `$${billed.toFixed(2)}`);
    assert.match(await textOf(".spans"), new RegExp(`7 days\\s+\\$${billed.toFixed(2)}`));
    assert.match(await textOf("#total"), /in 3 sessions/);

    await search("German");
    assert.match(await textOf("main"), /\b1 message with/);
    assert.deepEqual(await tab.locator("#hits small a").allTextContents(), [TITLE]);
  });

  test("in chat the owner searches, takes out a line and forgets a phrase", async () => {
    assert.match(await command(TAX, "search accountant"), /#5, `user`, \d{4}-.*12 Quokka Lane.*Seen whole/);
    assert.match(await command(TAX, "unpin without asking"), /^Lifted/);
    const [confirm = ""] = /confirm \d+/.exec(await command(TAX, "forget 12 Quokka Lane")) ?? [];
    assert.match(await command(TAX, "search accountant"), /Quokka/, "nothing goes before the second command");
    assert.match(await command(TAX, confirm), /^Forgotten/);
    const request = lastRequest(await gateway.turn(TAX, "Go on.", "Done."));
    assertShows(request, "My accountant lives at");
    for (const gone of ["Quokka", "Never file anything"]) assertHides(request, gone);
    await openSession(TITLE);
    assert.doesNotMatch(await textOf("main"), /Quokka|Never file anything/);
  });

  test("a reset keeps the bill, and explains what is gone", async () => {
    const bills = async (): Promise<string[]> =>
      (await scrape()).split("\n").filter((line) => line.includes("_dollars{") && line.includes(TAX));
    await until("the last answer is counted", async () => (await summaryOf(TAX)).requests === 7);
    const before = await bills();
    assert.equal(before.length, 3);
    await gateway.client.call("sessions.reset", { key: TAX });
    await until("the reset is noticed", async () => (await summaryOf(TAX)).messages === 0);
    assert.deepEqual(await bills(), before);
    await openSession(TITLE);
    await search("accountant");
    await photograph("reset");
    assert.match(await textOf("main"), /Nothing matches.*This chat was reset/s);
  });

  test("one agent's unreadable store leaves the pages and the metrics to the others", async (t) => {
    using catalog = new DatabaseSync(join(storeOf("newer", t), "catalog.sqlite"));
    catalog.exec("PRAGMA user_version = 99");
    await follow("Sessions");
    await photograph("unreadable");
    assert.match(await textOf("[role=alert]"), /"newer" cannot be read.*Nothing was deleted.*Upgrade the plugin/s);
    await follow(SESSION);
    assert.match(await scrape(), /^compressor_troubles 1\n.*load-tests/ms);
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
    await gateway.client.call("sessions.patch", { key: TAX, label: null });
    for (const [name, open] of Object.entries({
      list: () => follow("Sessions"),
      "long-key": () => follow(TAX),
      "long-key-search": () => search("accountant"),
      session: () => openSession(),
      search: () => search("backlog"),
      source: () => follow(/backlog/),
    })) {
      await open();
      await photograph(`phone-${name}`);
      assert.equal(await tab.locator("html").evaluate((html) => html.scrollWidth - html.clientWidth), 0, name);
    }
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

  test("a frozen sidecar is explained, and replaced", async () => {
    const [frozen = assert.fail("no sidecar runs")] = gateway.sidecars();
    process.kill(frozen, "SIGSTOP");
    await follow("Sessions");
    await photograph("frozen");
    assert.match(await textOf("body"), /is not answering.*Nothing that is stored is lost.*restarted by itself/s);
    await follow("Try again");
    await follow(SESSION);
    assert.ok(!gateway.sidecars().includes(frozen));
  });
});
