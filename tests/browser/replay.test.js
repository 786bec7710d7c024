// Opens the pages that `--html` writes, in Chromium.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { binary, browser, folder, here } from "./setup.js";

// Gives `look` the page that the command writes, and what it prints. The page may not fail, fetch or open a dialogue.
async function withPage(command, look, width = 1280) {
  const file = join(folder, "page.html");
  const output = execFileSync(binary, [...command.split(" "), "--html", file, "--force"], { cwd: here, encoding: "utf8" });
  const page = await browser.newPage({ viewport: { width, height: 800 }, reducedMotion: "reduce", offline: true });
  const [url, trouble] = [pathToFileURL(file).href, []];
  page.on("pageerror", (error) => trouble.push(error.message));
  page.on("console", (message) => trouble.push(message.text()));
  page.on("request", (request) => request.url() === url || trouble.push(request.url()));
  page.on("dialog", (dialog) => trouble.push(dialog.message()) && dialog.dismiss());
  await page.goto(url);
  await look(page, output);
  assert.deepEqual(trouble, []);
  await page.close();
}

// The name of the square that is on the screen under a seat's token.
function squareUnder(page, seat) {
  return page.locator(".token").nth(seat - 1).evaluate((token) => {
    const box = token.getBoundingClientRect();
    const under = document.elementsFromPoint(box.x + box.width / 2, box.y + box.height / 2);
    return under.map((element) => element.closest(".cell")).find(Boolean).querySelector(".label").textContent;
  });
}

test("each arrow key takes one step, and the token stands where the story says", () =>
  withPage("run chutes --random --seed 3", async (page) => {
    const first = await page.innerHTML("#state");
    await page.focus("#slider");
    for (let step = 1; step <= 12; step++) {
      await page.keyboard.press("ArrowRight");
      assert.equal(await page.inputValue("#slider"), String(step));
      const [, seat, square] = (await page.textContent(".now p:last-child")).match(/^Player (\d).* (\d+)$/);
      assert.equal(await squareUnder(page, seat), square);
      assert.match(await page.textContent(".player.acts"), new RegExp(`Player ${seat}square ${square}$`));
    }
    for (let step = 0; step < 13; step++) await page.keyboard.press("ArrowLeft");
    assert.equal(await squareUnder(page, 1), "0");
    assert.equal((await page.innerHTML("#state")).replaceAll(' class=""', ""), first.replaceAll(' class=""', ""));
  }));

test("the slider's end has the result, and its start undoes it", () =>
  withPage("run estates --random --seed 3", async (page, output) => {
    const [, seat, cash, estates] = output.match(/Player (\d): Cash=(\d+), Estates=(\d+)/);
    await page.fill("#slider", await page.getAttribute("#slider", "max"));
    assert.match(await page.textContent(".player.won"), new RegExp(`Player ${seat}wins.*cash ${cash}$`));
    assert.equal(await page.locator(`.cell.owned.seat-${seat - 1}`).count(), Number(estates));
    assert.equal(await page.locator(".player.out").count(), 3);
    await page.fill("#slider", "0");
    assert.equal(await page.locator(".cell.owned, .player.out, .player.won").count(), 0);
  }));

test("the buttons and the story lead to their moments", () =>
  withPage("run pig --random --seed 3", async (page) => {
    await page.locator(".passage").nth(4).click();
    await page.click("#forward");
    await page.click("#back");
    await page.click("#back");
    assert.equal(await page.inputValue("#slider"), "3");
    await page.click("#play");
    await page.locator(".passage:nth-of-type(n + 6).now").waitFor();
    await page.keyboard.press("End");
    assert.deepEqual([await page.textContent("#caption"), await page.textContent("#play")], ["The end", "Play"]);
  }));

test("hostile names are shown as they are", () =>
  withPage("run hostile.toml", async (page) => {
    await page.keyboard.press("ArrowRight");
    await page.locator(".cell > path").last().hover();
    assert.equal(await page.title(), "</title><script>alert(1)</script>: a game");
    assert.equal(await page.textContent(".acts h3 span"), '"><img src=x> 1');
    assert.match(await page.textContent(".acts p"), /motto <\/script><img src=x onerror=alert\(1\)>/);
    assert.equal(await page.textContent("#hint"), "]]> &amp; ' \" (<img src=x>), sign <!--<script>");
    assert.equal(await page.locator("img").count(), 0);
  }));

for (const game of ["chutes", "estates", "eggy"]) {
  for (const command of [`run ${game} --random`, `simulate ${game} --games 20`]) {
    test(`the page of ${command} fits a phone`, () =>
      withPage(command, async (page) => {
        const { x, width } = await page.locator(".board").boundingBox();
        assert.ok(width > 300 && x + width <= 375);
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375);
      }, 375));
  }
}
