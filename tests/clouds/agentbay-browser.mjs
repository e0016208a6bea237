// The browser behind AgentBay's DevTools link: a real Chromium, which can reach only loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Refusal } from "./core/refusal.mjs";

const FLAGS = [
  ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--no-proxy-server"],
  ["--disable-background-networking", "--disable-component-update", "--disable-sync"],
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
  // The pipe is unused, but Chromium exits when it closes, as it does if the tests die.
  ["--remote-debugging-port=0", "--remote-debugging-pipe"],
  process.getuid?.() === 0 ? "--no-sandbox" : [],
].flat();

/** Gives `{ url, stop }`. */
export async function startBrowser() {
  const profile = await mkdtemp(join(tmpdir(), "tenantbox-browser-"));
  const chromium = spawn("chromium", [...FLAGS, `--user-data-dir=${profile}`, "about:blank"], {
    stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"],
  });
  const ended = once(chromium, "exit")
    .catch(() => {})
    .then(() => rm(profile, { recursive: true, force: true, maxRetries: 10 }));
  const url = await new Promise((resolve, reject) => {
    createInterface(chromium.stderr).on("line", (line) => {
      if (line.startsWith("DevTools listening on ")) resolve(line.split(" ").at(-1));
    });
    ended.then(() => reject(new Refusal(500, "The stand-in could not start chromium. Is it on PATH?")));
  });
  for (const handle of [chromium, ...chromium.stdio]) handle?.unref();
  const stop = () => {
    chromium.ref();
    chromium.kill();
    return ended;
  };
  return { url, stop };
}
