// The timeline: blocks, diffs, Undo and the chain.
import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { scratchFolder } from "../support.mjs";
import { runByApi, startRunner, useBrowser } from "./support.mjs";

const test = useBrowser();

async function openCall(calls, text) {
  const call = calls.filter({ has: calls.page().locator("summary", { hasText: text }) });
  await call.locator("summary").click();
  return call;
}

test("a block is one entry, with its reason, and the filters find it", async ({ run, calls, button }) => {
  await run("touch made");
  await run("cat .env");
  await calls.getByText("Blocked").waitFor();
  assert.equal(await calls.count(), 2);
  await button("Blocks").click();
  assert.match(await calls.textContent(), /Blocked.*cat \.env.*holds credentials/);
  await button("Changes").click();
  assert.match(await calls.textContent(), /1 change.*touch made/);
});

test("a call shows its diff as text, and Undo takes it back", async ({ run, calls, button, file, api }) => {
  await runByApi(api, String.raw`printf 'keep\n-- old\n' > note`);
  await run("sed -i 's|-- old|++ <b>new</b>|' note; echo extra > 'add é'");
  const call = await openCall(calls, "sed -i");
  const diff = call.getByRole("group", { name: "Diff" });
  await diff.waitFor();
  assert.deepEqual(await diff.locator(".file").allTextContents(), ["add é\n", "note\n"]);
  assert.deepEqual(await diff.locator(".removed").allTextContents(), ["--- old\n"]);
  assert.deepEqual(await diff.locator(".added").allTextContents(), ["+extra\n", "+++ <b>new</b>\n"]);

  await file("add é").waitFor();
  await button("Undo", call).click();
  await call.getByText("Undone").waitFor();
  await file("add é").waitFor({ state: "detached" });
  assert.ok(await button("Undo", call).isDisabled());
  assert.equal((await runByApi(api, "cat note")).stdout, "keep\n-- old\n");

  await button("Undo", await openCall(calls, "Took back #2")).click();
  await file("add é").waitFor();
  await call.getByText("Undone").waitFor({ state: "detached" });
});

test("Undo is refused if a later call changed the file, and says so", async ({ run, calls, button, api }) => {
  await run("echo one > shared.txt");
  await run("echo two >> shared.txt");
  const first = await openCall(calls, "echo one");
  await button("Undo", first).click();
  assert.match(await first.getByRole("alert").textContent(), /a later call changed \/workspace\/shared\.txt/);
  assert.equal((await runByApi(api, "cat shared.txt")).stdout, "one\ntwo\n");
});

test("a deletion in the tree can be undone", async ({ file, calls, button }) => {
  await file("data").press("Delete");
  await file("data").waitFor({ state: "detached" });
  await button("Undo", await openCall(calls, "rm -r")).click();
  await file("orders.csv").waitFor();
});

test("a diff shows no secret, and a huge one is cut", async ({ run, calls }) => {
  await run("echo PASSWORD=$((6 * 7))hidden >> .env; echo >> config.json; seq 50000 > long");
  const call = await openCall(calls, "PASSWORD");
  await call.getByText("Only the start of this diff is shown").waitFor();
  assert.doesNotMatch(await call.textContent(), /42hidden|made-up|sample-token/);
});

test("older calls load on request", async ({ page, api, calls, button }) => {
  for (let number = 1; number <= 60; number++) await runByApi(api, `echo call-${number}`);
  await page.reload();
  await button("Load older calls").click();
  await calls.getByText("echo call-1", { exact: true }).waitFor();
  assert.equal(await calls.count(), 60);
  assert.equal(await button("Load older calls").count(), 0);
});

test("the chain is verified, and an edited record breaks it", async ({ page, run, button, t }) => {
  await run("true");
  await page.getByText("Chain verified1 record").waitFor();
  await button("Verify").click();
  await page.getByText("Each record matches").waitFor();

  const dataDir = scratchFolder();
  const earlier = await startRunner({ CODE_RUNNER_DATA_DIR: dataDir });
  t.after(earlier.stop);
  await runByApi(`${earlier.url}/api/tenants/acme`, "echo before-the-edit");
  await earlier.stop();
  const volume = join(dataDir, "tenants/acme.db");
  await writeFile(
    volume,
    (await readFile(volume, "latin1")).replaceAll("before-the-edit", "after--the-edit"),
    "latin1",
  );
  const runner = await startRunner({ CODE_RUNNER_DATA_DIR: dataDir });
  t.after(runner.stop);
  await page.goto(runner.url);
  await page.getByText("Chain broken").waitFor();
});
