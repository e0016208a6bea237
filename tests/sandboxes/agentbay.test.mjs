// The agentbay type, on AgentBay's stand-in. That records what its desktop and phone are told, and has a real Chromium.
import assert from "node:assert/strict";
import { test } from "node:test";
import { skip, startCloud } from "../clouds/index.mjs";
import { sandboxError } from "../support.mjs";
import { startSite } from "./site.mjs";
import { auditOf, connect, imagesSeenByModel, PLAYWRIGHT, refOf, SECRET, sizeOf, unlessInstalled } from "./support.mjs";

async function connectTo(t, settings, cloudOptions) {
  const cloud = await startCloud("agentbay", cloudOptions);
  const sandbox = { provider: cloud.provider, network: "open", blockedPatterns: [/launch/] };
  const agentbay = await connect(t, "agentbay", { ...settings, sandbox }).finally(() => t.after(() => cloud.close()));
  /** What the device was told to do since this was last called. */
  const takeActions = () =>
    (cloud.sandboxes()[0]?.actions.splice(0) ?? [])
      .filter(({ name }) => !["get_cursor_position", "screenshot"].includes(name))
      .map(({ name, args }) => [name, args]);
  return { cloud, agentbay, takeActions };
}

test("it has a shell, and its session ends when it is disposed", { skip }, async (t) => {
  const { cloud, agentbay } = await connectTo(t);
  assert.equal((await agentbay.bash(`echo ${SECRET} | tee kept.txt`)).stdout, "***REDACTED***\n");
  assert.deepEqual(Object.keys(agentbay.tools).sort(), ["bash", "computer_use", "readFile", "writeFile"]);
  await assert.rejects(agentbay.mobile_tap([1, 1]), sandboxError("UNSUPPORTED", /device to "mobile"/));
  assert.equal(cloud.leftovers().length, 1);
  await agentbay[Symbol.asyncDispose]();
  assert.deepEqual(cloud.leftovers(), []);
});

test("its desktop", { skip }, async (t) => {
  const { agentbay, takeActions } = await connectTo(t, { device: "desktop" });
  assert.deepEqual(await agentbay.computer_use("mouse_move", [10, 20]), { x: 10, y: 20 });
  await agentbay.computer_use("double_click");
  await agentbay.computer_use("left_click_drag", [30, 40]);
  await agentbay.computer_use("scroll", [5, 6]);
  await agentbay.computer_use({ action: "type", text: "$(id)" });
  await agentbay.computer_use({ action: "key", text: "ctrl+c Return" });
  await assert.rejects(agentbay.computer_use({ action: "type", text: "launch" }), sandboxError("BLOCKED"));
  await assert.rejects(agentbay.computer_use({ action: "type", text: SECRET }), sandboxError("BLOCKED"));
  await assert.rejects(agentbay.computer_use("triple_click"), sandboxError("UNSUPPORTED"));
  assert.deepEqual(takeActions(), [
    ["move_mouse", { x: 10, y: 20 }],
    ["click_mouse", { x: 10, y: 20, button: "double_left" }],
    ["drag_mouse", { from_x: 10, from_y: 20, to_x: 30, to_y: 40, button: "left" }],
    ["scroll", { x: 5, y: 6, direction: "down", amount: 3 }],
    ["input_text", { text: "$(id)" }],
    ["press_keys", { keys: ["Ctrl", "c"], hold: false }],
    ["press_keys", { keys: ["Enter"], hold: false }],
  ]);
  assert.ok((await auditOf(agentbay, "tool")).includes('computer_use {"action":"double_click"}'));

  const [seen] = await imagesSeenByModel(agentbay, "computer_use", { action: "screenshot", filename: "a.png" });
  assert.deepEqual(sizeOf(seen), [1024, 768]);
  assert.equal((await agentbay.home.volume.readFileBytes("/workspace/a.png")).toString("base64"), seen.data);
  const outside = agentbay.computer_use({ action: "screenshot", filename: "../a.png" });
  await assert.rejects(outside, sandboxError("INVALID_ARGUMENT", /not a path inside/));
});

test("its phone", { skip }, async (t) => {
  const { agentbay, takeActions } = await connectTo(t, { device: "mobile" });
  await agentbay.mobile_tap([1, 2]);
  await agentbay.mobile_swipe([1, 2], [3, 4]);
  await agentbay.mobile_input_text("it's 日本");
  await agentbay.mobile_key_event("KEYCODE_HOME");
  await assert.rejects(agentbay.mobile_key_event("CAMERA"), sandboxError("INVALID_ARGUMENT", /by its number/));
  assert.deepEqual(takeActions(), [
    ["tap", { x: 1, y: 2 }],
    ["swipe", { start_x: 1, start_y: 2, end_x: 3, end_y: 4, duration_ms: 300 }],
    ["input_text", { text: "it's 日本" }],
    ["send_key", { key: 3 }],
  ]);
  assert.deepEqual(await agentbay.mobile_get_screen_resolution(), { width: 1080, height: 1920 });
  assert.deepEqual(sizeOf((await agentbay.mobile_get_screenshot()).image), [1080, 1920]);
});

test("a session that gives only a screenshot's address", { skip }, async (t) => {
  const { cloud, agentbay } = await connectTo(t, { device: "desktop" }, { link: false });
  assert.deepEqual(sizeOf((await agentbay.computer_use("screenshot")).image), [1024, 768]);

  const { other } = await startSite(t);
  const tools = cloud.toolsOf("linux_latest");
  cloud.toolsOf = () => ({ ...tools, system_screenshot: [{}, () => `${other.url}/a.png`] });
  await assert.rejects(agentbay.computer_use("screenshot"), sandboxError("BLOCKED", /not AgentBay's storage/));
  assert.equal(other.connections, 0);
});

test("its browser", { skip: skip || unlessInstalled("chromium") }, async (t) => {
  const site = await startSite(t);
  const { cloud, agentbay } = await connectTo(t, { device: "browser", playwrightPath: PLAYWRIGHT });
  await agentbay.writeFile("cv.txt", "Wrote the first program.");
  const form = await agentbay.browser_navigate(`${site.url}/form`);
  await agentbay.browser_type({ ref: refOf(form, "Name"), text: "Ada" });
  await assert.rejects(agentbay.browser_type({ ref: refOf(form, "Name"), text: "launch" }), sandboxError("BLOCKED"));
  await assert.rejects(
    agentbay.browser_file_upload(["none.txt"], refOf(form, "Attachment")),
    sandboxError("NOT_FOUND"),
  );
  await agentbay.browser_file_upload(["cv.txt"], refOf(form, "Attachment"));
  assert.equal((await agentbay.browser_click({ ref: refOf(form, "Send") })).title, "Thanks");
  assert.match(site.posts[0], /\nAda\r.*the first program/s);

  await agentbay.browser_take_screenshot();
  const { path, image } = await agentbay.browser_take_screenshot();
  assert.deepEqual([path, sizeOf(image)], ["/workspace/screenshots/page-2.png", [1280, 720]]);
  assert.equal((await agentbay.readFileBytes(path)).toString("base64"), image.data);

  assert.equal((await agentbay.browser_navigate(`${site.url}/secret`)).title, "Key ***REDACTED***");
  assert.deepEqual((await agentbay.browser_navigate(`${site.url}/report`)).notes, [
    "This browser cannot download files.",
  ]);
  await assert.rejects(agentbay.browser_navigate("file:///workspace/cv.txt"), sandboxError("BLOCKED"));
  await agentbay.close();
  assert.deepEqual(cloud.leftovers(), []);
});

test("its browser says how to get Playwright", { skip }, async (t) => {
  const connecting = connectTo(t, { device: "browser", playwrightPath: "/usr/lib/not-playwright" });
  await assert.rejects(connecting, sandboxError("UNSUPPORTED", /npm install playwright-core/));
});
