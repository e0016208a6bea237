// The real adb on the local provider, and a stand-in for the device.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readdirSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { sandboxError } from "../support.mjs";
import { startDevice } from "./android.mjs";
import { auditOf, connect, imagesSeenByModel, SECRET, unlessInstalled } from "./support.mjs";

const skip = unlessInstalled("adb");
/** Larger than `limits.outputBytes`, and with every byte that a terminal would change. */
const SCREEN = Buffer.concat([Buffer.from("89504e470d0a1a0a", "hex"), randomBytes(1_500_000)]);

async function connectTo(t, options, sandbox) {
  const device = await startDevice(options);
  t.after(device.close);
  return { device, mobile: await connect(t, "mobile", { device: device.address, sandbox }) };
}

test("the mobile sandbox", { skip }, async (t) => {
  const { device, mobile } = await connectTo(t, { screen: SCREEN }, { blockedPatterns: [/POWER/] });

  await t.test("taps, swipes and presses keys", async () => {
    assert.deepEqual(await mobile.mobile_tap([10, 20]), { success: true });
    await mobile.mobile_swipe([1, 2], [3, 4]);
    await mobile.tools.mobile_swipe.execute({ start: [5, 6], end: [5, 6], duration: 900 });
    await mobile.mobile_key_event(3);
    await mobile.mobile_key_event("back");
    assert.deepEqual(
      device.takeInput().map((words) => words.join(" ")),
      ["tap 10 20", "swipe 1 2 3 4 300", "swipe 5 6 5 6 900", "keyevent 3", "keyevent KEYCODE_BACK"],
    );
  });

  await t.test("types text as it is, whatever the device's shell would make of it", async () => {
    const text = `it's $(: > a) \`: > b\`; : > c "quoted" \\ * & |`;
    await mobile.mobile_input_text(`${text}\n5%s`);
    // Android would read %s, in one piece, as a space.
    const rest = ["5", "%", "s"].map((piece) => ["text", piece]);
    assert.deepEqual(device.takeInput(), [["text", text], ["keyevent", "KEYCODE_ENTER"], ...rest]);
    assert.deepEqual(readdirSync(device.file(".")), ["screen"]);
  });

  await t.test("gives the screen's size, and its picture byte for byte", async () => {
    assert.deepEqual(await mobile.mobile_get_screen_resolution(), { width: 720, height: 1600 });
    const { image, path } = await mobile.mobile_get_screenshot("phone.png");
    assert.ok(SCREEN.equals(Buffer.from(image.data, "base64")));
    assert.ok(SCREEN.equals(await mobile.home.volume.readFileBytes(path)));
    const [seen] = await imagesSeenByModel(mobile, "mobile_get_screenshot", {});
    assert.ok(seen.data === image.data);
  });

  await t.test("passes the guard, types no secret, and is audited", async () => {
    await assert.rejects(mobile.mobile_key_event("POWER"), sandboxError("BLOCKED"));
    await assert.rejects(mobile.mobile_input_text(SECRET), sandboxError("BLOCKED", /secret/));
    assert.deepEqual(device.takeInput(), []);
    assert.ok((await auditOf(mobile, "tool")).includes('mobile_tap {"coordinate":[10,20]}'));
  });

  await t.test("gives the model no shell, with which it could use adb as it liked", () => {
    assert.deepEqual(
      Object.keys(mobile.tools).filter((name) => !name.startsWith("mobile_")),
      [],
    );
  });

  await t.test("says what is wrong with bad input", async () => {
    await assert.rejects(mobile.mobile_key_event("3; id"), sandboxError("INVALID_ARGUMENT", /code must/));
    await assert.rejects(mobile.mobile_tap([1]), sandboxError("INVALID_ARGUMENT", /at least 2 items/));
    await assert.rejects(mobile.mobile_input_text("é"), sandboxError("INVALID_ARGUMENT", /only ASCII/));
  });

  await t.test("says why the device failed, or that it has gone", async () => {
    writeFileSync(device.file("broken"), "");
    await assert.rejects(mobile.mobile_tap([1, 1]), sandboxError("PROVIDER_UNREACHABLE", /Can't find service/));
    device.close();
    await assert.rejects(mobile.mobile_tap([1, 1]), sandboxError("PROVIDER_UNREACHABLE", /that it is running/));
  });
});

test("a device that asks its owner is waited for", { skip }, async (t) => {
  const { device, mobile } = await connectTo(t, { owner: "allows" });
  await mobile.mobile_tap([1, 2]);
  assert.deepEqual(device.takeInput(), [["tap", "1", "2"]]);
});

test("a device whose owner does not answer gives UNAUTHORIZED", { skip }, async (t) => {
  const { mobile } = await connectTo(t, { owner: "ignores" }, { limits: { timeoutMs: 8000 } });
  await assert.rejects(mobile.mobile_tap([1, 2]), sandboxError("UNAUTHORIZED", /Allow debugging/));
});
