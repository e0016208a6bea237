// Starts a real `tenantbox serve` on loopback, for a test or a benchmark.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const TOKEN = "made-up-service-token-0123456789abcdef";

const CLI = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const ADDRESS = /https?:\/\/127\.0\.0\.1:\d+(?=\D)/;
const MOST_LOG_CHARACTERS = 1 << 20;

const children = new Set();
const folders = [];
process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
  for (const folder of folders) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
});

/**
 * `config` is the content of its config file, `env` adds to this process's, and `args` are more flags. It never keeps
 * this process alive, and ends with it at the latest.
 * Give `server.remote` to `createTenantHome`, and `server.access` to `SandboxService`.
 */
export async function startServer({ config = {}, dataDir, port = 0, env, args = [] } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "tenantbox-server-"));
  folders.push(folder);
  const configFile = join(folder, "config.json");
  writeFileSync(configFile, JSON.stringify(config));
  dataDir ??= join(folder, "data");
  const launchOn = (port) =>
    launch(["--listen", `127.0.0.1:${port}`, "--data-dir", dataDir, "--config", configFile, ...args], env);
  let running = await launchOn(port);
  const { url } = running;
  return {
    url,
    token: TOKEN,
    dataDir,
    remote: { url, token: TOKEN },
    access: { baseUrl: url, bearerToken: TOKEN },
    /** The end of what it has printed. */
    log: () => running.log(),
    /** Gives `{ exitCode, signal }` once it has ended. */
    stop: (signal = "SIGTERM") => running.stop(signal),
    /** Stops it if it is running, and starts it again on the same port and folder. */
    async restart(signal = "SIGTERM") {
      await running.stop(signal);
      running = await launchOn(new URL(url).port);
    },
  };
}

/** A server that stops after the test `t`. */
export async function serverFor(t, options) {
  const server = await startServer(options);
  t.after(() => server.stop());
  return server;
}

async function launch(args, env) {
  const options = { env: { ...process.env, TENANTBOX_TOKEN: TOKEN, ...env }, stdio: ["ignore", "pipe", "pipe"] };
  const child = spawn(process.execPath, [CLI, "serve", ...args], options);
  children.add(child);
  const ended = once(child, "exit").then(([exitCode, signal]) => {
    children.delete(child);
    return { exitCode, signal };
  });
  let log = "";
  const streams = [child.stdout, child.stderr];
  const url = await new Promise((resolve, reject) => {
    let address;
    const hear = (text) => {
      log += text;
      if (log.length > 2 * MOST_LOG_CHARACTERS) log = log.slice(-MOST_LOG_CHARACTERS);
      address ??= log.match(ADDRESS)?.[0];
      if (address) resolve(address);
    };
    for (const stream of streams) stream.setEncoding("utf8").on("data", hear);
    child.on("close", () => reject(new Error(`tenantbox serve did not start: ${log}`)));
  });
  for (const handle of [child, ...streams]) handle.unref();
  const stop = (signal) => {
    child.ref();
    child.kill(signal);
    return ended;
  };
  return { url, stop, log: () => log };
}
