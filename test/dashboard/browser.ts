import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { PATIENTLY } from "../support/gleaner.ts";

const chromiumPath = process.env.PATH.split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)))
  .find(existsSync);

/** No name resolves in it, so whatever a page does, nothing leaves loopback. */
function launchChromium() {
  if (!chromiumPath) throw new Error("Chromium is not on PATH");
  return chromium.launch({
    executablePath: chromiumPath,
    args: [
      ...["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"],
      ...["--disable-background-networking", "--disable-component-update"],
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
}

/** A page of the dashboard. The test fails if it throws, breaks its policy, opens an alert or asks another origin. */
export async function openPage({ origin, printed }, options = {}) {
  const browser = await launchChromium();
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
  page.setDefaultTimeout(PATIENTLY.timeout);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(`alert: ${dialog.message()}`));
  page.on("console", (message) => /Security Policy|Trusted/.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(`${origin}/`) || faults.push(request.url()));
  onTestFinished(async () => {
    await browser.close();
    expect(faults).toEqual([]);
  });
  await page.goto(printed);
  return page;
}

/** Polls the texts of whatever a locator finds. */
export const textsOf = (locator) => expect.poll(() => locator.allTextContents(), { ...PATIENTLY, interval: 100 });
