// Debian's Chromium on the local provider. The tests share one browser, since starting it is most of their time.
import assert from "node:assert/strict";
import { createHash, X509Certificate } from "node:crypto";
import { chmodSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { test } from "node:test";
import { issueCertificate } from "../certificate.mjs";
import { sandboxError, scratchFolder, until } from "../support.mjs";
import { listen, startSite } from "./site.mjs";
import { auditOf, connect, imagesSeenByModel, PLAYWRIGHT, refOf, SECRET, sizeOf, unlessInstalled } from "./support.mjs";

const skip = unlessInstalled("chromium", "openssl");
const OWN_PORT = 8123;

/** A site on https, and a script that starts a Chromium which trusts its key. */
async function startSecureSite(t) {
  const { tls } = issueCertificate("IP:127.0.0.1");
  const server = createServer(tls, (_, response) => response.end("over TLS"));
  const key = new X509Certificate(tls.cert).publicKey.export({ type: "spki", format: "der" });
  const trust = `--ignore-certificate-errors-spki-list=${createHash("sha256").update(key).digest("base64")}`;
  const chromium = join(scratchFolder(), "chromium");
  writeFileSync(chromium, `#!/bin/sh\nexec chromium ${trust} "$@"\n`, { mode: 0o755 });
  chmodSync(join(chromium, ".."), 0o755);
  return { host: await listen(t, server), chromium };
}

test("the browser sandbox", { skip }, async (t) => {
  const [site, secure] = [await startSite(t), await startSecureSite(t)];
  const browser = await connect(t, "browser", {
    playwrightPath: PLAYWRIGHT,
    viewport: { width: 800, height: 600 },
    localPorts: [OWN_PORT],
    executablePath: secure.chromium,
    sandbox: {
      provider: { name: "local", readOnlyPaths: [secure.chromium] },
      allowedHosts: [site.host, secure.host],
      allowedMethods: ["GET", "POST"],
      blockedPatterns: [/drop table/i],
    },
  });
  const visit = (path) => browser.browser_navigate(site.url + path);
  const click = (state, name, options) => browser.browser_click({ ref: refOf(state, name), ...options });

  await t.test("fills in a form, with a file from the workspace, and sends it", async () => {
    await browser.writeFile("cv.txt", "Wrote the first program.");
    const form = await visit("/form");
    assert.equal(form.title, "Sign up");
    await browser.browser_type("the name", refOf(form, "Name"), "Ada '$(id)' 日本");
    await browser.browser_select_option("the plan", refOf(form, "Plan"), ["Professional"]);
    await click(form, "Agree");
    assert.match((await click(form, "Attachment")).notes.join(), /file chooser is open/);
    await browser.browser_file_upload(["cv.txt"]);
    assert.match((await click(form, "Send")).snapshot, /heading "Thank you"/);
    for (const part of ["Ada '$(id)' 日本", "\npro\r", 'name="terms"', 'filename="cv.txt"', "the first program"]) {
      assert.ok(site.posts.at(-1).includes(part), part);
    }
  });

  await t.test("follows a redirect, and goes back and forward", async () => {
    await visit("/thanks");
    assert.equal((await visit("/moved")).url, `${site.url}/form`);
    assert.equal((await browser.browser_navigate_back()).title, "Thanks");
    assert.equal((await browser.browser_navigate_forward()).title, "Sign up");
  });

  await t.test("opens a page over https", async () => {
    assert.match((await browser.browser_navigate(`https://${secure.host}/`)).snapshot, /over TLS/);
    assert.ok((await auditOf(browser, "network")).includes(secure.host));
  });

  await t.test("hovers, clicks, drags, presses keys and waits", async () => {
    const page = await visit("/widgets");
    assert.match((await browser.browser_hover({ ref: refOf(page, "Target") })).snapshot, /hovered/);
    assert.match((await click(page, "Target", { double_click: true })).snapshot, /double/);
    assert.match((await click(page, "Target", { button: "right" })).snapshot, /menu/);
    const dragged = await browser.browser_drag({ start_ref: refOf(page, "Card"), end_ref: refOf(page, "Bin") });
    assert.match(dragged.snapshot, /dropped/);
    assert.match(
      (await browser.browser_type({ ref: refOf(page, "Keys"), text: "xy", slowly: true })).snapshot,
      /key y/,
    );
    assert.match((await browser.browser_press_key("ArrowLeft")).snapshot, /key ArrowLeft/);
    await click(page, "Later");
    assert.match((await browser.browser_wait_for({ text: "arrived late" })).snapshot, /arrived late/);
  });

  await t.test("shows a dialog, and does nothing else until it is answered", async () => {
    const page = await visit("/widgets");
    assert.deepEqual((await click(page, "Ask")).dialog, { type: "prompt", message: "Who?" });
    await assert.rejects(click(page, "Confirm"), sandboxError("INVALID_ARGUMENT", /browser_handle_dialog/));
    assert.match((await browser.browser_handle_dialog(true, "Ada")).snapshot, /prompt gave Ada/);
    await click(page, "Confirm");
    assert.match((await browser.browser_handle_dialog(false)).snapshot, /confirm gave false/);
    await assert.rejects(browser.browser_handle_dialog(true), sandboxError("INVALID_ARGUMENT", /No dialog/));
  });

  await t.test("opens, lists, selects and closes tabs", async () => {
    await click(await visit("/widgets"), "Popup");
    const titles = async () =>
      (await browser.browser_tab_list()).tabs.map((tab) => tab.title + (tab.current ? "*" : ""));
    await until(async () => (await titles()).includes("Sign up"));
    await browser.browser_tab_new(`${site.url}/thanks`);
    assert.deepEqual(await titles(), ["Widgets", "Sign up", "Thanks*"]);
    assert.equal((await browser.browser_tab_select(2)).title, "Sign up");
    await browser.browser_tab_close();
    await browser.browser_tab_close(1);
    assert.deepEqual(await titles(), ["Thanks*"]);
    await assert.rejects(browser.browser_tab_select(5), sandboxError("NOT_FOUND", /no tab 5/));
  });

  await t.test("lists the console's messages and the requests", async () => {
    await click(await visit("/widgets?listed"), "Log");
    const [warning, error] = (await browser.browser_console_messages()).messages.slice(-2);
    assert.deepEqual(warning, { type: "warning", text: "careful" });
    assert.match(error.text, /undefinedFunction is not defined/);
    const { requests } = await browser.browser_network_requests();
    assert.deepEqual(requests.at(-1), { method: "GET", url: `${site.url}/widgets?listed`, status: 200 });
  });

  await t.test("gives a long page in parts", async () => {
    const first = await visit("/long");
    assert.ok(first.snapshot.length < 30_000);
    const [, last, offset] = /Paragraph (\d+)\n\[\d+ more lines.* offset (\d+)/.exec(first.snapshot);
    const { snapshot } = await browser.browser_snapshot(Number(offset));
    assert.match(snapshot.split("\n")[0], new RegExp(`Paragraph ${Number(last) + 1}$`));
  });

  await t.test("saves screenshots and PDFs in the workspace, and nowhere else", async () => {
    const form = await visit("/form");
    const { path, image } = await browser.browser_take_screenshot();
    assert.equal(path, "/workspace/screenshots/page.png");
    assert.deepEqual(sizeOf(image), [800, 600]);
    assert.equal((await browser.readFileBytes(path)).toString("base64"), image.data);
    const part = await browser.browser_take_screenshot({ ref: refOf(form, "Send") });
    assert.equal(part.path, "/workspace/screenshots/page-2.png");
    assert.ok(sizeOf(part.image)[0] < 200);
    assert.equal((await browser.browser_take_screenshot({ filename: "a.jpg" })).image.mediaType, "image/jpeg");
    const pdf = await browser.readFileBytes((await browser.browser_pdf_save("form.pdf")).path);
    assert.equal(pdf.toString("latin1", 0, 5), "%PDF-");
    await browser.bash("ln -s /tmp out");
    for (const filename of ["../a.png", "/tmp/a.png", "out/a.png"]) {
      const refusal = sandboxError("INVALID_ARGUMENT", /not a path inside/);
      await assert.rejects(browser.browser_take_screenshot({ filename }), refusal);
    }
  });

  await t.test("says so when the workspace does not take a file", async () => {
    await browser.home.volume.writeFile("/workspace/.env", "A=1");
    const { notes } = await browser.browser_take_screenshot({ filename: ".env" });
    assert.match(notes.join(), /Not saved.*protected/);
    assert.equal(await browser.home.volume.readFile("/workspace/.env"), "A=1");
  });

  await t.test("shows the model a screenshot as an image", async () => {
    await browser.browser_resize(640, 480);
    assert.deepEqual((await imagesSeenByModel(browser, "browser_take_screenshot", {})).map(sizeOf), [[640, 480]]);
  });

  await t.test("saves downloads in the workspace, whatever name the server gives", async () => {
    const [clicked] = (await click(await visit("/widgets"), "Report")).downloads;
    const [visited] = (await visit("/report")).downloads;
    assert.notEqual(clicked, visited);
    for (const path of [clicked, visited]) {
      assert.match(path, /^\/workspace\/downloads\/[^/]*report[^/]*\.csv$/);
      assert.equal(await browser.home.volume.readFile(path), "a,b\n1,2\n");
    }
  });

  await t.test("downloads a PDF, which a snapshot could not show", async () => {
    const { downloads } = await visit("/paper.pdf");
    assert.deepEqual(downloads, ["/workspace/downloads/paper.pdf"]);
    assert.equal(await browser.readFile(downloads[0]), "%PDF-1.4\n");
  });

  await t.test("binds addresses, redirects, links and subresources by allowedHosts", async () => {
    const blocked = sandboxError("BLOCKED", /allowedHosts/);
    await assert.rejects(browser.browser_navigate(site.other.url), blocked);
    await assert.rejects(browser.browser_navigate(site.other.url.replace("http", "https")), blocked);
    await assert.rejects(visit("/away"), blocked);
    await visit("/reaching-out");
    const page = await browser.browser_wait_for({ text: "all tried" });
    const { requests } = await browser.browser_network_requests();
    const refused = requests.filter((request) => request.blocked).map(({ url }) => url);
    for (const name of ["style", "image", "redirected", "frame", "script"]) {
      assert.ok(refused.includes(`${site.other.url}/${name}`), `${name} in ${JSON.stringify(requests)}`);
    }
    assert.match((await click(page, "Away")).notes.join(), /The sandbox blocked GET .*\/link/);
    assert.equal(site.other.connections, 0);
    assert.match(JSON.stringify(await browser.home.audit.list()), new RegExp(`${site.other.url}/image`));
  });

  await t.test("tells a server's own errors from a refusal", async () => {
    const { snapshot, notes } = await visit("/forbidden");
    assert.match(snapshot, /Members only/);
    assert.deepEqual(notes, [`GET ${site.url}/forbidden got the status 403.`]);
    await assert.rejects(visit("/absent"), sandboxError("PROVIDER_UNREACHABLE", /status 404, and no page/));
    await assert.rejects(visit("/broken"), sandboxError("PROVIDER_UNREACHABLE", /broken did not load/));
  });

  await t.test("reaches the sandbox's own servers only on localPorts", async () => {
    const server = `for (const port of [${OWN_PORT}, ${OWN_PORT + 1}])
      require("http").createServer((_, reply) => reply.end("made here")).listen(port, "127.0.0.1", () => console.log(port))`;
    await browser.writeFile("server.js", server);
    await browser.bash(`setsid ${process.execPath} server.js >/tmp/ports 2>&1 &`);
    await until(async () => (await browser.bash("wc -l < /tmp/ports")).stdout === "2\n");
    assert.match((await browser.browser_navigate(`http://localhost:${OWN_PORT}`)).snapshot, /made here/);
    await assert.rejects(browser.browser_navigate(`http://localhost:${OWN_PORT + 1}`), sandboxError("BLOCKED"));
  });

  await t.test("refuses file: and the browser's own pages", async () => {
    for (const url of [
      "file:///workspace/cv.txt",
      " FILE:/workspace/cv.txt",
      "view-source:file:///workspace/cv.txt",
      "chrome://version",
    ]) {
      await assert.rejects(browser.browser_navigate(url), sandboxError("BLOCKED", /Use http or https/));
      await assert.rejects(browser.browser_tab_new(url), sandboxError("BLOCKED"));
    }
    await assert.rejects(visit("/to-file"), sandboxError("BLOCKED", /not http or https/));
    assert.equal((await click(await visit("/widgets"), "Local file")).title, "Widgets");
  });

  await t.test("redacts what a page shows, and sends no secret or protected file to one", async () => {
    const page = await visit("/secret");
    assert.equal(page.title, "Key ***REDACTED***");
    assert.match(page.snapshot, /The key is \*\*\*REDACTED/);
    assert.equal((await browser.browser_console_messages()).messages.at(-1).text, "***REDACTED***");
    assert.match((await visit("/pem")).snapshot, /PRIVATE KEY----- \*\*\*REDACTED\*\*\*/);
    const form = await visit("/form");
    await assert.rejects(visit(`/form?key=${SECRET}`), sandboxError("BLOCKED", /secret/));
    await assert.rejects(browser.browser_type({ ref: refOf(form, "Name"), text: SECRET }), sandboxError("BLOCKED"));
    await browser.home.volume.writeFile("/workspace/keys.txt", `key=${SECRET}`);
    await browser.home.volume.writeFile("/workspace/.env", "A=1");
    for (const path of ["keys.txt", ".env"]) {
      await assert.rejects(browser.browser_file_upload([path], refOf(form, "Attachment")), sandboxError("BLOCKED"));
    }
    assert.ok(!JSON.stringify(await browser.home.audit.list()).includes(SECRET));
  });

  await t.test("finds a secret in an upload that is too large to read at once", async () => {
    const ref = refOf(await visit("/form"), "Attachment");
    const bytes = Buffer.alloc(1_200_000, 0xff);
    await browser.home.volume.writeFile("/workspace/large.bin", bytes);
    await browser.browser_file_upload(["large.bin"], ref);
    // Across the end of the first piece, which has a third of limits.outputBytes.
    bytes.write(SECRET, Math.floor(2 ** 20 / 3) - 5);
    await browser.home.volume.writeFile("/workspace/large.bin", bytes);
    await assert.rejects(browser.browser_file_upload(["large.bin"], ref), sandboxError("BLOCKED", /holds a secret/));
  });

  await t.test("makes no requests of its own", async () => {
    const subjects = await auditOf(browser, ["network", "guardrail_block"]);
    assert.deepEqual(
      subjects.filter((subject) => /^(\w+:\/\/|[\w.-]+:\d+$)/.test(subject) && !/127\.0\.0\.1|localhost/.test(subject)),
      [],
    );
  });

  await t.test("passes the guard, and is audited", async () => {
    const ref = refOf(await visit("/form"), "Name");
    await assert.rejects(browser.browser_type({ ref, text: "DROP TABLE users" }), sandboxError("BLOCKED"));
    assert.doesNotMatch((await browser.browser_snapshot()).snapshot, /DROP/);
    assert.ok((await auditOf(browser, "tool")).includes(`browser_navigate {"url":"${site.url}/form"}`));
  });

  await t.test("says what is wrong with bad input, as a method and as a tool", async () => {
    await assert.rejects(browser.browser_navigate(site.host), sandboxError("INVALID_ARGUMENT", /whole address/));
    await assert.rejects(browser.browser_click({ ref: "body" }), sandboxError("INVALID_ARGUMENT", /ref must match/));
    await assert.rejects(browser.browser_press_key("Nope"), sandboxError("INVALID_ARGUMENT", /Unknown key/));
    await assert.rejects(browser.browser_wait_for({}), sandboxError("INVALID_ARGUMENT", /Give time/));
    assert.match((await browser.tools.browser_click.execute({ ref: "e999" })).error, /no element e999/);
  });

  await t.test("stops waiting when it is aborted, and goes on working", async () => {
    const controller = new AbortController();
    const waiting = browser.browser_navigate({ url: `${site.url}/never` }, { signal: controller.signal });
    await site.asked("/never");
    controller.abort();
    await assert.rejects(waiting, { name: "AbortError" });
    assert.equal((await visit("/form")).title, "Sign up");
  });

  await t.test("leaves the shell's directory alone, and says so when the browser has died", async () => {
    const endBrowser = 'for p in /proc/[0-9]*; do grep -qs "browser/daemon[.]js" $p/cmdline && kill ${p#/proc/}; done';
    await browser.bash(`cd /tmp; ${endBrowser}`);
    await until(async () => /state were lost/.test((await browser.tools.browser_snapshot.execute({})).notes));
    assert.equal((await browser.bash('pwd; echo "[$TENANTBOX_NODE]"')).stdout, "/tmp\n[]\n");
    assert.deepEqual(await browser.browser_close(), { success: true });
  });
});

test("without allowedHosts, the browser reaches nothing", { skip }, async (t) => {
  const { other } = await startSite(t);
  const browser = await connect(t, "browser", { playwrightPath: PLAYWRIGHT });
  for (const url of [other.url, other.url.replace("http", "https")]) {
    await assert.rejects(browser.browser_navigate(url), sandboxError("BLOCKED", /allowedHosts/));
  }
  assert.match((await browser.browser_navigate("data:text/html,<h1>Offline</h1>")).snapshot, /heading "Offline"/);
  assert.equal(other.connections, 0);
});
