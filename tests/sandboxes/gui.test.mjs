// Xvfb and xdotool on the local provider, with a Tk window that reports what it receives.
import assert from "node:assert/strict";
import { test } from "node:test";
import { sandboxError, until } from "../support.mjs";
import {
  auditOf,
  colourAt,
  connect,
  imagesSeenByModel,
  openWindow,
  SECRET,
  sizeOf,
  unlessInstalled,
} from "./support.mjs";

const skip = unlessInstalled("Xvfb", "xdotool", "wish");
const FIELD = [100, 40];

test("the gui sandbox", { skip }, async (t) => {
  const gui = await connect(t, "gui", {
    screen: { width: 800, height: 600 },
    windowManager: false,
    sandbox: { blockedPatterns: [/launch/] },
  });
  const eventsUpTo = await openWindow(gui);
  const type = (text) => gui.computer_use({ action: "type", text });
  const press = (text) => gui.computer_use({ action: "key", text });

  await t.test("shows the window that a script has opened", async () => {
    const { image, path } = await gui.computer_use({ action: "get_screenshot", filename: "shots/desktop.png" });
    assert.deepEqual(sizeOf(image), [800, 600]);
    assert.equal(colourAt(image, [300, 200]), "#2060c0");
    assert.equal(colourAt(image, [700, 500]), "#000000");
    assert.equal((await gui.home.volume.readFileBytes(path)).toString("base64"), image.data);
    const seen = await imagesSeenByModel(gui, "computer_use", { action: "screenshot" });
    assert.deepEqual(seen.map(sizeOf), [[800, 600]]);
  });

  await t.test("moves, clicks and scrolls", async () => {
    await gui.computer_use("mouse_move", [200, 150]);
    assert.deepEqual(await gui.computer_use("get_cursor_position"), { x: 200, y: 150 });
    await gui.computer_use("left_click");
    await gui.computer_use("middle_click", [250, 150]);
    await gui.computer_use("right_click", [300, 150]);
    await gui.computer_use({ action: "scroll", coordinate: [350, 150], scroll_direction: "up", scroll_amount: 2 });
    await gui.computer_use("double_click", [400, 150]);
    const presses = (await eventsUpTo("double 400,150")).filter((event) => event.startsWith("press"));
    const expected = ["1 200", "2 250", "3 300", "4 350", "4 350", "1 400"].map((press) => `press ${press},150`);
    assert.deepEqual(presses, expected);
    await gui.computer_use("triple_click", [450, 150]);
    await eventsUpTo("triple 450,150");
  });

  await t.test("drags", async () => {
    await gui.computer_use({ action: "left_click_drag", start_coordinate: [50, 120], coordinate: [300, 220] });
    assert.match((await eventsUpTo("release 300,220")).join(), /press 1 50,120(,dragging)+,release/);
  });

  await t.test("types text as it is, whatever a shell or xdotool would make of it", async () => {
    await gui.computer_use("left_click", FIELD);
    const text = `--help $(touch a) \`touch b\`; touch c 'it' "is" \\n %1 exec touch d`;
    await type(`${text}\n`);
    await eventsUpTo(`entered ${text}`);
    for (const keys of ["exec touch e", "--help", "a;touch"]) {
      await assert.rejects(press(keys), sandboxError("INVALID_ARGUMENT", /There is no key/));
    }
    assert.equal((await gui.bash("ls")).stdout, "shots\nwindow.tcl\n");
  });

  await t.test("types characters that the keyboard does not have", async () => {
    // The last has more of them than there are spare keys.
    for (const text of ["Éé Üü ß € 日本語", "Съешь же ещё этих мягких французских булок, да выпей ЧАЮ"]) {
      await type(`${text}\n`);
      await eventsUpTo(`entered ${text}`);
    }
  });

  await t.test("presses keys, by X's names and by the usual ones", async () => {
    await press("ctrl+s");
    await eventsUpTo("control s");
    await press("a b Backspace + shift+c Enter");
    await eventsUpTo("entered a+C");
  });

  await t.test("passes the guard, types no secret, and is audited", async () => {
    await assert.rejects(type("launch"), sandboxError("BLOCKED"));
    await assert.rejects(type(SECRET), sandboxError("BLOCKED", /secret/));
    await type("only this\n");
    await eventsUpTo("entered only this");
    assert.ok((await auditOf(gui, "tool")).includes('computer_use {"action":"type","text":"***REDACTED***"}'));
  });

  await t.test("says what is wrong with bad input", async () => {
    const refuses = (input, message) =>
      assert.rejects(gui.computer_use(input), sandboxError("INVALID_ARGUMENT", message));
    await refuses({ action: "fly" }, /action must be one of/);
    await refuses({ action: "mouse_move" }, /needs coordinate/);
    await refuses({ action: "left_click", text: "a" }, /no use for text/);
    await refuses({ action: "left_click", coordinate: ["1; id", 2] }, /must be of type integer/);
    await refuses({ action: "left_click", coordinate: [800, 0] }, /off the screen, which is 800 by 600/);
    await refuses({ action: "screenshot", filename: "../a.png" }, /not a path inside/);
  });

  await t.test("starts the desktop again if it has died, and says so", async () => {
    await gui.bash("for p in /proc/[0-9]*; do grep -qsx Xvfb $p/comm && kill -9 ${p#/proc/}; done");
    const look = () => gui.tools.computer_use.execute({ action: "cursor_position" });
    await until(async () => /state were lost/.test((await look()).notes));
    await openWindow(gui);
  });
});

test("a window manager frames a window that opens at once", { skip: skip || unlessInstalled("openbox") }, async (t) => {
  const gui = await connect(t, "gui");
  const eventsUpTo = await openWindow(gui);
  // Over the bare desktop, the wheel must not lead to another.
  await gui.computer_use("scroll", [900, 600]);
  const { image } = await gui.computer_use("screenshot");
  assert.notEqual(colourAt(image, [150, 5]), "#2060c0");
  assert.equal(colourAt(image, [300, 200]), "#2060c0");
  await gui.computer_use("left_click", [100, 55]);
  await gui.computer_use({ action: "type", text: "framed\n" });
  await eventsUpTo("entered framed");
});
