// What the tests of the sandbox types share.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { inflateSync } from "node:zlib";
import { MockLanguageModelV3 } from "ai/test";
import { SandboxService } from "../../dist/index.js";
import { scriptedModel } from "../agent/model.mjs";
import { scratchFolder, until } from "../support.mjs";

export const PLAYWRIGHT = fileURLToPath(new URL("node_modules/playwright-core", import.meta.url));
export const SECRET = "made-up-secret-0451";
export const ADDRESS = { userId: "ada", sessionId: "chat" };

/** False, or why a test that needs the `local` provider and these programs is skipped. */
export function unlessInstalled(...programs) {
  if (process.platform !== "linux") return "the local provider confines only on Linux";
  const missing = ["bwrap", ...programs].find((name) => spawnSync("sh", ["-c", `command -v ${name}`]).status !== 0);
  return missing ? `${missing} is not installed` : false;
}

/** An embedded sandbox of one type, on `local` unless `sandbox` names a provider. It is released after the test `t`. */
export async function connect(t, type, { sandbox, ...settings } = {}) {
  const options = { provider: "local", secrets: [SECRET], ...sandbox };
  const service = new SandboxService({ dataDir: scratchFolder(), sandbox: options, types: { [type]: settings } });
  t.after(() => service.release(ADDRESS).finally(() => service.stop()));
  const [connected] = await service.connect({ ...ADDRESS, types: [type] });
  return connected;
}

/** The ref of the element with this accessible name. */
export function refOf({ snapshot }, name) {
  const ref = new RegExp(`"${name}".*?\\[ref=(\\w+)\\]`).exec(snapshot)?.[1];
  assert.ok(ref, `No ${name} in:\n${snapshot}`);
  return ref;
}

/** Runs a turn in which the model makes one call, and gives the images that it is then sent. */
export async function imagesSeenByModel(sandbox, toolName, input) {
  const model = scriptedModel(MockLanguageModelV3, [[toolName, input]]);
  await sandbox.run("Look.", { model });
  const { output } = model.doGenerateCalls.at(-1).prompt.at(-1).content[0];
  assert.equal(output.type, "content", JSON.stringify(output));
  return output.value.filter(({ type }) => type === "image-data");
}

export async function auditOf(sandbox, kind) {
  return (await sandbox.home.audit.list({ kind })).map(({ subject }) => subject);
}

export function sizeOf({ data }) {
  const png = Buffer.from(data, "base64");
  assert.equal(png.toString("latin1", 1, 4), "PNG");
  return [png.readUInt32BE(16), png.readUInt32BE(20)];
}

/** Of an RGB PNG with one chunk of data and no filters, as `#rrggbb`. */
export function colourAt(image, [x, y]) {
  const png = Buffer.from(image.data, "base64");
  const rows = inflateSync(png.subarray(png.indexOf("IDAT") + 4));
  const start = y * (1 + sizeOf(image)[0] * 3) + 1 + x * 3;
  return `#${rows.toString("hex", start, start + 3)}`;
}

/** Opens window.tcl on the desktop. Gives a function that waits for an event, and takes all up to it. */
export async function openWindow(gui) {
  await gui.writeFile("window.tcl", readFileSync(new URL("window.tcl", import.meta.url)));
  await gui.bash(": > /tmp/events; setsid wish window.tcl >/tmp/wish.log 2>&1 &");
  let taken = 0;
  const eventsUpTo = async (last) => {
    let events = [];
    await until(async () => {
      events = (await gui.bash("cat /tmp/events")).stdout.split("\n").slice(taken);
      return events.includes(last);
    }).catch(() => assert.fail(`No ${last} in:\n${events.join("\n")}`));
    const count = events.indexOf(last) + 1;
    taken += count;
    return events.slice(0, count);
  };
  await eventsUpTo("ready");
  return eventsUpTo;
}
