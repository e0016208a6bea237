// Starting and stopping: the settings, their mistakes, and what a restart keeps.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { test } from "node:test";
import { scratchFolder } from "../support.mjs";
import { APP, postJson, runByApi, startRunner } from "./support.mjs";

async function assertRefuses(settings, message) {
  const runner = await startRunner(settings);
  assert.equal(await runner.stop(), 1);
  assert.match(runner.output, message);
  assert.doesNotMatch(runner.output, /^\s+at /m);
}

test("a port that is taken gets a message, and is used once it is free", async (t) => {
  const other = createServer().listen(0, "127.0.0.1");
  t.after(() => other.close());
  await once(other, "listening");
  const PORT = String(other.address().port);
  await assertRefuses({ PORT }, new RegExp(`Port ${PORT} is already in use. Set PORT`));

  await once(other.close(), "close");
  const runner = await startRunner({ PORT });
  t.after(runner.stop);
  assert.equal(runner.url, `http://127.0.0.1:${PORT}/code-runner`);
  assert.equal((await fetch(`http://127.0.0.1:${PORT}/`)).url, runner.url);
});

test("a wrong setting is named", async () => {
  await assertRefuses({ PORT: "80a" }, /PORT must be from 0 to 65535, not "80a"/);
  await assertRefuses({ CODE_RUNNER_MODEL: "sonnet" }, /must be anthropic\/<model> or openai\/<model>/);
  await assertRefuses({ CODE_RUNNER_MODEL: "anthropic/sonnet" }, /needs ANTHROPIC_API_KEY/);
  await assertRefuses({ CODE_RUNNER_ALLOWED_HOSTS: "http://127.0.0.1/" }, /allowedHosts/);
});

test("it stops cleanly during a run, and a restart keeps tenants, files and deletions", async (t) => {
  const settings = { CODE_RUNNER_DATA_DIR: scratchFolder() };
  const first = await startRunner(settings);
  t.after(first.stop);
  await postJson(`${first.url}/api/tenants`, { id: "initech" });
  await runByApi(`${first.url}/api/tenants/initech`, "rm README.md; echo kept > note");
  const running = await postJson(`${first.url}/api/tenants/acme/run`, { language: "bash", code: "sleep 50" });
  assert.equal(await first.stop(), 0);
  await assert.rejects(running.text());

  const second = await startRunner(settings);
  t.after(second.stop);
  assert.deepEqual(await (await fetch(`${second.url}/api/info`)).json(), { tenants: ["acme", "globex", "initech"] });
  const { stdout } = await runByApi(`${second.url}/api/tenants/initech`, "cat note README.md");
  assert.equal(stdout, "kept\n");
});

test("the server and the page pass the type check", () => {
  const { status, stdout } = spawnSync("npm run --silent check", { cwd: APP, shell: true, encoding: "utf8" });
  assert.equal(status, 0, stdout);
});
