// Starts the code runner as a user would, and a browser to drive it.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";
import { ROOT, scratchFolder } from "../support.mjs";

export const APP = join(ROOT, "examples/code-runner");

const PATIENCE_MS = 120_000;
const CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"];

const executablePath = ["chromium", "chromium-browser", "google-chrome"]
  .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)))
  .find(existsSync);

/** Resolves once it listens, with its `url`, or once it has exited, with its `exitCode`. */
export async function startRunner(settings = {}) {
  // No model, key or setting of the developer's may reach it.
  const inherited = Object.entries(process.env).filter(([name]) => !/^(CODE_RUNNER|OPENAI|ANTHROPIC)_/.test(name));
  const env = { ...Object.fromEntries(inherited), PORT: "0", CODE_RUNNER_DATA_DIR: scratchFolder(), ...settings };
  const child = spawn(process.execPath, [join(APP, "start.mjs")], { env });
  const closed = once(child, "close");
  const runner = {
    output: "",
    async stop() {
      child.kill();
      await closed;
      return child.exitCode;
    },
  };
  const listening = new Promise((resolve) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (text) => {
        runner.output += text;
        runner.url = /http:\S+\/code-runner(?=\n)/.exec(runner.output)?.[0];
        if (runner.url) resolve();
      });
    }
  });
  await Promise.race([listening, closed]);
  return Object.assign(runner, { exitCode: child.exitCode });
}

/** A runner for all the tests of a file. `settings` go in its environment. */
export function useRunner(settings) {
  let tenants = 0;
  let started;
  const shared = {
    async ready() {
      started ??= startRunner(settings);
      const { url, output } = await started;
      assert.ok(url, output);
      return url;
    },
    async newTenant() {
      const id = `tenant-${++tenants}`;
      const response = await postJson(`${await shared.ready()}/api/tenants`, { id });
      assert.equal(response.status, 200, await response.text());
      return { id, api: `${await shared.ready()}/api/tenants/${id}` };
    },
  };
  before(shared.ready);
  after(async () => (await started)?.stop());
  return shared;
}

export function postJson(url, body, options) {
  const headers = { "content-type": "application/json" };
  return fetch(url, { method: "POST", headers, body: JSON.stringify(body), ...options });
}

/** Runs a script through the API, and gives its result with its `stdout`. */
export async function runByApi(api, code, language = "bash") {
  const lines = (await (await postJson(`${api}/run`, { language, code })).text()).trim().split("\n");
  const events = lines.map((line) => JSON.parse(line));
  const stdout = events.flatMap((event) => (event.stream === "stdout" ? event.text : [])).join("");
  return { ...events.at(-1).result, stdout };
}

/** Waits until `check` gives something truthy, and gives that. */
export async function eventually(check) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const value = await check();
    if (value) return value;
    assert.ok(Date.now() < deadline, `This never held: ${check}`);
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}

/** The parts of the page, found as a screen reader would find them. */
function partsOf(page) {
  const output = page.getByRole("region", { name: "Output" });
  const parts = {
    page,
    editor: page.getByRole("textbox", { name: "Code editor" }),
    log: output.getByRole("log"),
    status: output.getByRole("status"),
    dialog: page.getByRole("dialog"),
    calls: page.getByRole("list", { name: "Calls" }).locator("> li"),
    button: (name, within = page) => within.getByRole("button", { name, exact: true }),
    tab: (name) => page.getByRole("tab", { name }),
    file: (name) => page.getByRole("treeitem").filter({ has: page.getByText(name, { exact: true }) }),
    async write(code) {
      await parts.editor.press("ControlOrMeta+a");
      await page.keyboard.insertText(code);
    },
    async start(code) {
      if (code !== undefined) await parts.write(code);
      await parts.button("Run").click();
    },
    /** Gives the status, such as "exit 0 3 ms". */
    async ended() {
      await parts.status.getByText(/exit \d+/).waitFor();
      return parts.status.textContent();
    },
    async run(code) {
      await parts.start(code);
      return parts.ended();
    },
  };
  return parts;
}

/** Gives a `test` whose body gets the page of a new tenant. It fails if the page throws or breaks its own policy. */
export function useBrowser(settings) {
  if (!executablePath) return (name) => test(name, { skip: "Chromium is not on PATH" });
  const runner = useRunner(settings);
  let launched;
  after(async () => (await launched)?.close());

  return (name, body) =>
    test(name, async (t) => {
      launched ??= chromium.launch({ executablePath, args: CHROMIUM_FLAGS });
      const context = await (await launched).newContext({ viewport: { width: 1360, height: 820 } });
      t.after(() => context.close());
      context.setDefaultTimeout(PATIENCE_MS);
      const faults = [];
      context.on("weberror", (fault) => faults.push(fault.error().stack));
      context.on(
        "console",
        (message) => /(script|style|img|font|connect)-src|Trusted/.test(message.text()) && faults.push(message.text()),
      );

      const [url, tenant] = [await runner.ready(), await runner.newTenant()];
      const parts = partsOf(await context.newPage());
      await parts.page.goto(`${url}?tenant=${tenant.id}`);
      await parts.file("README.md").waitFor();
      await body({ ...parts, url, tenantId: tenant.id, api: tenant.api, t });
      assert.deepEqual(faults, []);
    });
}
