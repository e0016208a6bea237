// The file tree, and the tenants.
import assert from "node:assert/strict";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { scratchFolder } from "../support.mjs";
import { runByApi, useBrowser } from "./support.mjs";

const test = useBrowser();

async function upload({ page, button }, files) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button("Upload").click()]);
  await chooser.setFiles(
    Object.entries(files).map(([name, content]) => ({ name, mimeType: "text/plain", buffer: Buffer.from(content) })),
  );
}

test("a file comes back as it was uploaded", async (ui) => {
  const { page, file, dialog, button } = ui;
  const bytes = Buffer.from(Array.from({ length: 70_000 }, (_, index) => index % 256));
  await upload(ui, { "données 100%.bin": bytes, empty: "" });
  await page.getByText("Uploaded 2 files.").waitFor();
  await file("données 100%.bin").click();
  await dialog.getByText("This file is not text").waitFor();
  const [download] = await Promise.all([page.waitForEvent("download"), button("Download", dialog).click()]);
  assert.deepEqual(await readFile(await download.path()), bytes);
  await button("Close").click();
  await file("empty").click();
  await dialog.getByText("This file is empty").waitFor();
});

test("a row's own buttons download and delete", async ({ page, file, button, dialog }) => {
  await file("access.log").hover();
  const [download] = await Promise.all([page.waitForEvent("download"), button("Download").click()]);
  assert.equal(download.suggestedFilename(), "access.log");
  assert.equal(await dialog.count(), 0);
  await file("logs").hover();
  await button("Delete").click();
  await file("logs").waitFor({ state: "detached" });
});

test("a file over the limit is refused, and the others are stored", async (ui) => {
  const [big, small] = ["big", "small"].map((name) => join(scratchFolder(), name));
  await writeFile(big, Buffer.alloc(25 * 2 ** 20 + 1));
  await writeFile(small, "x");
  await ui.page.locator("input[type=file]").setInputFiles([big, small]);
  await ui.page.getByText("big was not uploaded. The limit for a file is 25 MiB.").waitFor();
  await ui.file("small").waitFor();
});

test("files and folders that are dropped on a folder go into it", async ({ page, file, api }) => {
  const desktop = scratchFolder();
  await mkdir(join(desktop, "photos/old"), { recursive: true });
  await writeFile(join(desktop, "photos/old/a.txt"), "nested\n");
  await writeFile(join(desktop, "b.txt"), "single\n");

  const { x, y } = await file("logs").boundingBox();
  const data = { items: [], files: [join(desktop, "photos"), join(desktop, "b.txt")], dragOperationsMask: 1 };
  const devtools = await page.context().newCDPSession(page);
  const drag = (type) => devtools.send("Input.dispatchDragEvent", { type, x: x + 50, y: y + 10, data });
  await drag("dragEnter");
  await drag("dragOver");
  await page.getByText("Drop to upload to /workspace/logs").waitFor();
  await drag("drop");
  await file("a.txt").waitFor();
  assert.equal((await runByApi(api, "cat logs/photos/old/a.txt logs/b.txt")).stdout, "nested\nsingle\n");
});

test("names and contents are text, never markup", async ({ page, run, file, dialog, button }) => {
  await run(String.raw`echo '<svg><text>hi</text></svg>' > "<i>it's.svg"; touch $'a\nb' $'\u202etxt.sh'`);
  await file("a\\u000ab").waitFor();
  await file("\\u202etxt.sh").waitFor();
  await file("<i>it's.svg").click();
  assert.equal(await dialog.getByRole("group", { name: "Content" }).textContent(), "<svg><text>hi</text></svg>\n");
  assert.equal(await page.locator("i, text").count(), 0);
  await button("Delete", dialog).click();
  await file("<i>it's.svg").waitFor({ state: "detached" });
});

test("the viewer shows images, cuts long files, and respects the guard", async (ui) => {
  const { page, run, file, dialog, button, editor } = ui;
  const view = async (name, expected) => {
    await file(name).click();
    await expected.waitFor();
    await button("Close").click();
  };
  await upload(ui, { "dot.png": await page.screenshot({ clip: { x: 0, y: 0, width: 3, height: 3 } }) });
  await file("dot.png").click();
  assert.equal(await dialog.locator("img").evaluate((image) => image.decode().then(() => image.naturalWidth)), 3);
  await button("Close").click();

  await run("seq 100000 > long.txt; echo 'print(42)' > answer.py");
  await view("long.txt", dialog.getByText("Only the start is shown"));
  await view(".env", dialog.getByText("This file is protected"));
  await view("config.json", dialog.getByText("***REDACTED***"));
  await file("answer.py").click();
  await button("Copy to the editor").click();
  assert.equal(await editor.textContent(), "print(42)");
  await page.getByRole("tab", { name: "Python", selected: true }).waitFor();
});

test("a huge folder is cut, and an empty workspace says so", async ({ page, run, file }) => {
  await run("mkdir many; touch many/{1..3000}");
  await file("many").getByText("500 of 3,000").waitFor();
  await file("many").click();
  await file("1").waitFor({ state: "detached" });
  await run("rm -r ./* .env");
  await page.getByText("No files").waitFor();
});

test("tenants share no file, variable, output, draft or timeline", async (ui) => {
  const { page, tenantId, run, file, dialog, button, editor, log, calls } = ui;
  await run("export OWNER=first; echo private | tee mine.txt");
  await file("mine.txt").waitFor();

  await button("New tenant").click();
  await dialog.getByLabel("Name").fill("Not Valid");
  await button("Create").click();
  assert.match(await dialog.getByRole("alert").textContent(), /lower-case/);
  await dialog.getByLabel("Name").fill("initech");
  await button("Create").click();

  await page.getByText("No calls yet").waitFor();
  await file("README.md").waitFor();
  assert.doesNotMatch(await page.getByRole("main").textContent(), /private|mine\.txt|OWNER/);
  await run('echo "[$OWNER]"; cat mine.txt');
  assert.match(await log.textContent(), /^\[\]\ncat: mine.txt: No such file/);

  await page.getByRole("combobox", { name: "Tenant" }).selectOption(tenantId);
  await file("mine.txt").waitFor();
  assert.equal(await log.textContent(), "private\n");
  assert.match(await editor.textContent(), /OWNER=first/);
  assert.equal(await calls.count(), 1);
});

test("a run goes on with its own tenant while another is on show", async ({
  page,
  tenantId,
  api,
  start,
  ended,
  log,
}) => {
  const tenants = page.getByRole("combobox", { name: "Tenant" });
  await start("echo waiting; until [ -e go ]; do sleep 0.05; done; echo finished");
  await log.getByText("waiting").waitFor();
  await tenants.selectOption("globex");
  const refreshed = page.waitForResponse(`${api}/calls`);
  await runByApi(api, "touch go");
  await refreshed;
  assert.match(await log.textContent(), /Nothing has run yet/);
  await tenants.selectOption(tenantId);
  assert.match(await ended(), /^exit 0/);
  assert.equal(await log.textContent(), "waiting\nfinished\n");
});
