// The editor and the output.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { eventually, runByApi, useBrowser } from "./support.mjs";

const test = useBrowser();

test("a run shows stdout and stderr apart, its exit code and its duration", async ({ run, log }) => {
  assert.match(await run("echo out; echo err >&2; printf '\\e[32mgreen\\e[0m'; exit 3"), /^exit 3 (<1|[\d.]+) m?s$/);
  assert.equal((await log.locator(".stdout").allTextContents()).join(""), "out\ngreen");
  assert.deepEqual(await log.locator(".stderr").allTextContents(), ["err\n"]);
  await run("true");
  assert.equal(await log.textContent(), "It printed nothing.");
});

test("variables and functions carry over, and each run starts in the workspace", async ({ run, log }) => {
  await run('name=Ada; greet() { echo "Hi, $name"; }; cd data');
  await run("greet; pwd");
  assert.equal(await log.textContent(), "Hi, Ada\n/workspace\n");
});

test("output comes while the script runs, and Stop keeps it", async ({ start, ended, log, status, button }) => {
  assert.ok(await button("Stop").isDisabled());
  await start("echo first; sleep 50; echo second");
  await log.getByText("first").waitFor();
  assert.match(await status.textContent(), /Running/);
  assert.ok(await button("Run").isDisabled());
  await button("Stop").click();
  assert.match(await ended(), /^Stopped · exit 130/);
  assert.deepEqual(await log.locator(".stdout").allTextContents(), ["first\n"]);
});

test("closing the tab aborts its run", async ({ page, start, log, api }) => {
  await start("echo started; sleep 50");
  await log.getByText("started").waitFor();
  await page.close();
  const call = await eventually(async () => (await (await fetch(`${api}/calls`)).json()).calls[0]);
  assert.equal(call.exitCode, 130);
});

test("output is text, never markup", async ({ run, log }) => {
  await run(`echo '<b>bold</b>'; echo '<img src="x">' >&2`);
  assert.equal(await log.textContent(), '<b>bold</b>\n<img src="x">\n');
  assert.equal(await log.locator("b, img").count(), 0);
});

test("of huge output only the end is drawn, and all can be downloaded", async ({ page, run, log, button, api }) => {
  await run("seq 100000");
  const lines = (await log.textContent()).trim().split("\n");
  assert.equal(lines.at(-1), "100000");
  assert.ok(lines.length <= 1000);
  await page.getByText("Only the end is shown").waitFor();
  const [download] = await Promise.all([page.waitForEvent("download"), button("Download the output").click()]);
  assert.equal(await readFile(await download.path(), "utf8"), (await runByApi(api, "seq 100000")).stdout);

  await run("for i in {1..20000}; do printf a; printf b >&2; done");
  assert.ok((await log.locator("samp").count()) <= 1000);

  await run("head -c 3000000 /dev/zero | tr '\\0' x");
  assert.ok((await log.textContent()).length <= 100_000);
  await page.getByText("printed more than the sandbox keeps").waitFor();
});

test("a script that never stops printing can be stopped", async ({ start, ended, log, button }) => {
  await start("yes");
  await log.locator(".stdout").waitFor();
  await button("Stop").click();
  assert.match(await ended(), /^Stopped/);
});

test("drafts outlive a reload, and Undo takes back an example", async ({ page, editor, write, tab }) => {
  await write("echo mine");
  await page.getByLabel("Example").selectOption("Guardrails");
  await editor.getByText("config.json").waitFor();
  await editor.press("ControlOrMeta+z");
  await tab("Python").click();
  await write("print('mine')");
  await page.reload();
  assert.equal(await editor.textContent(), "print('mine')");
  await tab("Bash").click();
  assert.equal(await editor.textContent(), "echo mine");
});

test("a server that does not answer is explained, and trying again works", async ({
  page,
  start,
  log,
  button,
  file,
}) => {
  await page.route("**/api/**", (route) => route.abort());
  await start("true");
  assert.match(await log.getByRole("alert").textContent(), /is not answering/);
  await page.reload();
  await page.getByText("This could not be loaded").waitFor();
  await page.unrouteAll();
  await button("Try again").click();
  await file("README.md").waitFor();
});

test("the page asks nothing of any other host", async ({ page, url, run }) => {
  const origins = new Set();
  page.on("request", (request) => origins.add(new URL(request.url()).origin));
  await page.reload();
  await run();
  assert.deepEqual([...origins], [new URL(url).origin]);
});

test("a page of another origin can neither call it nor frame it", async ({ page, url, api, t }) => {
  const site = createServer((_, response) => response.setHeader("content-type", "text/html").end("<p>Elsewhere"));
  t.after(() => site.close());
  await once(site.listen(0, "127.0.0.1"), "listening");
  await page.goto(`http://127.0.0.1:${site.address().port}`);

  await page.evaluate(async (api) => {
    const body = JSON.stringify({ language: "bash", code: "touch reached" });
    await Promise.allSettled([
      fetch(`${api}/run`, { method: "POST", body, mode: "no-cors" }),
      fetch(`${api}/run`, { method: "POST", body, headers: { "content-type": "application/json" } }),
      fetch(`${api}/file?path=README.md`, { mode: "no-cors" }),
    ]);
  }, api);
  assert.deepEqual((await (await fetch(`${api}/calls`)).json()).calls, []);

  const refused = page.waitForEvent("requestfailed", (request) => request.url() === url);
  await page.setContent(`<iframe src="${url}"></iframe>`);
  assert.match((await refused).failure().errorText, /BLOCKED_BY_RESPONSE/);
});
