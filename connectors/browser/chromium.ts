import type { Browser } from "playwright-core";
import { findProgram, isExecutable } from "../files.ts";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge"];
const INSTALL_PATHS = [
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe",
  "C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe",
];

export const INSTALL_HINT =
  "Install Chromium or Chrome (sudo apt install chromium, or brew install --cask google-chrome), or name it with --browser FILE";

/** These cut the browser off from the network: a page's requests go through gleaner's client, or fail. */
const FLAGS = [
  "--host-resolver-rules=MAP * ~NOTFOUND",
  "--no-proxy-server",
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--disable-quic",
  "--disable-gpu",
  "--js-flags=--max-old-space-size=512",
];

export function findChromium(path: string | null): string | undefined {
  return path ? [path].find(isExecutable) : (findProgram(NAMES, process.env) ?? INSTALL_PATHS.find(isExecutable));
}

export function noChromium(path: string | null): Error {
  return new Error(path ? `${path} is not a program` : "no browser is installed");
}

export async function launchChromium(executablePath: string): Promise<Browser> {
  const { chromium } = await import("playwright-core");
  return chromium.launch({
    executablePath,
    args: FLAGS,
    // Playwright turns the sandbox off unless asked, and Chromium cannot have one as root.
    chromiumSandbox: process.getuid?.() !== 0,
    handleSIGINT: false,
    handleSIGTERM: false,
  });
}
