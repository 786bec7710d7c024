// Plays at the table of `houserules serve`, in Chromium, by tapping.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { binary, browser, folder, here } from "./setup.js";

const PHONE = { viewport: { width: 375, height: 740 }, hasTouch: true };
const OPTION = '.option[aria-disabled="false"]:visible';
const PATIENCE = 120_000;

// Gives its links. Without --json, there is only the host's.
async function serve(t, command, port = "0") {
  const options = { cwd: folder, env: { ...process.env, XDG_STATE_HOME: folder }, stdio: ["ignore", "pipe", "inherit"] };
  const server = spawn(binary, ["serve", ...command.split(" ").filter(Boolean), "--port", port], options);
  const ended = once(server, "exit");
  const kill = () => (server.kill("SIGKILL"), ended);
  t.after(kill);
  for await (const line of createInterface(server.stdout)) {
    if (line.includes("http")) return { kill, ...(line.startsWith("{") ? JSON.parse(line) : { host: line.trim() }) };
  }
  assert.fail("the server has not started");
}

// Each page has a browser of its own. It may not fail, break its policy, leave its server or open a dialogue.
async function open(t, url, settings = {}) {
  const context = await browser.newContext({ ...PHONE, reducedMotion: "reduce", ...settings });
  const trouble = [];
  context.setDefaultTimeout(PATIENCE);
  context.on("weberror", (error) => trouble.push(error.error().message));
  context.on("console", (message) => message.text().includes("net::ERR_") || trouble.push(message.text()));
  context.on("request", (request) => request.url().startsWith(new URL(url).origin) || trouble.push(request.url()));
  context.on("dialog", (dialog) => trouble.push(dialog.message()) && dialog.dismiss());
  t.after(async () => {
    await context.close();
    assert.deepEqual(trouble, []);
  });
  const page = await context.newPage();
  await page.goto(url);
  return page;
}

const shows = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();
const cell = (page, name) => page.locator(".cell", { has: page.locator("title", { hasText: new RegExp(`^${name}(,|$)`) }) }).locator("path");

// Taps the first of `spots` that is on offer, or else a button, until the game is over. Gives how often it tapped the table.
async function playToTheEnd(page, spots) {
  for (let taps = 0; ; ) {
    await page.locator(`${OPTION}, #replay:visible`).first().waitFor();
    if (await page.isVisible("#replay")) return taps;
    const spot = page.locator(spots).first();
    const isOnTheTable = (await spot.count()) > 0;
    taps += isOnTheTable;
    await (isOnTheTable ? spot : page.locator(OPTION).first()).tap();
  }
}

test("connect-four is played against a search by tapping columns, and ends in a replay", async (t) => {
  const { seats } = await serve(t, "connect-four --json --seed 1 --agent search:50");
  const page = await open(t, seats[0].url, { reducedMotion: "no-preference" });
  await page.tap("#hint");
  await shows(page, "#advice", /^Try [a-g]\./);
  await cell(page, "d6").tap();
  await shows(page, "#board-in-words", "d1, disc Player 1");
  assert.ok((await playToTheEnd(page, ".cell.can > path")) >= 3);
  const [result, discs] = [await page.textContent("#question"), await page.locator(".disc").count()];
  assert.match(result, discs % 2 === 1 ? /^You win!$/ : /^Player 2 wins\.$|nobody wins/);
  const [replay] = await Promise.all([page.context().waitForEvent("page"), page.tap("#replay")]);
  await shows(replay, "#caption", "Before play");
  await replay.keyboard.press("End");
  assert.equal(await replay.locator(".cell.seat-0, .cell.seat-1").count(), discs);
});

test("hearts is played in two browsers, each of which sees only its own hand", async (t) => {
  const { seats } = await serve(t, "hearts --json --seed 1 --seat 1 --seat 3 --agent usual --set limit=1");
  const pages = await Promise.all(seats.map(({ url }) => open(t, url)));
  const seen = await Promise.all(pages.map(async (page) => {
    await page.locator("#hand [data-card]").nth(12).waitFor();
    return page.locator("[data-card]").evaluateAll((cards) => cards.map((card) => card.dataset.card));
  }));
  assert.deepEqual([seen[0].length, seen[1].length, new Set(seen.flat()).size], [13, 13, 26]);
  assert.ok((await pages[0].locator(".player .back").count()) >= 3);
  const taps = await Promise.all(pages.map((page) => playToTheEnd(page, "#hand .can")));
  assert.ok(taps.every((count) => count > 8), String(taps));
  assert.equal(await pages[0].textContent(".player.won h3 span"), await pages[1].textContent(".player.won h3 span"));
});

test("werewolf is played in five browsers, by tapping players", async (t) => {
  const { seats } = await serve(t, "werewolf --json --seed 1 --set players=5 --seat 1 --seat 2 --seat 3 --seat 4 --seat 5");
  const pages = await Promise.all(seats.map(({ url }) => open(t, url)));
  const roles = await Promise.all(pages.map((page) => page.locator("#role b").textContent()));
  assert.deepEqual(roles.toSorted(), ["Doctor", "Seer", "Villager", "Villager", "Wolf"]);
  const taps = await Promise.all(pages.map((page) => playToTheEnd(page, ".player.can")));
  assert.ok(taps.every((count) => count > 0));
  await shows(pages[0], `.player:nth-child(${roles.indexOf("Wolf") + 1}) .fact`, "wolf");
});

test("eggy shows the role, how to win and the map, and is played to its end", async (t) => {
  const { seats } = await serve(t, "eggy --json --seed 3 --agent usual");
  const page = await open(t, seats[0].url);
  await page.tap("#role");
  await shows(page, "#sheet", /Whoever knocks you down.*How you winNo bad player is left/);
  await page.tap("#close-sheet");
  assert.deepEqual([await page.locator(".cell").count(), await page.locator(".token").count()], [13, 1]);
  await cell(page, "assembly room.*").tap();
  await shows(page, "#notes", "You are in the assembly room");
  await playToTheEnd(page, ".player.can");
  assert.doesNotMatch(await page.textContent("main"), /evidence of|endings|false|-\d/);
});

test("a move from square to square takes two taps, and the keyboard needs none", async (t) => {
  const { seats } = await serve(t, "chess --json --seat 1 --seat 2");
  const [white, black] = await Promise.all(seats.map(({ url }) => open(t, url)));
  await cell(white, "e2").tap();
  assert.deepEqual((await white.locator(OPTION).allTextContents()).toSorted(), ["e2e3", "e2e4"]);
  await cell(white, "e4").tap();
  await shows(black, "#announcer", "White chooses e2e4");
  await black.getByRole("button", { name: "Hint" }).focus();
  await black.keyboard.press("Tab");
  const move = await black.locator(".option:focus").textContent();
  await black.keyboard.press("Enter");
  await shows(white, "#board-in-words", `${move.slice(2)}, owner Black`);
  await black.locator(".option").first().waitFor({ state: "detached" });
  assert.equal(await black.evaluate(() => document.activeElement.id), "question");
});

test("a page comes back where it was after a reload, and after its server was killed", async (t) => {
  const first = await serve(t, "chutes --json --seed 3");
  const page = await open(t, first.seats[0].url);
  const afterATurn = async () => {
    await page.tap(OPTION);
    await page.waitForSelector(OPTION);
    return page.textContent("#story");
  };
  const story = await afterATurn();
  await page.reload();
  await page.waitForSelector(OPTION);
  assert.equal(await page.textContent("#story"), story);

  await first.kill();
  await page.waitForSelector("#offline");
  await serve(t, `chutes --resume ${first.saved}`, new URL(first.host).port);
  await page.waitForSelector("#offline", { state: "hidden" });
  assert.equal(await page.textContent("#story"), story);
  assert.ok((await afterATurn()).length > story.length);
});

test("the host picks a game, sets it up, seats a friend and takes a move back", async (t) => {
  const host = await open(t, (await serve(t, "")).host);
  await host.tap('[data-game="nim"]');
  await host.selectOption("#seat-2", "a person");
  await host.fill("#param-heaps", "[2, 2]");
  await host.keyboard.press("Tab");
  const [first, second] = await Promise.all([1, 2].map(async (seat) => open(t, await host.getByLabel(`The link for seat ${seat}`).inputValue())));
  await shows(second, "#question", "You have seat 2. Waiting for the host");
  await host.waitForFunction(() => document.querySelector("#seats img").naturalWidth > 0);
  await host.tap("text=Start the game");
  await first.tap('text="2 from heap 1"');
  await shows(second, "#notes", "Heap 1: 0");
  await host.tap("text=Take back a move");
  await shows(second, "#notes", "Heap 1: 2");
});

test("the host sees the mistakes of a saved rule file, and goes on under its new rules", async (t) => {
  const rules = readFileSync(join(here, "../../rules/library/tic-tac-toe.toml"), "utf8");
  const save = (text) => writeFileSync(join(folder, "mine.toml"), text);
  save(rules);
  const links = await serve(t, "mine.toml --json --seat 1 --seat 2");
  const [host, first, second] = await Promise.all([links.host, ...links.seats.map(({ url }) => url)].map((url) => open(t, url)));
  await cell(first, "b2").tap();
  save(rules.replace("s.mark == nobody", "s.mrak == nobody"));
  await shows(host, "#alerts pre", "mrak");
  save(rules.replace("Where do you put", "Whither goes"));
  await host.tap("text=Go on under the new rules");
  await shows(second, "#question", "Whither goes your O?");
  assert.equal(await second.locator(".disc").count(), 1);
});

test("hostile text stays text on every page", async (t) => {
  writeFileSync(join(folder, "hostile.toml"), readFileSync(join(here, "hostile.toml")));
  writeFileSync(join(folder, "cards.toml"), readFileSync(join(here, "hostile-cards.toml")));
  const links = await serve(t, "cards.toml --json --seed 1 --agent usual");
  const [host, page] = await Promise.all([links.host, links.seats[0].url].map((url) => open(t, url)));
  await shows(host, "#title", "</title><script>alert(1)</script>");
  await shows(page, "#question", "<img src=x onerror=alert(1)>?");
  await shows(page, "#hand b", "<img src=x>");
  await shows(page, ".player h3", '"><img src=x> 1');
  await shows(page, ".board text", "</text>");
  await page.tap("#show-rules");
  await shows(page, "#sheet", "<script>alert(2)</script>");
  await page.tap("#close-sheet");
  await playToTheEnd(page, "#hand .can");
  await shows(page, "#story", "</script><img src=x onerror=alert(1)>");
  assert.equal(await page.locator("body img, body script").count(), 0);
  assert.equal(await host.locator('body img:not([src$="/code"]), body script').count(), 0);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width);
});
