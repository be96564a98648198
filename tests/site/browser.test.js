// The site in Chromium. test_browser.py hosts it and says where, in the SITE_* variables.
// With SITE_SCREENSHOTS=DIR, each page is also saved there at both widths and in both themes.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";

import axe from "axe-core";
import { chromium } from "playwright-core";

const { SITE_STATIC, SITE_LIVE, SITE_DAY_ONE, SITE_UPDATES } = process.env;
const { SITE_CREDITS, SITE_MARKUP, SITE_RUN, SITE_RUN_ID, SITE_SCREENSHOTS } = process.env;
const DESKTOP = { width: 1280, height: 900 };
const PHONE = { width: 360, height: 740 };

const browser = await chromium.launch({
  executablePath:
    process.env.CHROMIUM ??
    process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium")).find(existsSync),
  args: ["--disable-gpu", "--disable-quic"],
});
after(() => browser.close());

/** A page on which any error, failed request or request outside `base` fails the test. */
async function open(t, base, options = {}) {
  const context = await browser.newContext({ viewport: DESKTOP, ...options });
  const page = await context.newPage();
  const faults = [];

  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  page.on("request", (request) => request.url().startsWith(base) || faults.push(request.url()));
  page.on("response", (response) => response.status() < 400 || faults.push(response.url()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(`${base}index.html`);
  return { page, faults };
}

async function follow(page, selector, heading) {
  await Promise.all([page.waitForEvent("load"), page.locator(selector).first().click()]);
  assert.match(await page.locator("h1").textContent(), heading);
}

/** Clicks through one page of each kind, and calls `visit` on each. */
async function tour(page, visit) {
  await visit("front");
  await follow(page, "#chips a:text-is('M4 Pro')", /^M4 Pro$/);
  await visit("chip");
  await follow(page, "#runs tr:has(td:text-is('counts')) th a", /^M4 Pro on macOS/);
  await visit("run");
  await follow(page, "header a:text-is('macOS')", /macOS updates/);
  await visit("macos");
  await follow(page, "nav[aria-label=From] a:text-is('26.4')", /26\.4 to 27\.2\.1/);
  await visit("comparison");
  await follow(page, "nav[aria-label=To] a:text-is('27.0.1')", /26\.4 to 27\.0\.1/);
  await follow(page, "header a:text-is('Runs')", /^Runs$/);
  await follow(page, "nav[aria-label=Pages] a:text-is('2')", /^Runs$/);
  await visit("runs");
  await follow(page, "header a:text-is('Data and method')", /^Data and method$/);
  await visit("method");
  await follow(page, "#set-aside a", /^Set aside$/);
  await visit("set-aside");
  await follow(page, "header a:text-is('Data and method')", /^Data and method$/);
  await follow(page, "#set-aside a:has-text('moderation')", /moderation log$/);
  await visit("moderation");
}

async function tourUpdates(page, visit) {
  await visit("updates-front");
  await follow(page, "header a:text-is('macOS')", /macOS updates/);
  await visit("updates-macos");
  await follow(page, ".tile a:has-text('✓ regressed')", /^M4 Pro$/);
  await visit("updates-chip");
  await follow(page, "header a:text-is('macOS')", /macOS updates/);
  await follow(page, "nav[aria-label=To] a:text-is('27.2.1')", /beta 26C5047e to 27\.2\.1/);
  await visit("updates-comparison");
}

async function tourDayOne(page, visit) {
  await visit("day-one-front");
  await follow(page, "#chips a:text-is('M3 Ultra')", /^M3 Ultra$/);
  await visit("day-one-chip");
  await follow(page, "header a:text-is('macOS')", /macOS updates/);
  await visit("day-one-macos");
}

async function checkAccess(page, name) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() =>
    window.axe.run({ preload: false, resultTypes: ["violations"] }),
  );
  const found = violations.map(({ id, nodes }) => `${name}: ${id}: ${nodes[0].html}`);
  assert.deepEqual(found, []);
  const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  assert.ok(overflow <= 0, `${name} scrolls sideways`);
  if (page.viewportSize().width === PHONE.width) await checkPhone(page, name);
}

/** Every cell of a table shows without scrolling. Of the matrix, the newest macOS does. */
async function checkPhone(page, name) {
  const cut = await page.$$eval(".data tbody tr > *, .matrix tr > :nth-child(2)", (cells) =>
    cells
      .filter((cell) => {
        const box = cell.closest(".scroll").getBoundingClientRect();
        return cell.getBoundingClientRect().right > box.right;
      })
      .map((cell) => cell.outerHTML),
  );
  assert.deepEqual(cut, [], name);
}

async function checkLinks(page, base, checked) {
  for (const link of await page.$$eval("[href]", (all) => all.map((element) => element.href))) {
    if (checked.has(link) || SITE_CREDITS.includes(link)) continue;
    checked.add(link);
    assert.ok(link.startsWith(base), link);
    assert.equal((await page.request.get(link)).status(), 200, link);
  }
}

const hosts = [
  ["static, under a prefix, on a light desktop", SITE_STATIC, { colorScheme: "light" }],
  ["live, on a dark phone", SITE_LIVE, { colorScheme: "dark", viewport: PHONE }],
];
for (const [name, base, options] of hosts) {
  test(name, async (t) => {
    const { page } = await open(t, base, options);
    const checked = new Set();
    await tour(page, async (kind) => {
      await checkAccess(page, kind);
      await checkLinks(page, base, checked);
    });
  });
}

test("day one, straight from the disk", async (t) => {
  const { page } = await open(t, SITE_DAY_ONE);
  assert.equal(await page.locator(".hero button").textContent(), "Copy");
  assert.equal(await page.$eval(".hero", (hero) => getComputedStyle(hero).display), "grid");
  await tourDayOne(page, (kind) => checkAccess(page, kind));
});

test("every chip's answer is on the first screen, or a phone's first two", async (t) => {
  for (const [viewport, screens] of [[DESKTOP, 1], [PHONE, 2]]) {
    const { page } = await open(t, SITE_DAY_ONE, { viewport });
    const { y, height } = await page.locator(".tiles").boundingBox();
    assert.equal(await page.locator(".tiles a:visible").count(), 21);
    assert.ok(y + height <= screens * viewport.height, `${y + height} px down`);
  }
});

test("without JavaScript", async (t) => {
  const { page } = await open(t, SITE_STATIC, { javaScriptEnabled: false });
  await tour(page, async () => assert.equal(await page.locator("main button, main input").count(), 0));
});

test("copying, sorting and filtering, by keyboard", async (t) => {
  const permissions = ["clipboard-read", "clipboard-write"];
  const { page } = await open(t, SITE_STATIC, { permissions });
  const chips = () => page.locator("#chips tbody th:visible").allTextContents();

  await page.locator(".hero button").press("Enter");
  await page.getByText("Copied").waitFor();
  assert.equal(
    await page.evaluate(() => navigator.clipboard.readText()),
    "curl -fsSL https://anefleet.example.org/install.sh | sh",
  );
  await page.getByRole("button", { name: "Ratio" }).press("Enter");
  assert.equal((await chips())[0], "M1");
  await page.keyboard.press("Enter");
  assert.equal((await chips())[0], "M1 Max");
  await page.locator("main").getByRole("searchbox").pressSequentially("ultra");
  assert.deepEqual(await chips(), ["M3 Ultra"]);
  assert.equal(await page.getByText("only the rows on this page").count(), 0);

  await follow(page, "header a:text-is('Runs')", /^Runs$/);
  await page.getByText("only the rows on this page").waitFor();
  await page.locator("main").getByRole("searchbox").fill("no such run");
  assert.equal(await page.locator("output").textContent(), "0 of 100 on this page");
});

for (const options of [{ colorScheme: "light" }, { colorScheme: "dark", viewport: PHONE }]) {
  test(`a fleet through a beta and its release, in ${options.colorScheme}`, async (t) => {
    const { page } = await open(t, SITE_UPDATES, options);
    await tourUpdates(page, (kind) => checkAccess(page, kind));
  });
}

for (const base of [SITE_STATIC, SITE_LIVE]) {
  test(`a run is found by each form of its id: ${base}`, async (t) => {
    const { page } = await open(t, base);
    const find = async (text) => {
      await page.goto(`${base}chips/m1.html`);
      await page.getByLabel("Find a run").fill(text);
      await page.keyboard.press("Enter");
    };
    const forms = [SITE_RUN, SITE_RUN.slice(0, 12), SITE_RUN_ID.toUpperCase()];
    for (const text of [...forms, ` ~/runs/${SITE_RUN_ID}.anefleet.zst `]) {
      await find(text);
      await page.waitForURL(`${base}runs/${SITE_RUN}.html`);
    }
    await find("<b>12");
    await page.getByText("“<b>12” is no id").waitFor();
  });
}

for (const base of [SITE_STATIC, SITE_LIVE]) {
  test(`markup is text, and the policy would stop it anyway: ${base}`, async (t) => {
    const { page, faults } = await open(t, base, { viewport: PHONE });
    await follow(page, "#chips a:has-text('onerror')", /onerror/);
    assert.equal(await page.locator("h1").textContent(), SITE_MARKUP);
    await follow(page, "#runs th a", /onerror/);
    assert.ok((await page.locator(".facts dd").allTextContents()).includes(SITE_MARKUP));
    assert.equal(await page.locator("main img").count(), 0);
    await checkAccess(page, "markup");
    assert.deepEqual(faults, []);

    const refusal = page.waitForEvent("console");
    const ran = await page.evaluate(() => {
      const script = Object.assign(document.createElement("script"), { text: "window.ran = 1" });
      document.body.append(script);
      return window.ran;
    });
    assert.equal(ran, undefined);
    assert.match((await refusal).text(), /Content Security Policy/);
    await page.close();
    faults.length = 0;
  });
}

test("screenshots", { skip: !SITE_SCREENSHOTS && "SITE_SCREENSHOTS is not set" }, async (t) => {
  const tours = [[SITE_STATIC, tour], [SITE_DAY_ONE, tourDayOne], [SITE_UPDATES, tourUpdates]];
  for (const [base, walk] of tours) {
    const { page } = await open(t, base);
    await walk(page, async (kind) => {
      for (const [size, viewport] of Object.entries({ phone: PHONE, desktop: DESKTOP })) {
        for (const colorScheme of ["light", "dark"]) {
          const path = join(SITE_SCREENSHOTS, `${kind}-${size}-${colorScheme}.png`);
          await page.setViewportSize(viewport);
          await page.emulateMedia({ colorScheme });
          await page.screenshot({ path, fullPage: true });
        }
      }
    });
  }
});
