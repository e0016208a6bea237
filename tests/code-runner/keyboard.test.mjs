// The page from the keyboard, to a screen reader, in the dark and in a narrow window.
import assert from "node:assert/strict";
import { assertAccessible } from "./axe.mjs";
import { useBrowser } from "./support.mjs";

const test = useBrowser();

const focused = (locator) => locator.and(locator.page().locator(":focus")).waitFor();

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

test("Tab goes through the whole page, the editor too, and the focus shows", async ({ page, editor }) => {
  const before = await editor.textContent();
  const stops = [];
  while (stops.at(-1)?.name !== "Verify") {
    assert.ok(stops.length < 40, `The focus is stuck on ${stops.at(-1)?.name}.`);
    await press(page, "Tab");
    const stop = await page.evaluate(() => {
      const element = document.activeElement;
      const editor = element.closest(".cm-editor");
      const ring = editor ? getComputedStyle(editor, "::after").borderTopStyle : getComputedStyle(element).outlineStyle;
      return { name: element.ariaLabel ?? element.textContent, ring };
    });
    assert.equal(stop.ring, "solid", stop.name);
    stops.push(stop);
  }
  const names = stops.map(({ name }) => name);
  for (const name of ["New tenant", "Upload", "data", "Bash", "Run", "Code editor", "Output", "Timeline"]) {
    assert.ok(names.includes(name), name);
  }
  assert.equal(await editor.textContent(), before);
});

test("Tab indents while typing, and leaves after Escape", async ({ page, editor }) => {
  await press(page, "Control+Shift+2", "ControlOrMeta+a", "x", "Tab");
  assert.equal(await editor.textContent(), "  x");
  await press(page, "Escape", "Tab");
  await focused(page.getByRole("separator"));
  await press(page, "ArrowUp");
  assert.equal(await page.getByRole("separator").getAttribute("aria-valuenow"), "51");
});

test("shortcuts run, stop and move about", async ({ page, editor, write, log, ended, tab, dialog, file }) => {
  await write("echo going; sleep 50");
  await press(page, "ControlOrMeta+Enter");
  await log.getByText("going").waitFor();
  await press(page, "ControlOrMeta+.");
  assert.match(await ended(), /^Stopped/);
  assert.equal(await editor.locator(".cm-line").count(), 1);

  const places = [file("data"), editor, log, tab("Timeline"), page.getByRole("combobox", { name: "Tenant" })];
  for (const [index, place] of places.entries()) {
    await press(page, `Control+Shift+${index + 1}`);
    await focused(place);
  }

  await tab("Bash").press("ArrowLeft");
  await focused(page.getByRole("tab", { name: "Python", selected: true }));
  await press(page, "?");
  await dialog.getByText("Run the code").waitFor();
  await press(page, "Escape");
  await focused(tab("Python"));
});

test("the tree works with the arrow keys, and a dialog gives the focus back", async ({ page, file, dialog }) => {
  await press(page, "Control+Shift+1", "ArrowDown", "ArrowLeft", "ArrowLeft");
  await file("orders.csv").waitFor({ state: "detached" });
  await press(page, "ArrowRight");
  await file("orders.csv").waitFor();
  await press(page, "ArrowRight", "Enter");
  await dialog.getByText("id,date,region").waitFor();
  await press(page, "Escape");
  await focused(file("orders.csv"));
  await press(page, "End", "Delete");
  await file("README.md").waitFor({ state: "detached" });
  await focused(file("config.json"));
});

test("axe finds no fault in the panels", async ({ page, run, calls, button }) => {
  await run();
  await run("sed -i 1s/id/key/ data/orders.csv; echo $HOME 1; rm README.md; cat .e*");
  await calls.filter({ hasText: "Blocked" }).locator("summary").press("Enter");
  await page.getByRole("group", { name: "Diff" }).waitFor();
  await button("Verify").click();
  await assertAccessible(page);
});

test("axe finds no fault in the empty page or the dialogs", async ({ page, button, file, dialog }) => {
  await assertAccessible(page);
  for (const opener of [button("New tenant"), button("Keyboard shortcuts"), file("orders.csv")]) {
    await opener.click();
    await dialog.getByText(/Name|Anywhere|id,date/).waitFor();
    await assertAccessible(page);
    await press(page, "Escape");
  }
});

test("the theme follows the system until it is chosen", async ({ page, button }) => {
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  await button("Use the light theme").waitFor();
  assert.notEqual(await background(), light);
  await button("Use the light theme").click();
  await page.reload();
  await button("Use the dark theme").waitFor();
  assert.equal(await background(), light);
});

test("nothing sticks out of a narrow window", async ({ page, run, calls }) => {
  await run(`echo ${"wide".repeat(100)} | tee ${"name".repeat(40)}`);
  await calls.locator("summary").click();
  await page.getByRole("group", { name: "Diff" }).waitFor();
  for (const width of [320, 700, 900, 1130]) {
    await page.setViewportSize({ width, height: 700 });
    const overflowing = await page.evaluate(() =>
      [...document.querySelectorAll("html, .panel, .calls, .log, .listing")]
        .filter((element) => element.scrollWidth > element.clientWidth)
        .map((element) => element.className || element.tagName),
    );
    assert.deepEqual({ width, overflowing }, { width, overflowing: [] });
  }
});
