// Each type through `tenantbox serve`, on the profile of its name. The other files test the methods one by one.
import assert from "node:assert/strict";
import { test } from "node:test";
import { SandboxService } from "../../dist/index.js";
import { skip as skipClouds, startCloud } from "../clouds/index.mjs";
import { startServer } from "../service/server.mjs";
import { sandboxError } from "../support.mjs";
import { startDevice } from "./android.mjs";
import { startSite } from "./site.mjs";
import {
  ADDRESS,
  auditOf,
  colourAt,
  imagesSeenByModel,
  openWindow,
  PLAYWRIGHT,
  refOf,
  SECRET,
  sizeOf,
  unlessInstalled,
} from "./support.mjs";

/** `reconnect` gives the same sandbox through another client. */
async function connectRemotely(t, type, profile, settings) {
  const server = await startServer({ config: { profiles: { [type]: profile } } });
  const services = [];
  t.after(() => Promise.all(services.map((service) => service.stop())).finally(() => server.stop()));
  const reconnect = async () => {
    services.push(new SandboxService({ ...server.access, types: { [type]: settings } }));
    return (await services.at(-1).connect({ ...ADDRESS, types: [type] }))[0];
  };
  return { sandbox: await reconnect(), reconnect };
}

/** The service's Node.js, wherever it is installed. */
function local(...readOnlyPaths) {
  const folder = process.execPath.replace(/\/node$/, "");
  const provider = { name: "local", memory: "2Gi", readOnlyPaths: [process.execPath, ...readOnlyPaths] };
  return { provider, env: { PATH: `${folder}:/usr/bin:/bin` } };
}

test("browser", { skip: unlessInstalled("chromium") }, async (t) => {
  const site = await startSite(t);
  const profile = { ...local(PLAYWRIGHT), allowedHosts: [site.host], secrets: [SECRET], blockedPatterns: ["launch"] };
  const { sandbox, reconnect } = await connectRemotely(t, "browser", profile, { playwrightPath: PLAYWRIGHT });
  assert.equal((await sandbox.browser_navigate(`${site.url}/secret`)).title, "Key ***REDACTED***");
  await assert.rejects(sandbox.browser_navigate(`${site.url}/away`), sandboxError("BLOCKED", /allowedHosts/));
  assert.equal(site.other.connections, 0);
  await assert.rejects(sandbox.browser_navigate(`${site.url}/launch`), sandboxError("BLOCKED"));
  await sandbox.home.volume.writeFile("/workspace/keys.txt", SECRET);
  await assert.rejects(sandbox.browser_file_upload(["keys.txt"]), sandboxError("BLOCKED", /holds a secret/));
  const page = await sandbox.browser_navigate(`${site.url}/widgets`);
  await sandbox.close();

  const again = await reconnect();
  const { downloads } = await again.browser_click({ ref: refOf(page, "Report") });
  assert.equal(await again.readFile(downloads[0]), "a,b\n1,2\n");
  assert.deepEqual((await imagesSeenByModel(again, "browser_take_screenshot", {})).map(sizeOf), [[1280, 720]]);
  assert.ok((await auditOf(again, "tool")).includes("browser_take_screenshot {}"));
});

test("gui", { skip: unlessInstalled("Xvfb", "xdotool", "wish") }, async (t) => {
  const { sandbox } = await connectRemotely(t, "gui", local(), { windowManager: false });
  const eventsUpTo = await openWindow(sandbox);
  await sandbox.computer_use("left_click", [100, 40]);
  await sandbox.computer_use({ action: "type", text: "from afar\n" });
  await eventsUpTo("entered from afar");
  assert.equal(colourAt((await sandbox.computer_use("screenshot")).image, [300, 200]), "#2060c0");
});

test("mobile", { skip: unlessInstalled("adb") }, async (t) => {
  const [device, other] = [await startDevice(), await startDevice()];
  for (const { close } of [device, other]) t.after(close);
  const profile = { ...local(), allowedHosts: [device.address] };
  const { sandbox } = await connectRemotely(t, "mobile", profile, { device: device.address });
  await sandbox.mobile_tap([1, 2]);
  assert.deepEqual(device.takeInput(), [["tap", "1", "2"]]);

  const { sandbox: refused } = await connectRemotely(t, "mobile", profile, { device: other.address });
  await assert.rejects(refused.mobile_tap([1, 2]), sandboxError("BLOCKED", /allowedHosts/));
});

test("agentbay", { skip: skipClouds }, async (t) => {
  const cloud = await startCloud("agentbay");
  const profile = { provider: cloud.provider, network: "open" };
  const { sandbox } = await connectRemotely(t, "agentbay", profile).finally(() => t.after(() => cloud.close()));
  assert.deepEqual(await sandbox.computer_use("left_click", [3, 4]), { x: 3, y: 4 });
  assert.deepEqual(sizeOf((await sandbox.computer_use("screenshot")).image), [1024, 768]);
  assert.equal(cloud.leftovers().length, 1);
  await sandbox.close();
  assert.deepEqual(cloud.leftovers(), []);
});

test("agentbay's browser", { skip: skipClouds || unlessInstalled("chromium") }, async (t) => {
  const [site, cloud] = [await startSite(t), await startCloud("agentbay")];
  const profile = { provider: { ...cloud.provider, image: "browser_latest" }, network: "open" };
  const connecting = connectRemotely(t, "agentbay", profile, { device: "browser", playwrightPath: PLAYWRIGHT });
  const { sandbox } = await connecting.finally(() => t.after(() => cloud.close()));
  assert.equal((await sandbox.browser_navigate(`${site.url}/form`)).title, "Sign up");
  const { path, image } = await sandbox.browser_take_screenshot();
  assert.equal((await sandbox.readFileBytes(path)).toString("base64"), image.data);
});
