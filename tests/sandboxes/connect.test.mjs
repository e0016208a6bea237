// What `connect` says when a type cannot work.
import assert from "node:assert/strict";
import { chmodSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { sandboxError, scratchFolder } from "../support.mjs";
import { startDevice } from "./android.mjs";
import { connect, PLAYWRIGHT, unlessInstalled } from "./support.mjs";

const skip = unlessInstalled();
const device = await startDevice();
after(device.close);
const SETTINGS = { browser: { playwrightPath: PLAYWRIGHT }, gui: {}, mobile: { device: device.address } };
const PACKAGES = { browser: "chromium", gui: "xdotool xvfb", mobile: "adb" };

/** The options of a sandbox whose PATH has only a few of the most basic programs. */
function bareSystem() {
  const folder = scratchFolder();
  chmodSync(folder, 0o755);
  for (const name of ["base64", "dirname", "mkdir"]) symlinkSync(`/usr/bin/${name}`, join(folder, name));
  return { provider: { name: "local", readOnlyPaths: [folder] }, env: { PATH: folder } };
}

for (const [type, settings] of Object.entries(SETTINGS)) {
  test(`${type} needs a real OS`, async (t) => {
    const connecting = connect(t, type, { ...settings, sandbox: { provider: "virtual" } });
    await assert.rejects(connecting, sandboxError("UNSUPPORTED", /provider with a real OS/));
  });

  test(`${type} says what to install`, { skip }, async (t) => {
    const connecting = connect(t, type, { ...settings, sandbox: bareSystem() });
    await assert.rejects(connecting, sandboxError("UNSUPPORTED", new RegExp(`apt-get install ${PACKAGES[type]}$`)));
  });
}

test("browser says how to get Playwright", { skip }, async (t) => {
  const connecting = connect(t, "browser", { playwrightPath: "/usr/lib/not-playwright" });
  await assert.rejects(connecting, sandboxError("UNSUPPORTED", /npm install playwright-core/));
});

test("gui says how to get the window manager that it is told to use", {
  skip: unlessInstalled("xdotool"),
}, async (t) => {
  const connecting = connect(t, "gui", { windowManager: "absent-wm" });
  await assert.rejects(connecting, sandboxError("UNSUPPORTED", /apt-get install absent-wm$/));
});

test("a bad setting is named", async (t) => {
  const refuses = (type, settings, message) =>
    assert.rejects(connect(t, type, settings), sandboxError("INVALID_ARGUMENT", message));
  await refuses("browser", { viewport: { width: 1, height: 600 } }, /types.browser.viewport.width must be at least/);
  await refuses("gui", { screen: { width: 800 } }, /types.gui.screen.height is required/);
  await refuses("mobile", { device: "-s phone" }, /types.mobile.device/);
  await refuses("gui", { windowManager: true }, /types.gui.windowManager/);
  await refuses("mobile", {}, /types.mobile.device/);
  await refuses("agentbay", { device: "watch" }, /types.agentbay.device must be one of/);
});
